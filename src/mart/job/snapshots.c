#include "mart/job/snapshots.h"

#include "base/file.h"
#include "mart/catalog_sql.h"
#include "mart/feed/day_files.h"
#include "mart/gaps.h"
#include "model/timetable.h"

#include <sys/stat.h>

#define SECONDS_PER_DAY 86400

static void note_gaps(const Job *job)
{
    const RefreshOptions *options = job->options;
    Date from = options->from == DATE_MIN ? options->today - job->cube->look_back : options->from;
    for (guint i = 0; i < job->gaps->len; i++) {
        const Gap *gap = &g_array_index(job->gaps, Gap, i);
        if (gap->last < from || gap->first > options->to)
            continue;
        if (gap->first == gap->last)
            journal_notice(job->journal, "%s is missing: %s", date_text(gap->first).text, gap->why);
        else
            journal_notice(job->journal, "%s to %s are missing: %s", date_text(gap->first).text,
                           date_text(gap->last).text, gap->why);
    }
}

static void note_unended(const Job *job, const DayFiles *files, const GPtrArray *inputs)
{
    const Feed *feed = files->feed;
    const char *replica = feed->replica->name;
    Date ended = day_files_last(files->folder);
    Date latest = inputs->len ? MAX(ended, ((const Input *)inputs->pdata[inputs->len - 1])->named) : ended;
    Date today = zone_date(feed->replica->reconcile.zone, instant_now());
    Date wanted = MIN(MIN(job->options->today - 1, job->options->to), feed->calendar.until);
    if (latest == NO_DATE)
        journal_notice(job->journal,
                       "the replica %s has no snapshot of %s yet, for the feed %s; `daybook replicate` makes "
                       "one for each midnight, and `daybook refresh --today %s` loads today as it stands",
                       replica, files->table, feed->name, date_text(today + 1).text);
    else if (latest < wanted)
        journal_notice(job->journal, "the replica %s has no snapshot of %s after %s yet%s", replica,
                       files->table, date_text(latest).text,
                       latest + 1 < today ? "; run `daybook replicate --until-caught-up`" : "");
}

void snapshots_note(const Job *job)
{
    note_gaps(job);
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        const Feed *feed = job->cube->feeds->pdata[i];
        g_autoptr(DayFiles) files = feed->replica ? day_files_find(job->model, feed, NULL) : NULL;
        if (files)
            note_unended(job, files, job->deliveries->inputs->pdata[i]);
    }
}

/* A snapshot is the only source of its date, so the mart must hold that very file. */
static bool is_needed_by(Catalog *catalog, const CubeModel *cube, const Feed *feed, const Input *input,
                         bool *is_needed, GError **error)
{
    struct stat status;
    int64_t kept = MAX(cube->look_back, cube->undo_days), is_loaded = false;
    /* After downtime, old dates have new files. */
    *is_needed = stat(input->path, &status) != 0 || status.st_mtime > instant_now() - kept * SECONDS_PER_DAY;
    if (*is_needed || !feed_is_due(feed, input->named))
        return true;
    bool is_read = catalog_integer(
        catalog,
        "SELECT EXISTS (SELECT 1 FROM inputs WHERE (cube, feed, name, stamp) = (?1, ?2, ?3, ?4)"
        "  AND definition <> '')"
        " AND EXISTS (SELECT 1 FROM parts WHERE (cube, date, feed) = (?1, ?5, ?2) AND died IS NULL)"
        " AND NOT EXISTS (SELECT 1 FROM undone WHERE (cube, date) = (?1, ?5) AND is_offered)",
        BIND(TEXT(cube->name), TEXT(feed->name), TEXT(input->name), TEXT(input->stamp),
             INTEGER(input->named)),
        &is_loaded, error);
    *is_needed = !is_loaded;
    return is_read;
}

static bool sweep_date(const Job *job, const DayFiles *files, const GPtrArray *readers, Date date,
                       GError **error)
{
    g_autoptr(Input) input =
        input_of_snapshot(day_files_name(files, date), day_file_path(files->folder, date, DAY_ENDED), date);
    bool is_needed = false;
    for (guint i = 0; i < job->model->cubes->len; i++) {
        const CubeModel *cube = job->model->cubes->pdata[i];
        for (guint j = 0; j < cube->feeds->len && !is_needed; j++)
            if (g_ptr_array_find((GPtrArray *)readers, cube->feeds->pdata[j], NULL) &&
                !is_needed_by(job->catalog, cube, cube->feeds->pdata[j], input, &is_needed, error))
                return false;
    }
    return is_needed || file_remove_tree(input->path, error);
}

static bool sweep_feed(const Job *job, const Feed *feed, GError **error)
{
    g_autoptr(DayFiles) files = day_files_find(job->model, feed, error);
    if (!files)
        return false;
    g_autoptr(GPtrArray) readers = day_files_readers(job->model, feed->replica, files->table);
    g_autoptr(GArray) dates = day_files_dates(files, DAY_ENDED);
    for (guint i = 0; i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        if (!journal_has_problem(job->journal, date) && !sweep_date(job, files, readers, date, error))
            return false;
    }
    return true;
}

bool snapshots_sweep(const Job *job, GError **error)
{
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        const Feed *feed = job->cube->feeds->pdata[i];
        if (feed->replica && !sweep_feed(job, feed, error))
            return false;
    }
    return true;
}
