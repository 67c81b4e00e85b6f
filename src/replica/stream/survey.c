#include "base/file.h"
#include "replica/installs.h"
#include "replica/stream/session.h"
#include "replica/wishes.h"

void session_clear(Session *session)
{
    g_clear_pointer(&session->ledger, ledger_free);
    g_clear_pointer(&session->target, target_close);
    g_clear_pointer(&session->source, db_close);
    g_clear_pointer(&session->mappings, g_ptr_array_unref);
    g_clear_pointer(&session->wishes, g_array_unref);
    g_clear_pointer(&session->findings, g_ptr_array_unref);
    g_clear_pointer(&session->charter, charter_unref);
    g_free(session->origin);
}

const Mapping *session_mapping(const Session *session, const Member *member)
{
    for (guint i = 0; i < session->mappings->len; i++) {
        const Mapping *mapping = session->mappings->pdata[i];
        bool is_missing = mapping->problem && g_str_equal(mapping->name, mapping->setting->pattern);
        if (is_missing
                ? table_is_meant(member->name, mapping->name)
                : g_str_equal(mapping->name, member->name) && g_str_equal(mapping->target, member->target))
            return mapping;
    }
    return NULL;
}

static void hint_copy(GError **reason, const Session *session, const Member *member, const char *before)
{
    g_autofree char *table = g_regex_match_simple("^[\\w.]+$", member->name, 0, 0)
                                 ? g_strdup(member->name)
                                 : g_shell_quote(member->name);
    error_hint(reason, "%s`daybook replicate %s --copy %s` replaces it with a new copy", before,
               session->replica->setting->name, table);
}

GError *session_unsafe(const Session *session, const Member *member, const char *why)
{
    GError *reason = NULL;
    error_set(&reason, DAYBOOK_ERROR_INPUT, "%s is stopped: %s", member->name, why);
    hint_copy(&reason, session, member,
              "its rows stay in the target and its changes in the source. Undo that change, or ");
    return reason;
}

GError *session_refusal(const Session *session, const Member *member, const GError *failure)
{
    GError *reason = NULL;
    error_set(&reason, DAYBOOK_ERROR_INPUT, "%s is stopped: %s", member->name, failure->message);
    if (member->at[SIDE_LIVE])
        hint_copy(&reason, session, member,
                  "its changes stay in the source. Mend the target and use --resume; or mend the source's "
                  "rows, and ");
    else
        hint_copy(&reason, session, member, "mend the source's rows or `skip` the column, and ");
    return reason;
}

void session_lose(const Session *session, Member *member, const char *why)
{
    g_autoptr(GError) reason = NULL;
    error_set(&reason, DAYBOOK_ERROR_STALE, "%s is stopped: %s", member->name, why);
    hint_copy(&reason, session, member, "its rows stay in the target until ");
    member_halt(member, HALT_LOST, 0, reason);
}

static void match_members(Session *session)
{
    Ledger *ledger = session->ledger;
    g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
    for (guint i = ledger->members->len; i-- > 0;) {
        const Mapping *mapping = session_mapping(session, LEDGER_MEMBER(ledger, i));
        if (mapping &&
            (LEDGER_MEMBER(ledger, i)->shape || g_str_equal(mapping->name, LEDGER_MEMBER(ledger, i)->name))) {
            g_hash_table_add(matched, (void *)mapping);
            continue;
        }
        if (session->stream && LEDGER_MEMBER(ledger, i)->shape)
            stream_say(session->stream, "note", NULL, "%s is no longer replicated, and %s stays as it is",
                       LEDGER_MEMBER(ledger, i)->name, LEDGER_MEMBER(ledger, i)->target);
        g_ptr_array_remove_index(ledger->members, i);
    }
    for (guint i = 0; i < session->mappings->len; i++) {
        const Mapping *mapping = session->mappings->pdata[i];
        if (!g_hash_table_contains(matched, mapping))
            g_ptr_array_add(ledger->members, member_new(mapping->name, mapping->target));
    }
}

static void grant_copy(Session *session, Member *member)
{
    if (member->halt || member->is_paused)
        member->at[SIDE_LIVE] = 0;
    member_go_on(member);
    session_copy_again(session, member);
    member->is_paused = false;
    member->may_reshape = true;
}

/* Leaves in `wishes` those that were this stream's. */
static void grant_wishes(Session *session)
{
    session->wishes = wishes_read(session->replica->model->home, session->replica->setting->name);
    for (guint i = 0; i < session->wishes->len;) {
        const Wish *wish = &g_array_index(session->wishes, Wish, i);
        Member *member = ledger_member(session->ledger, wish->table);
        if (!member) {
            g_array_remove_index(session->wishes, i);
            continue;
        }
        if (wish->kind == WISH_COPY)
            grant_copy(session, member);
        if (wish->kind == WISH_RESUME && member->halt == HALT_REFUSED)
            member_go_on(member);
        if (wish->kind == WISH_PAUSE || wish->kind == WISH_RESUME)
            member->is_paused = wish->kind == WISH_PAUSE;
        member->may_overwrite |= wish->kind == WISH_OVERWRITE && member->wants_copy;
        i++;
    }
}

static void take_pending_halt(Session *session)
{
    const PendingHalt *pending = session->stream ? &session->stream->pending : NULL;
    Member *member = pending && pending->table ? ledger_member(session->ledger, pending->table) : NULL;
    if (member)
        member_halt(member, pending->halt, pending->at, pending->reason);
}

static void find_problem(Session *session, const Member *member, const GError *problem)
{
    findings_add(session->findings, member->name, g_strdup(error_get_hint(problem)), "%s", problem->message);
}

/* A log still has the changes from before a table was altered, and they are applied first. Returns whether
 * the table is stopped. */
static bool review_shape(Session *session, Member *member, const Shape *now)
{
    g_autofree char *why = NULL;
    ShapeChange change = member->shape ? shape_compare(member->shape, now, &why) : SHAPE_UNSAFE;
    if (change == SHAPE_SAME || (change == SHAPE_WIDER && member->at[SIDE_LIVE]))
        return false;
    if (change == SHAPE_UNSAFE && !member->may_reshape) {
        g_autoptr(GError) reason = session_unsafe(session, member, why);
        Position at = member->halt                             ? member->halt_at
                      : session->replica->capture->has_history ? POSITION_NOW
                                                               : 0;
        if (!member->halt || g_strcmp0(member->message, reason->message) != 0)
            member_halt(member, HALT_SCHEMA, at, reason);
        return true;
    }
    session_copy_again(session, member);
    member->at[SIDE_LIVE] = 0;
    member->is_alike = false;
    g_clear_pointer(&member->shape, shape_unref);
    member->shape = shape_ref((Shape *)now);
    return false;
}

static bool check_target(Session *session, Member *member, const Mapping *mapping, GError **error)
{
    bool is_there = false;
    member->may_overwrite |= session->overwrites;
    if (!target_check(session->target, member->target, mapping->shape, session->findings, error) ||
        (!g_hash_table_contains(session->ledger->made, member->target) && !member->may_overwrite &&
         !target_has(session->target, member->target, &is_there, error)))
        return false;
    if (is_there)
        findings_add(
            session->findings, member->name,
            g_strdup_printf("give it another name with `as`, or replace it: daybook replicate %s --overwrite",
                            session->replica->setting->name),
            "%s already has a table %s, which this replica did not make", session->replica->target->name,
            member->target);
    return true;
}

static bool check_still_there(Session *session, Member *member, GError **error)
{
    bool is_there = true;
    if (!member->at[SIDE_STAGED] && !target_has(session->target, member->target, &is_there, error))
        return false;
    if (is_there)
        return true;
    g_autoptr(GError) reason = NULL;
    error_set(&reason, DAYBOOK_ERROR_INPUT, "%s is stopped: %s no longer has the table %s", member->name,
              session->replica->target->name, member->target);
    hint_copy(&reason, session, member, "put it back and use --resume, or ");
    member_halt(member, HALT_REFUSED, 0, reason);
    return true;
}

static bool review_member(Session *session, Member *member, GError **error)
{
    const Mapping *mapping = session_mapping(session, member);
    if (member->halt == HALT_REFUSED && session->stream && !session->stream->has_begun &&
        !session->stream->pending.table)
        member_go_on(member);
    if (mapping->problem) {
        find_problem(session, member, mapping->problem);
        return true;
    }
    for (char **name = mapping->unknown_skips;
         *name && !g_hash_table_contains(session->ledger->made, member->target); name++)
        findings_add(session->findings, member->name,
                     g_strdup_printf("correct `skip` at line %d of daybook.yaml", mapping->setting->line),
                     "%s has no column %s to skip", member->name, *name);
    if (member->halt != HALT_LOST && !review_shape(session, member, mapping->shape) &&
        member->halt == HALT_SCHEMA) {
        /* The changes that it missed may have had other columns. */
        if (member->halt_at)
            session_copy_again(session, member);
        member_go_on(member);
    }
    return member->halt || (member->wants_copy ? check_target(session, member, mapping, error)
                                               : check_still_there(session, member, error));
}

static void lose_unnoted(Session *session, const GPtrArray *members, const bool *is_noted)
{
    const Ledger *ledger = session->ledger;
    bool is_elsewhere =
        ledger->kind && (!g_str_equal(ledger->kind, session->replica->capture->name) ||
                         (session->origin && g_strcmp0(ledger->origin, session->origin) != 0));
    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];
        if (!member_has_position(member) || (is_noted[i] && !is_elsewhere))
            continue;
        if (member->wants_copy && member->may_reshape)
            member->at[SIDE_LIVE] = member->at[SIDE_STAGED] = 0;
        else
            session_lose(
                session, member,
                is_elsewhere
                    ? "the source is another server, or is captured in another way, than when it was copied"
                    : "the source has stopped keeping its changes");
    }
}

static bool check_capture(Session *session, GError **error)
{
    const Replica *replica = session->replica;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_autofree CaptureTable *tables = g_new(CaptureTable, session->ledger->members->len);
    g_autofree bool *is_noted = g_new(bool, session->ledger->members->len);
    for (guint i = 0; i < session->ledger->members->len; i++) {
        Member *member = LEDGER_MEMBER(session->ledger, i);
        const Shape *shape = session_mapping(session, member)->shape;
        if (!shape)
            continue;
        tables[members->len] = (CaptureTable){shape, true, false};
        is_noted[members->len] = true;
        g_ptr_array_add(members, member);
    }
    CaptureSpec spec = {replica->source, replica->setting, session->ledger->capture, tables,
                        .count = members->len};
    CaptureCheck check = {session->findings, is_noted, NULL};
    bool is_checked = replica->capture->check(session->source, &spec, &check, error);
    session->origin = check.origin;
    if (is_checked)
        lose_unnoted(session, members, is_noted);
    return is_checked;
}

static bool open_ledger(Session *session, GError **error)
{
    const Replica *replica = session->replica;
    session->target = file_make_folder(replica->folder, error) ? target_open(replica->target, error) : NULL;
    session->ledger = session->target ? ledger_read(session->target, replica->setting->name, session->number,
                                                    session->stream != NULL, error)
                                      : NULL;
    if (session->ledger && !session->ledger->capture)
        session->ledger->capture = install_name(replica, session->number);
    return session->ledger != NULL;
}

bool session_survey(Session *session, GError **error)
{
    session->findings = findings_new();
    session->source = db_connect(session->replica->source, error);
    session->mappings =
        session->source ? replica_map(session->replica, session->source, session->number, error) : NULL;
    if (!session->mappings || !open_ledger(session, error))
        return false;
    match_members(session);
    take_pending_halt(session);
    if (session->stream)
        session_adopt_copies(session);
    grant_wishes(session);
    for (guint i = 0; i < session->ledger->members->len; i++)
        if (!review_member(session, LEDGER_MEMBER(session->ledger, i), error))
            return false;
    return session->ledger->members->len == 0 || check_capture(session, error);
}

bool stream_check(Charter *charter, unsigned number, bool overwrites, GPtrArray *findings, GError **error)
{
    g_auto(Session) session = {.charter = charter_ref(charter),
                               .replica = charter->replica,
                               .number = number,
                               .overwrites = overwrites};
    if (!session_survey(&session, error))
        return false;
    for (guint i = 0; i < session.ledger->members->len; i++) {
        const Member *member = LEDGER_MEMBER(session.ledger, i);
        if (member->halt)
            findings_add(findings, member->name, g_strdup(member->hint), "%s", member->message)->is_known =
                true;
    }
    g_ptr_array_extend_and_steal(findings, g_steal_pointer(&session.findings));
    return true;
}
