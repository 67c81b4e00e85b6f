#include "mart/undo.h"

#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "mart/checksums.h"
#include "mart/job/reversal.h"

/* NULL for a job that is not one of archiving's. */
static const char *way_back_from(const char *job)
{
    if (g_str_equal(job, "archive") || g_str_equal(job, "summary"))
        return "`daybook restore CUBE --from DATE --to DATE` brings archived dates back";
    if (g_str_equal(job, "restore"))
        return "`daybook restore CUBE --release` takes restored dates out of the mart again";
    return g_str_equal(job, "purge") ? "purged rows are deleted, and only a backup has them" : NULL;
}

/* Sets the version that it published. */
static const CubeModel *find_batch(Reversal *undo, const Model *model, int64_t *version, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    if (!catalog)
        return NULL;
    g_auto(Rows) rows = catalog_rows(catalog, "SELECT cube, version, outcome, job FROM batches WHERE id = ?",
                                     BIND(INTEGER(undo->undoing.batch)));
    if (!rows_next(&rows)) {
        if (rows_finish(&rows, error))
            batch_log_refuse_unknown(undo->undoing.batch, error);
        return NULL;
    }
    const char *outcome = rows_text(&rows, 2);
    *version = rows_integer(&rows, 1);
    undo->undoing.is_of_undo = g_str_equal(outcome, "undone") || g_str_equal(outcome, "withdrawn");
    const char *job = rows_text(&rows, 3), *way_back = way_back_from(job);
    if (way_back) {
        reversal_refuse(undo, error, way_back, "it is no load, but %s %s",
                        g_str_equal(job, "archive") ? "an" : "a", job);
        return NULL;
    }
    if (*version && !g_str_equal(outcome, "rebuilt"))
        return model_cube(model, rows_text(&rows, 0), error);
    reversal_refuse(undo, error,
                    g_str_equal(outcome, "closed")
                        ? "`daybook close --help` tells how to open dates again"
                        : "`daybook log` lists those that loaded, replaced or removed rows",
                    "it published no change of rows (%s)", outcome);
    return NULL;
}

/* A later change that has itself been undone is no obstacle: the date has the same edition again. */
static bool check_is_latest(const Reversal *undo, int64_t version, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        undo->job->catalog,
        "SELECT own.date, batches.id, latest.edition = own.former_edition FROM revisions AS own"
        " JOIN revisions AS latest USING (cube, date) JOIN batches ON batches.version = latest.version"
        " AND " BATCH_MADE_VERSION
        " WHERE own.cube = ? AND own.version = ? AND latest.edition <> own.edition AND latest.version ="
        " (SELECT max(version) FROM revisions WHERE cube = own.cube AND date = own.date)"
        " ORDER BY latest.version DESC",
        BIND(TEXT(undo->job->cube->name), INTEGER(version)));
    if (!rows_next(&rows))
        return rows_finish(&rows, error);
    if (rows_integer(&rows, 2))
        return reversal_refuse(undo, error, "to have its rows again, undo that one",
                               "batch %s has already undone it", rows_text(&rows, 1));
    return reversal_refuse(undo, error, "undo the later batches first; `daybook log` lists them",
                           "batch %s has changed %s since", rows_text(&rows, 1),
                           date_text((Date)rows_integer(&rows, 0)).text);
}

/* The part that the date is to have for a kept one. One that the batch left alone may have gained columns. */
static Part *bring_back(Reversal *undo, Part *kept, const GPtrArray *then, const GPtrArray *left_alone,
                        GError **error)
{
    Job *job = undo->job;
    g_autoptr(GPtrArray) now = job_stored(job, kept->date);
    Part *current = parts_find(now, kept->feed, kept->input);
    const Part *survivor = parts_find(left_alone, kept->feed, kept->input);
    if (current && survivor && survivor->id == kept->id)
        return part_ref(current);
    if (part_is_missing(kept)) {
        reversal_refuse(undo, error, "restore it from a backup", "the mart has lost %s", kept->path);
        return NULL;
    }
    if (!checksum_vouch_path(kept->path, kept->checksums, error))
        return NULL;
    if (!schema_covers_lookups(kept->schema, job->schema))
        return job_start_lookups(job, error) ? lookups_rejoin(job->lookups, kept, then, error) : NULL;
    Part copy = part_fields_anew(kept, kept->path);
    copy.bytes = kept->bytes;
    return part_new(&copy);
}

static bool plan_date(Reversal *undo, int64_t version, Date date, int64_t edition, GError **error)
{
    Catalog *catalog = undo->job->catalog;
    const CubeModel *cube = undo->job->cube;
    g_autoptr(GPtrArray) then = parts_load_before(catalog, cube, date, version, error);
    g_autoptr(GPtrArray) next = then ? parts_load_before(catalog, cube, date, version + 1, error) : NULL;
    if (!next)
        return false;
    Change change = {date, parts_new(), .edition = edition};
    g_array_append_val(undo->changes, change);
    for (guint i = 0; i < then->len; i++) {
        Part *part = bring_back(undo, then->pdata[i], then, next, error);
        if (!part)
            return false;
        g_ptr_array_add(change.parts, part);
    }
    parts_replace_date(undo->parts, date, change.parts);
    return true;
}

static bool plan_dates(Reversal *undo, int64_t version, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        undo->job->catalog,
        "SELECT date, former_edition FROM revisions WHERE cube = ? AND version = ? AND is_kept ORDER BY date",
        BIND(TEXT(undo->job->cube->name), INTEGER(version)));
    while (rows_next(&rows))
        if (!plan_date(undo, version, (Date)rows_integer(&rows, 0), rows_integer(&rows, 1), error))
            return false;
    return rows_finish(&rows, error) &&
           (undo->changes->len ||
            reversal_refuse(undo, error, "put the earlier rows back in the feed, and run `daybook refresh`",
                            "the version before it has expired (`undo_for` is %d %s)",
                            undo->job->cube->undo_days, undo->job->cube->undo_days == 1 ? "day" : "days"));
}

/* The next refresh would carry them again. */
static bool check_not_only_carried(const Reversal *undo, GError **error)
{
    for (guint i = 0; i < undo->changes->len; i++) {
        const Change *change = &g_array_index(undo->changes, Change, i);
        g_autoptr(GPtrArray) now = job_stored(undo->job, change->date);
        g_autoptr(GPtrArray) gone = parts_without(now, change->parts);
        g_autoptr(GPtrArray) come = parts_without(change->parts, now);
        if (!parts_are_carried(gone) || !parts_are_carried(come))
            return true;
    }
    return reversal_refuse(undo, error, "undo the batch that changed that date, and this one follows",
                           "it only carried rows forward from an earlier date");
}

char *undo_batch(const Model *model, int64_t batch, bool accept, Stop *stop, GError **error)
{
    g_auto(Reversal) undo = {.undoing = {.batch = batch},
                             .title = g_strdup_printf("undo batch %" G_GINT64_FORMAT, batch),
                             .options = {.stop = stop, .accept = accept}};
    int64_t version;
    const CubeModel *cube = find_batch(&undo, model, &version, error);
    if (!cube || !reversal_open(&undo, model, cube, error))
        return NULL;
    journal_progress(undo.job->journal, 0, 1, "undoing batch %" G_GINT64_FORMAT, batch);
    bool is_planned = check_is_latest(&undo, version, error) && reversal_check_model(&undo, error) &&
                      plan_dates(&undo, version, error) && check_not_only_carried(&undo, error) &&
                      reversal_complete(&undo, error);
    return is_planned ? reversal_publish(&undo, error) : NULL;
}
