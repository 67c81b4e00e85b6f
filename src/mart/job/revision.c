#include "mart/job/revision.h"

#include "mart/catalog_sql.h"

/* Carried rows follow their original whatever is undone, so a change in them alone makes no new edition. */
static bool insert_revision(const Ledger *ledger, const Revision *revision, bool was_loaded, bool is_carrying,
                            GError **error)
{
    bool is_restored = ledger->undoing && !ledger->undoing->withdrawer && !revision->is_follower;
    return catalog_run(
        ledger->catalog,
        "INSERT INTO revisions (cube, date, version, time, edition, former_edition, was_loaded, is_kept)"
        " SELECT ?1, ?2, ?3, unixepoch(), iif(?6, former, ?4), former, ?5, 1 FROM (SELECT coalesce("
        "(SELECT edition FROM revisions WHERE cube = ?1 AND date = ?2 ORDER BY version DESC LIMIT 1), 0) AS "
        "former)",
        BIND(TEXT(ledger->cube), INTEGER(revision->date), INTEGER(ledger->version),
             INTEGER(is_restored ? revision->edition : ledger->version), INTEGER(was_loaded),
             INTEGER(is_carrying)),
        error);
}

/* The statement may use the cube, and the part's feed, input and date, and must use its digest. */
static bool run_on_parts(const Ledger *ledger, const char *sql, const GPtrArray *parts, GError **error)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (!catalog_run(ledger->catalog, sql,
                         BIND(TEXT(ledger->cube), TEXT(part->feed), TEXT(part->input), INTEGER(part->date),
                              INTEGER((int64_t)part->digest)),
                         error))
            return false;
    }
    return true;
}

/* With `is_removal`, what is undone is that the part was removed. An earlier note stands, since it tells what
 * the feed gave last. */
static bool note_undone(const Ledger *ledger, const Part *part, bool is_removal, GError **error)
{
    int64_t schema;
    return schema_store(part->schema, ledger->catalog, &schema, error) &&
           catalog_run(ledger->catalog,
                       "INSERT OR IGNORE INTO undone (cube, date, feed, input, batch, rows, digest, schema, "
                       "is_offered)"
                       " VALUES (?, ?, ?, ?, ?, nullif(?, -1), ?, ?, ?)",
                       BIND(TEXT(ledger->cube), INTEGER(part->date), TEXT(part->feed), TEXT(part->input),
                            INTEGER(ledger->batch), INTEGER(is_removal ? -1 : part->rows),
                            INTEGER((int64_t)part->digest), INTEGER(schema),
                            INTEGER(!ledger->undoing->is_of_undo)),
                       error);
}

static bool has_same_delivery(const GPtrArray *parts, const Part *part)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *other = parts->pdata[i];
        if (other->digest == part->digest && other->rows == part->rows &&
            g_str_equal(other->feed, part->feed) && other->carried_from == part->carried_from)
            return true;
    }
    return false;
}

static bool note_all_undone(const Ledger *ledger, const GPtrArray *gone, const GPtrArray *come,
                            GError **error)
{
    for (guint i = 0; i < gone->len; i++) {
        const Part *part = gone->pdata[i];
        if (part->carried_from == NO_DATE && !has_same_delivery(come, part) &&
            !note_undone(ledger, part, false, error))
            return false;
    }
    /* An undo of an undo brings back what the feed gave, which it never removed. */
    for (guint i = 0; i < come->len && !ledger->undoing->is_of_undo; i++) {
        const Part *part = come->pdata[i];
        if (part->carried_from == NO_DATE && !parts_find(gone, part->feed, part->input) &&
            !has_same_delivery(gone, part) && !note_undone(ledger, part, true, error))
            return false;
    }
    return true;
}

#define FORGET_UNDONE "DELETE FROM undone WHERE cube = ?1 AND feed = ?2 AND date = ?4 AND "
#define READ_AGAIN                                                                                           \
    "UPDATE inputs SET definition = '' WHERE cube = ?1 AND feed = ?2 AND name = ?3 AND ?5 NOTNULL"

static bool record_undo(const Ledger *ledger, const GPtrArray *gone, const GPtrArray *come, GError **error)
{
    /* Only the next refresh can tell whether a feed still gives what an undo of an undo takes out. */
    return run_on_parts(ledger, FORGET_UNDONE "rows NOTNULL AND digest = ?5", come, error) &&
           run_on_parts(ledger, FORGET_UNDONE "rows IS NULL AND (input = ?3 OR digest = ?5)", gone, error) &&
           (!ledger->undoing->is_of_undo || run_on_parts(ledger, READ_AGAIN, gone, error)) &&
           note_all_undone(ledger, gone, come, error);
}

bool revision_record(const Ledger *ledger, const Revision *revision, GError **error)
{
    g_autoptr(GPtrArray) before = parts_between(ledger->before, revision->date, revision->date);
    g_autoptr(GPtrArray) after = parts_between(ledger->after, revision->date, revision->date);
    g_autoptr(GPtrArray) gone = parts_without(before, after);
    g_autoptr(GPtrArray) come = parts_without(after, before);
    if (!insert_revision(ledger, revision, before->len > 0,
                         parts_are_carried(gone) && parts_are_carried(come), error))
        return false;
    /* A follower's other feeds were not undone, and their rows return with the date. */
    if (revision->is_follower)
        return after->len || run_on_parts(ledger, READ_AGAIN, gone, error);
    if (ledger->undoing)
        return record_undo(ledger, gone, come, error);
    return run_on_parts(ledger, FORGET_UNDONE "(input = ?3 OR digest = ?5)", gone, error) &&
           run_on_parts(ledger, FORGET_UNDONE "(input = ?3 OR digest = ?5)", come, error);
}
