#include "mart/undo.h"

#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "mart/collector.h"
#include "mart/job/carry.h"
#include "mart/job/review.h"

typedef struct {
    Job *job;
    Undoing undoing;
    int64_t version;  /* that the batch published */
    GArray *changes;  /* of Change, by date */
    GPtrArray *parts; /* all the cube's, with those changes */
} Undo;

static void change_clear(void *change)
{
    g_ptr_array_unref(((Change *)change)->parts);
}

static void undo_clear(Undo *undo)
{
    g_clear_pointer(&undo->changes, g_array_unref);
    g_clear_pointer(&undo->parts, g_ptr_array_unref);
    g_clear_pointer(&undo->job, job_close);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Undo, undo_clear)

G_GNUC_PRINTF(4, 5)
static bool refuse(const Undo *undo, GError **error, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(error, DAYBOOK_ERROR_FAILED, "cannot undo batch %" G_GINT64_FORMAT ": %s", undo->undoing.batch,
              reason);
    return error_hint(error, "%s", hint);
}

/* NULL for a job that is not one of archiving's. */
static const char *way_back_from(const char *job)
{
    if (g_str_equal(job, "archive") || g_str_equal(job, "summary"))
        return "`daybook restore CUBE --from DATE --to DATE` brings archived dates back";
    if (g_str_equal(job, "restore"))
        return "`daybook restore CUBE --release` takes restored dates out of the mart again";
    return g_str_equal(job, "purge") ? "purged rows are deleted, and only a backup has them" : NULL;
}

static const CubeModel *find_batch(Undo *undo, const Model *model, GError **error)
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
    undo->version = rows_integer(&rows, 1);
    undo->undoing.is_of_undo = g_str_equal(outcome, "undone");
    const char *job = rows_text(&rows, 3), *way_back = way_back_from(job);
    if (way_back) {
        refuse(undo, error, way_back, "it is no load, but %s %s", g_str_equal(job, "archive") ? "an" : "a",
               job);
        return NULL;
    }
    if (undo->version && !g_str_equal(outcome, "rebuilt"))
        return model_cube(model, rows_text(&rows, 0), error);
    refuse(undo, error,
           g_str_equal(outcome, "closed") ? "`daybook close --help` tells how to open dates again"
                                          : "`daybook log` lists those that loaded, replaced or removed rows",
           "it published no change of rows (%s)", outcome);
    return NULL;
}

/* Else the undo would have to rebuild every date, or publish half a cube. */
static bool check_up_to_model(const Undo *undo, GError **error)
{
    g_autoptr(GArray) dates = parts_dates(undo->parts);
    for (guint i = 0; i < dates->len; i++)
        if (review_needs_mending(undo->job, g_array_index(dates, Date, i)))
            return refuse(undo, error, "run `daybook refresh` first", "%s is not built for today's model",
                          undo->job->cube->name);
    return true;
}

/* A later change that has itself been undone is no obstacle: the date has the same edition again. */
static bool check_is_latest(const Undo *undo, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        undo->job->catalog,
        "SELECT own.date, batches.id, latest.edition = own.former_edition FROM revisions AS own"
        " JOIN revisions AS latest USING (cube, date) JOIN batches ON batches.version = latest.version"
        " AND " BATCH_MADE_VERSION
        " WHERE own.cube = ? AND own.version = ? AND latest.edition <> own.edition AND latest.version ="
        " (SELECT max(version) FROM revisions WHERE cube = own.cube AND date = own.date)"
        " ORDER BY latest.version DESC",
        BIND(TEXT(undo->job->cube->name), INTEGER(undo->version)));
    if (!rows_next(&rows))
        return rows_finish(&rows, error);
    if (rows_integer(&rows, 2))
        return refuse(undo, error, "to have its rows again, undo that one", "batch %s has already undone it",
                      rows_text(&rows, 1));
    return refuse(undo, error, "undo the later batches first; `daybook log` lists them",
                  "batch %s has changed %s since", rows_text(&rows, 1),
                  date_text((Date)rows_integer(&rows, 0)).text);
}

/* The part that the date is to have for a kept one. One that the batch left alone may have gained columns. */
static Part *bring_back(Undo *undo, Part *kept, const GPtrArray *then, const GPtrArray *left_alone,
                        GError **error)
{
    Job *job = undo->job;
    g_autoptr(GPtrArray) now = job_stored(job, kept->date);
    Part *current = parts_find(now, kept->feed, kept->input);
    const Part *survivor = parts_find(left_alone, kept->feed, kept->input);
    if (current && survivor && survivor->id == kept->id)
        return part_ref(current);
    if (part_is_missing(kept)) {
        refuse(undo, error, "restore it from a backup", "the mart has lost %s", kept->path);
        return NULL;
    }
    if (!schema_covers_lookups(kept->schema, job->schema))
        return job_start_lookups(job, error) ? lookups_rejoin(job->lookups, kept, then, error) : NULL;
    Part copy = *kept;
    copy.id = 0;
    copy.is_away = false;
    copy.copy.key = NULL;
    return part_new(&copy);
}

static bool plan_date(Undo *undo, Date date, int64_t edition, GError **error)
{
    Catalog *catalog = undo->job->catalog;
    const CubeModel *cube = undo->job->cube;
    g_autoptr(GPtrArray) then = parts_load_before(catalog, cube, date, undo->version, error);
    g_autoptr(GPtrArray) next =
        then ? parts_load_before(catalog, cube, date, undo->version + 1, error) : NULL;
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

static bool plan_dates(Undo *undo, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        undo->job->catalog,
        "SELECT date, former_edition FROM revisions WHERE cube = ? AND version = ? AND is_kept ORDER BY date",
        BIND(TEXT(undo->job->cube->name), INTEGER(undo->version)));
    while (rows_next(&rows))
        if (!plan_date(undo, (Date)rows_integer(&rows, 0), rows_integer(&rows, 1), error))
            return false;
    return rows_finish(&rows, error) &&
           (undo->changes->len ||
            refuse(undo, error, "put the earlier rows back in the feed, and run `daybook refresh`",
                   "the version before it has expired (`undo_for` is %d %s)", undo->job->cube->undo_days,
                   undo->job->cube->undo_days == 1 ? "day" : "days"));
}

/* The next refresh would carry them again. */
static bool check_not_only_carried(const Undo *undo, GError **error)
{
    for (guint i = 0; i < undo->changes->len; i++) {
        const Change *change = &g_array_index(undo->changes, Change, i);
        g_autoptr(GPtrArray) now = job_stored(undo->job, change->date);
        g_autoptr(GPtrArray) gone = parts_without(now, change->parts);
        g_autoptr(GPtrArray) come = parts_without(change->parts, now);
        if (!parts_are_carried(gone) || !parts_are_carried(come))
            return true;
    }
    return refuse(undo, error, "undo the batch that changed that date, and this one follows",
                  "it only carried rows forward from an earlier date");
}

static Change *change_of(const Undo *undo, Date date)
{
    for (guint i = 0; i < undo->changes->len; i++)
        if (g_array_index(undo->changes, Change, i).date == date)
            return &g_array_index(undo->changes, Change, i);
    return NULL;
}

/* A day off cannot stay without the rows that it carries. */
static bool has_lost_original(const Undo *undo, const GPtrArray *before, const GPtrArray *after)
{
    for (guint i = 0; i < before->len; i++) {
        const Part *part = before->pdata[i];
        if (!change_of(undo, part->carried_from))
            continue;
        g_autoptr(GPtrArray) originals = parts_delivered_by(undo->parts, part->feed, part->carried_from);
        bool is_replaced = false;
        for (guint k = 0; k < after->len; k++)
            is_replaced |=
                after->pdata[k] != part && g_str_equal(((Part *)after->pdata[k])->feed, part->feed);
        if (originals->len == 0 && !is_replaced)
            return true;
    }
    return false;
}

static bool plan_follower(Undo *undo, Date date, GError **error)
{
    g_autoptr(GPtrArray) before = parts_between(undo->parts, date, date);
    g_autoptr(GPtrArray) after = parts_between(undo->parts, date, date);
    if (!carry_update(undo->job, undo->parts, date, before, after, error))
        return false;
    if (has_lost_original(undo, before, after))
        g_ptr_array_set_size(after, 0);
    g_autoptr(GPtrArray) come = parts_without(after, before);
    if (come->len == 0 && after->len == before->len)
        return true;
    if (!change_of(undo, date)) {
        Change follower = {date, parts_new(), .is_follower = true};
        g_array_append_val(undo->changes, follower);
    }
    Change *change = change_of(undo, date);
    g_ptr_array_set_size(change->parts, 0);
    parts_add_all(change->parts, after);
    parts_replace_date(undo->parts, date, after);
    return true;
}

/* The days off that carry the rows of an undone date change with it. */
static bool plan_followers(Undo *undo, GError **error)
{
    Date last = g_array_index(undo->changes, Change, undo->changes->len - 1).date;
    for (Date date = g_array_index(undo->changes, Change, 0).date;
         date <= last || carry_reaches(undo->job, last, date); date++)
        if (!plan_follower(undo, date, error))
            return false;
    g_array_sort(undo->changes, date_compare);
    return true;
}

static bool check_open(const Undo *undo, GError **error)
{
    const Job *job = undo->job;
    Date first = g_array_index(undo->changes, Change, 0).date;
    return first > job->closed_through || job->options->accept ||
           refuse(undo, error, "to change it all the same, add --accept", "%s is closed",
                  date_text(first).text);
}

static char *describe_undo(const Undo *undo, GError **error)
{
    g_auto(Rows) rows = catalog_rows(undo->job->catalog,
                                     "SELECT cube || ': batch ' || id || ' ' || description FROM batches"
                                     " WHERE cube = ? ORDER BY id DESC LIMIT 1",
                                     BIND(TEXT(undo->job->cube->name)));
    g_autofree char *line = rows_next(&rows) ? g_strdup(rows_text(&rows, 0)) : NULL;
    return rows_finish(&rows, error) ? g_steal_pointer(&line) : NULL;
}

static bool put_back(Undo *undo, GError **error)
{
    Job *job = undo->job;
    if (!collect_all(job->catalog, job->cube, error))
        return false;
    job->publisher = publisher_open(job->catalog, job->model, job->cube, job->summary, error);
    if (!job->publisher)
        return false;
    undo->parts = parts_between(publisher_parts(job->publisher), DATE_MIN, DATE_MAX);
    journal_progress(job->journal, 0, 1, "undoing batch %" G_GINT64_FORMAT, undo->undoing.batch);
    return check_is_latest(undo, error) && check_up_to_model(undo, error) && job_start_loader(job, error) &&
           plan_dates(undo, error) && check_not_only_carried(undo, error) && plan_followers(undo, error) &&
           check_open(undo, error) &&
           publisher_undo(job->publisher, job->loader, undo->changes, &undo->undoing, error);
}

char *undo_batch(const Model *model, int64_t batch, bool accept, Stop *stop, GError **error)
{
    RefreshOptions options = {.stop = stop, .accept = accept, .from = DATE_MIN, .to = DATE_MAX};
    RefreshSummary summary = {0};
    g_auto(Undo) undo = {.undoing = {batch}, .changes = g_array_new(false, false, sizeof(Change))};
    g_array_set_clear_func(undo.changes, change_clear);
    const CubeModel *cube = find_batch(&undo, model, error);
    undo.job = cube ? job_open(model, cube, &options, &summary, error) : NULL;
    if (!undo.job)
        return NULL;
    g_autofree char *line = put_back(&undo, error) ? describe_undo(&undo, error) : NULL;
    bool is_done = line && job_settle(undo.job, error);
    /* The next refresh collects whatever this leaves. */
    collect_all(undo.job->catalog, cube, NULL);
    return is_done ? g_steal_pointer(&line) : NULL;
}
