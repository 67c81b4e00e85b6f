#include "mart/rebuild.h"

#include "mart/collector.h"
#include "mart/job/segments.h"
#include "mart/job/vetting.h"
#include "mart/mart_view.h"
#include "mart/run.h"

static bool check_current(const Job *job, GError **error)
{
    g_autoptr(MartView) view = mart_view_open(job->catalog, job->model, error);
    return view && mart_view_check_current(view, job->cube, error);
}

/* Of Change: the dates up to `last`, from `*next` on, that have no segment. */
static GArray *take_unbuilt(const Job *job, const GArray *dates, guint *next, Date last)
{
    GArray *changes = changes_new();
    for (; *next < dates->len && g_array_index(dates, Date, *next) <= last; ++*next) {
        Date date = g_array_index(dates, Date, *next);
        if (!publisher_has_segment(job->publisher, date))
            g_array_append_vals(changes, &(Change){.date = date, .parts = job_stored(job, date)}, 1);
    }
    return changes;
}

static bool build_missing(Job *job, GError **error)
{
    g_autoptr(GArray) dates = parts_dates(publisher_parts(job->publisher));
    for (guint next = 0; next < dates->len;) {
        Date first, last;
        segment_period(job->cube, g_array_index(dates, Date, next), &first, &last);
        guint done = next;
        g_autoptr(GArray) changes = take_unbuilt(job, dates, &next, last);
        if (changes->len == 0)
            continue;
        journal_progress(job->journal, done, dates->len, "rebuilding %.*s", first == last ? 10 : 7,
                         date_text(first).text);
        if (!job_start_loader(job, error) ||
            !publisher_apply(job->publisher, job->loader, (const Change *)changes->data, changes->len, error))
            return false;
    }
    return true;
}

static bool rebuild(Job *job, GError **error)
{
    return check_current(job, error) && job_start_publisher(job, error) && vetting_run(job, error) &&
           build_missing(job, error) && publisher_finish(job->publisher, error) && job_settle(job, error) &&
           collect_all(job->catalog, job->cube, error);
}

static bool try_once(const Model *model, const CubeModel *cube, const RefreshOptions *asked,
                     RefreshSummary *summary, GError **error)
{
    RefreshOptions options = {.from = DATE_MIN,
                              .to = DATE_MAX,
                              .stop = asked->stop,
                              .on_progress = asked->on_progress,
                              .data = asked->data};
    int64_t started = instant_now();
    g_autoptr(Job) job = job_open(model, cube, &options, summary, error);
    if (!job)
        return false;
    GError *failure = NULL;
    if (rebuild(job, &failure)) {
        g_autofree char *detail = summary->rebuilt ? run_describe(summary) : g_strdup("the cube is whole");
        return run_record(job->catalog, cube->name, JOB_REBUILD, started, RUN_DONE, detail, error);
    }
    run_record(job->catalog, cube->name, JOB_REBUILD, started, RUN_FAILED, failure->message, NULL);
    g_propagate_error(error, failure);
    return false;
}

bool rebuild_cube(const Model *model, const CubeModel *cube, const RefreshOptions *options,
                  RefreshSummary *summary, GError **error)
{
    return job_try_past_damage(try_once, model, cube, options, summary, error);
}
