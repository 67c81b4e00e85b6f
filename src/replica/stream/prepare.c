#include "replica/installs.h"
#include "replica/stream/session.h"
#include "replica/wishes.h"
#include "sources/driver.h"

char *session_hidden(const Session *session, const Member *member)
{
    g_autofree char *whole = g_strjoin("\n", session->ledger->capture, member->name, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
    g_auto(GStrv) parts = db_split_name(member->target);
    GString *name = g_string_new(NULL);
    for (char **part = parts; part[1]; part++) {
        g_autofree char *spelled = db_spell_part(*part);
        g_string_append_printf(name, "%s.", spelled);
    }
    g_string_append_printf(name, "daybook_copy_%.12s", digest);
    return g_string_free(name, false);
}

void session_copy_again(const Session *session, Member *member)
{
    CopyJob *job = session->stream ? copier_job(session->stream->copier, member->name) : NULL;
    if (job)
        job->is_void = true;
    member->at[SIDE_STAGED] = 0;
    member->wants_copy = true;
}

/* A copy counts only if the member still is what it was when the copy began. */
bool session_adopt_copies(Session *session)
{
    const Copier *copier = session->stream->copier;
    bool has_any = false;
    session->has_all_copies = copier && copier->has_ended;
    for (guint i = 0; i < session->ledger->members->len; i++) {
        Member *member = LEDGER_MEMBER(session->ledger, i);
        CopyJob *job = copier_job(copier, member->name);
        g_autofree char *hidden = job && job->is_over ? session_hidden(session, member) : NULL;
        if (!copier || !hidden || !g_str_equal(hidden, job->hidden) || !member->wants_copy || member->halt ||
            !member->shape || shape_compare(member->shape, job->shape, NULL) != SHAPE_SAME)
            continue;
        has_any = true;
        if (job->failure) {
            job->is_void = true;
            g_autoptr(GError) reason = session_refusal(session, member, job->failure);
            member_halt(member, HALT_REFUSED, 0, reason);
            continue;
        }
        member->wants_copy = false;
        member->at[SIDE_STAGED] = copier->moment.position;
        if (!member->at[SIDE_LIVE])
            member->as_of = copier->moment.time;
    }
    return has_any;
}

static bool fail_with_findings(const Session *session, GError **error)
{
    g_autoptr(GString) problems = g_string_new(NULL);
    g_autoptr(GString) mends = g_string_new(NULL);
    for (guint i = 0; i < session->findings->len; i++) {
        const Finding *finding = session->findings->pdata[i];
        if (finding->is_warning)
            continue;
        g_string_append_printf(problems, "%s%s", problems->len ? "\n" : "", finding->problem);
        if (finding->mend)
            g_string_append_printf(mends, "%s%s", mends->len ? "\n" : "", finding->mend);
    }
    error_set(error, DAYBOOK_ERROR_FAILED, "%s", problems->str);
    return mends->len && error_hint(error, "%s", mends->str);
}

static Member *member_of(const Session *session, const Finding *finding)
{
    for (guint i = 0; finding->table && i < session->ledger->members->len; i++) {
        Member *member = LEDGER_MEMBER(session->ledger, i);
        if (g_str_equal(member->name, finding->table) || g_str_equal(member->target, finding->table))
            return member;
    }
    return NULL;
}

/* A stream that has not begun touches nothing until all is well. Later, a table's fault stops only that
 * table. */
static bool judge_findings(Session *session, GError **error)
{
    for (guint i = 0; i < session->findings->len; i++) {
        const Finding *finding = session->findings->pdata[i];
        Member *member = member_of(session, finding);
        if (finding->is_warning) {
            stream_say(session->stream, "warning", finding->mend, "%s", finding->problem);
        } else if (!member || !session->ledger->written) {
            return fail_with_findings(session, error);
        } else if (!member->halt) {
            g_autoptr(GError) reason = NULL;
            error_set(&reason, DAYBOOK_ERROR_INPUT, "%s is stopped: %s", member->name, finding->problem);
            if (finding->mend)
                error_hint(&reason, "%s", finding->mend);
            member_halt(member, HALT_SCHEMA, 0, reason);
        }
    }
    return true;
}

/* A default fills the rows that were there, and sends no change for them. */
static bool find_filled_column(Db *source, const Shape *before, const Shape *after, bool *is_filled,
                               GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new("SELECT count(*) FROM ");
    db_sql_add(sql, after->quoted);
    size_t n_added = 0;
    for (guint i = 0; i < after->columns->len; i++) {
        const char *name = DB_COLUMN(after->columns, i)->name;
        if (db_columns_find(before->columns, name) >= 0)
            continue;
        db_sql_add(sql, n_added++ ? " OR " : " WHERE ");
        db_sql_add_name(sql, source, name);
        db_sql_add(sql, " IS NOT NULL");
    }
    g_autoptr(GPtrArray) rows = n_added ? db_ask(source, sql, error) : NULL;
    *is_filled = rows && !g_str_equal(DB_ANSWER(rows, 0, 0), "0");
    return rows || n_added == 0;
}

static bool follow_widening(Session *session, Member *member, GError **error)
{
    Shape *now = session_mapping(session, member)->shape;
    if (member->halt || !now || shape_compare(member->shape, now, NULL) != SHAPE_WIDER)
        return true;
    bool is_filled;
    GError *failure = NULL;
    if (!find_filled_column(session->source, member->shape, now, &is_filled, error))
        return false;
    if (!target_widen(session->target, member->target, member->shape, now, &failure))
        return stream_blame(session, member, failure, error);
    bool has_moved = shape_parts_moved(member->shape, now);
    if (is_filled || has_moved || shape_was_rewritten(member->shape, now) || member->at[SIDE_STAGED])
        session_copy_again(session, member);
    if (has_moved)
        stream_say(session->stream, "note", NULL,
                   "rows of %s came or went with a partition, so it is copied anew", member->name);
    else if (member->shape->columns->len != now->columns->len)
        stream_say(session->stream, "note", NULL, "%s now has %u columns, and %s follows", member->name,
                   now->columns->len, member->target);
    if (member->shape->columns->len != now->columns->len)
        member->whole_from = POSITION_NOW;
    shape_unref(member->shape);
    member->shape = shape_ref(now);
    return true;
}

static bool drop_litter(Session *session, GError **error)
{
    Ledger *ledger = session->ledger;
    g_autoptr(GHashTable) needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < ledger->members->len; i++)
        if (LEDGER_MEMBER(ledger, i)->at[SIDE_STAGED])
            g_hash_table_add(needed, session_hidden(session, LEDGER_MEMBER(ledger, i)));
    GHashTableIter names;
    g_hash_table_iter_init(&names, ledger->litter);
    for (void *name; !session->stream->copier && g_hash_table_iter_next(&names, &name, NULL);) {
        if (g_hash_table_contains(needed, name))
            continue;
        if (!target_drop(session->target, name, error))
            return false;
        g_hash_table_iter_remove(&names);
    }
    return true;
}

static bool install(Session *session, GError **error)
{
    const Replica *replica = session->replica;
    const Ledger *ledger = session->ledger;
    g_autofree CaptureTable *tables = g_new(CaptureTable, ledger->members->len);
    CaptureSpec spec = {replica->source, replica->setting, ledger->capture, tables, .count = 0};
    for (guint i = 0; i < ledger->members->len; i++) {
        const Member *member = LEDGER_MEMBER(ledger, i);
        const Shape *shape = session_mapping(session, member)->shape;
        if (shape && (member_has_position(member) || member_awaits_copy(member)))
            tables[spec.count++] = (CaptureTable){shape, true, false};
        else if (copier_job(session->stream->copier, member->name))
            copier_job(session->stream->copier, member->name)->is_void = true;
    }
    if (!install_note(replica, session->number, ledger->capture, error))
        return false;
    return spec.count ? replica->capture->install(session->source, &spec, error)
                      : install_remove(replica->model, replica->setting->name, session->number,
                                       replica->source->stop, error);
}

/* --overwrite must never cost a source its own table. */
static bool check_not_the_source(const Session *session, GError **error)
{
    for (guint i = 0; i < session->ledger->members->len; i++) {
        const Member *member = LEDGER_MEMBER(session->ledger, i);
        if (!member->may_overwrite || !member_awaits_copy(member))
            continue;
        for (guint k = 0; k < session->mappings->len; k++) {
            const char *name = ((const Mapping *)session->mappings->pdata[k])->name;
            if (table_is_meant(name, member->target) &&
                ledger_is_seen_by(session->ledger, session->replica->source)) {
                error_set(error, DAYBOOK_ERROR_DENIED, "%s would replace the source's own table %s",
                          member->target, name);
                return error_hint(error, "give it another name with `as`");
            }
        }
    }
    return true;
}

static bool start_copier(Session *session, GError **error)
{
    Stream *stream = session->stream;
    if (stream->copier || g_get_monotonic_time() < stream->copy_after)
        return true;
    Copier *copier = copier_new(session->charter, session->ledger->capture);
    for (guint i = 0; i < session->ledger->members->len; i++) {
        const Member *member = LEDGER_MEMBER(session->ledger, i);
        if (!member_awaits_copy(member))
            continue;
        char *hidden = session_hidden(session, member);
        copier_add(copier, member->name, hidden, session_mapping(session, member)->shape);
        g_hash_table_add(session->ledger->litter, hidden);
    }
    bool is_wanted = copier->jobs->len > 0;
    if (!is_wanted || !ledger_save(session->ledger, session->target, error)) {
        copier_free(copier);
        return !is_wanted;
    }
    copier_start(stream->copier = copier);
    return true;
}

static void replace_text(char **text, const char *replacement)
{
    g_free(*text);
    *text = g_strdup(replacement);
}

/* The ledger comes first, so that a table is known to be lost before its capture is mended. */
static bool record(Session *session, GError **error)
{
    Stream *stream = session->stream;
    replace_text(&session->ledger->kind, session->replica->capture->name);
    if (session->origin)
        replace_text(&session->ledger->origin, session->origin);
    if (!ledger_save(session->ledger, session->target, error))
        return false;
    for (guint i = 0; i < session->wishes->len; i++)
        wish_forget(&g_array_index(session->wishes, Wish, i));
    g_clear_pointer(&stream->pending.table, g_free);
    g_clear_error(&stream->pending.reason);
    if (session->has_all_copies)
        g_clear_pointer(&stream->copier, copier_free);
    return true;
}

bool session_prepare(Session *session, GError **error)
{
    if (!judge_findings(session, error) || !record(session, error))
        return false;
    for (guint i = 0; i < session->ledger->members->len; i++)
        if (!follow_widening(session, LEDGER_MEMBER(session->ledger, i), error))
            return false;
    return ledger_save(session->ledger, session->target, error) && drop_litter(session, error) &&
           check_not_the_source(session, error) && install(session, error) && start_copier(session, error);
}
