#include "mart/job/undone.h"

#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "mart/feed/difference.h"
#include "mart/job/withheld.h"

#include <unistd.h>

/* A row of the table `undone`. */
typedef struct {
    int64_t id, batch, schema;
    Date date;
    char *feed, *input;
    int64_t rows; /* -1 if it was a removal */
    uint64_t digest;
    bool is_withdrawn;
} Undone;

static void undone_clear(void *data)
{
    Undone *undone = data;
    g_free(undone->feed);
    g_free(undone->input);
}

/* Those of the dates that the job covers. */
static GArray *load_undone(const Job *job, GError **error)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Undone));
    g_array_set_clear_func(all, undone_clear);
    g_auto(Rows) rows =
        catalog_rows(job->catalog,
                     "SELECT rowid, batch, schema, date, feed, input, coalesce(rows, -1), digest,"
                     " " IS_WITHDRAWN " FROM undone"
                     " WHERE cube = ? AND date BETWEEN ? AND ?",
                     BIND(TEXT(job->cube->name), INTEGER(job->options->from), INTEGER(job->options->to)));
    while (rows_next(&rows)) {
        Undone undone = {
            rows_integer(&rows, 0),       rows_integer(&rows, 1),           rows_integer(&rows, 2),
            (Date)rows_integer(&rows, 3), g_strdup(rows_text(&rows, 4)),    g_strdup(rows_text(&rows, 5)),
            rows_integer(&rows, 6),       (uint64_t)rows_integer(&rows, 7), rows_integer(&rows, 8)};
        g_array_append_val(all, undone);
    }
    return rows_finish(&rows, error) ? g_steal_pointer(&all) : NULL;
}

/* A withdrawn date comes back only by name, and never as a side effect of accepting something else. */
static bool is_accepted(const Job *job, bool is_withdrawn)
{
    return is_withdrawn ? job_accepts_by_name(job) : job->options->accept;
}

static Delivery *delivery_of(const Job *job, const Undone *undone)
{
    return deliveries_get(job->deliveries, undone->feed, undone->input);
}

static bool set_offered(const Job *job, const Undone *undone, const char *input, bool is_offered,
                        GError **error)
{
    return catalog_run(job->catalog,
                       "UPDATE OR REPLACE undone SET input = ?2, is_offered = ?3 WHERE rowid = ?1"
                       " AND (input, is_offered) <> (?2, ?3)",
                       BIND(INTEGER(undone->id), TEXT(input), INTEGER(is_offered)), error);
}

bool undone_plan(Job *job, GError **error)
{
    g_autoptr(GArray) all = load_undone(job, error);
    if (!all)
        return false;
    g_autoptr(GHashTable) stirred = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < all->len; i++) {
        Undone *undone = &g_array_index(all, Undone, i);
        const Delivery *delivery = delivery_of(job, undone);
        if (!delivery && !set_offered(job, undone, undone->input, false, error))
            return false;
        if (is_accepted(job, undone->is_withdrawn) ||
            (job->cube->kind == CUBE_EVENTS && delivery && delivery->state == DELIVERY_PENDING))
            g_hash_table_add(stirred, &undone->batch);
    }
    for (guint i = 0; i < all->len; i++) {
        const Undone *undone = &g_array_index(all, Undone, i);
        Delivery *delivery = delivery_of(job, undone);
        if (delivery && g_hash_table_contains(stirred, &undone->batch))
            delivery_reopen(delivery);
    }
    return true;
}

/* Digests under different columns cannot be compared, so after a change of model the kept rows are. Once
 * those have gone, as many rows pass for the same. */
static bool compare_with_kept(Job *job, const Undone *undone, Part *staged, bool *is_same, GError **error)
{
    int64_t version;
    if (!catalog_integer(job->catalog, "SELECT version FROM batches WHERE id = ?",
                         BIND(INTEGER(undone->batch)), &version, error))
        return false;
    g_autoptr(GPtrArray) then = parts_load_before(job->catalog, job->cube, undone->date, version, error);
    if (!then)
        return false;
    const Part *kept = parts_find(then, undone->feed, undone->input);
    *is_same = true;
    if (!kept || part_is_missing(kept))
        return true;
    return difference_is_none_supplied(job->loader, job->cube, kept, staged, is_same, error);
}

static bool is_undone_version(Job *job, const Undone *undone, Part *staged, bool *is_same, GError **error)
{
    *is_same = staged && staged->rows == undone->rows && staged->digest == undone->digest;
    if (!staged || staged->rows != undone->rows || *is_same)
        return true;
    int64_t schema;
    if (!schema_store(job->schema, job->catalog, &schema, error))
        return false;
    if (schema == undone->schema)
        return true;
    return compare_with_kept(job, undone, staged, is_same, error) &&
           (!*is_same ||
            catalog_run(job->catalog, "UPDATE undone SET digest = ?, schema = ? WHERE rowid = ?",
                        BIND(INTEGER((int64_t)staged->digest), INTEGER(schema), INTEGER(undone->id)), error));
}

/* A database's part was to replace all that its feed has on the date, which now stays. */
static void unstage(Day *day, const Delivery *delivery, Part *staged)
{
    for (guint i = day->withdrawn->len; !delivery->feed->files && i-- > 0;)
        if (g_str_equal(((const Part *)day->withdrawn->pdata[i])->feed, staged->feed))
            g_ptr_array_remove_index(day->withdrawn, i);
    unlink(staged->path);
    g_ptr_array_remove(day->staged, staged);
}

/* `staged` is NULL if the undone change is a removal. */
static bool keep_out(Job *job, const Undone *undone, Delivery *delivery, Part *staged, GError **error)
{
    const char *input = delivery->input->name;
    g_autoptr(GPtrArray) before = job_stored(job, undone->date);
    g_autoptr(GPtrArray) after = job_stored(job, undone->date);
    Part *stored = parts_find(before, undone->feed, input);
    if (is_accepted(job, undone->is_withdrawn)) {
        if (!staged && stored)
            g_ptr_array_add(job_day(job, undone->date, delivery)->withdrawn, part_ref(stored));
        return true;
    }
    g_ptr_array_remove(after, stored);
    if (staged)
        g_ptr_array_add(after, part_ref(staged));
    if (!withheld_note(job, undone->date, before, after, error))
        return false;
    if (staged)
        unstage(job_day(job, undone->date, NULL), delivery, staged);
    return set_offered(job, undone, input, true, error);
}

/* Other rows may yet be held, so they end the record only when they are published. */
static bool review_undone(Job *job, const Undone *undone, Delivery *delivery, GError **error)
{
    const Day *day = g_tree_lookup(job->agenda, &undone->date);
    Part *staged = day ? parts_find(day->staged, undone->feed, delivery->input->name) : NULL;
    bool is_own = delivery_of(job, undone) == delivery, has_date = delivery_may_hold(delivery, undone->date);
    bool is_same = undone->rows < 0 && is_own && !has_date;
    if (undone->rows >= 0 && !is_undone_version(job, undone, staged, &is_same, error))
        return false;
    if (is_same)
        return keep_out(job, undone, delivery, staged, error);
    if (!is_own || (day && day->failed))
        return true;
    if (staged || !has_date)
        return set_offered(job, undone, undone->input, false, error);
    return catalog_run(job->catalog, "DELETE FROM undone WHERE rowid = ?", BIND(INTEGER(undone->id)), error);
}

bool undone_review(Job *job, Delivery *delivery, GError **error)
{
    g_autoptr(GArray) all = load_undone(job, error);
    for (guint i = 0; all && i < all->len; i++) {
        const Undone *undone = &g_array_index(all, Undone, i);
        /* A file that has gone may have come back under another name. */
        const Delivery *own = delivery_of(job, undone);
        if (g_str_equal(undone->feed, delivery->feed->name) && (!own || own == delivery) &&
            !review_undone(job, undone, delivery, error))
            return false;
    }
    return all != NULL;
}

bool undone_check_whole(const Job *job, Date date, GError **error)
{
    g_auto(Rows) rows =
        catalog_rows(job->catalog,
                     "SELECT input, batch, " IS_WITHDRAWN
                     " FROM undone WHERE cube = ? AND date = ? AND is_offered AND rows ORDER BY 3 DESC",
                     BIND(TEXT(job->cube->name), INTEGER(date)));
    if (!rows_next(&rows) || is_accepted(job, rows_integer(&rows, 2)))
        return rows_finish(&rows, error);
    DateText day = date_text(date);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s waits: batch %s took out the rows of %s, which has not changed",
              day.text, rows_text(&rows, 1), rows_text(&rows, 0));
    return error_hint(error, "if they are right, run `daybook refresh --accept --from %s --to %s`", day.text,
                      day.text);
}
