/* Files are staged in the order of their earliest dates. A date is reviewed and published as soon as no file
 * that is still unread can add to its segment. */
#include "mart/refresh.h"

#include "mart/collector.h"
#include "mart/job/review.h"
#include "mart/job/segments.h"
#include "mart/job/staging.h"
#include "mart/job/undone.h"

/* Days that have passed their review, and the Change of each. */
typedef struct {
    GPtrArray *days;
    GArray *changes;
} Group;

static void group_clear(Group *group)
{
    for (guint i = 0; i < group->days->len; i++) {
        if (group->days->pdata[i])
            day_close(group->days->pdata[i], false);
        g_ptr_array_unref(g_array_index(group->changes, Change, i).parts);
    }
    g_ptr_array_unref(group->days);
    g_array_unref(group->changes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Group, group_clear)

/* Rows that the cube refuses stop only their own date, so a group that fails is tried again in halves. */
static bool publish_days(Job *job, Group *group, guint start, guint count, GError **error)
{
    g_autoptr(GError) problem = NULL;
    Day **days = (Day **)group->days->pdata + start;
    if (publisher_apply(job->publisher, job->loader, &g_array_index(group->changes, Change, start), count,
                        &problem)) {
        for (guint i = 0; i < count; i++)
            day_close(g_steal_pointer(&days[i]), true);
        return true;
    }
    if (problem->code == DAYBOOK_ERROR_INPUT && count > 1)
        return publish_days(job, group, start, count / 2, error) &&
               publish_days(job, group, start + count / 2, count - count / 2, error);
    if (problem->code != DAYBOOK_ERROR_INPUT || days[0]->deliveries->len == 0) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    job->summary->failed++;
    journal_problem(job->journal, OUTCOME_FAILED, days[0]->date, days[0]->date, problem);
    return true;
}

static bool publish_period(Job *job, Date last, GError **error)
{
    g_auto(Group) group = {g_ptr_array_new(), g_array_new(false, false, sizeof(Change))};
    for (Day *day; (day = job_first_day(job)) && day->date <= last;) {
        Verdict verdict;
        if (!job_start_loader(job, error) || !review_day(job, day, &verdict, error))
            return false;
        job_take_day(job, day);
        if (!verdict.parts) {
            day_close(day, verdict.complete);
            continue;
        }
        Change change = {.date = day->date, .parts = verdict.parts};
        g_ptr_array_add(group.days, day);
        g_array_append_val(group.changes, change);
    }
    return group.days->len == 0 || publish_days(job, &group, 0, group.days->len, error);
}

/* Counts files that were read and dates that were published, of which more may come to light. */
typedef struct {
    size_t done, unread;
} Progress;

static size_t total_of(const Job *job, const Progress *progress)
{
    return progress->done + progress->unread + (size_t)g_tree_nnodes(job->agenda);
}

static bool publish_before(Job *job, Date horizon, Progress *progress, GError **error)
{
    for (const Day *day; (day = job_first_day(job));) {
        Date first, last;
        segment_period(job->cube, day->date, &first, &last);
        if (last >= horizon)
            break;
        size_t total = total_of(job, progress);
        journal_progress(job->journal, progress->done, total, "building %.*s", first == last ? 10 : 7,
                         date_text(first).text);
        if (!publish_period(job, last, error))
            return false;
        progress->done += total - total_of(job, progress);
    }
    return !publisher_is_settled(job->publisher) || deliveries_record(job->deliveries, error);
}

static int compare_first_dates(const void *a, const void *b)
{
    return date_compare(&(*(Delivery *const *)a)->first, &(*(Delivery *const *)b)->first);
}

/* A file may have lost the dates in question, so one that the mart has rows from there is read too. */
static bool is_wanted(const Job *job, const Delivery *delivery)
{
    const RefreshOptions *options = job->options;
    if (delivery->last >= options->from && delivery->first <= options->to)
        return true;
    g_autoptr(GPtrArray) stored = parts_between(publisher_parts(job->publisher), options->from, options->to);
    return parts_find(stored, delivery->feed->name, delivery->input->name) != NULL;
}

static GPtrArray *plan_reading(Job *job, GError **error)
{
    g_autoptr(GPtrArray) plan = g_ptr_array_new();
    for (guint i = 0; i < job->deliveries->all->len; i++) {
        Delivery *delivery = job->deliveries->all->pdata[i];
        if (delivery->state != DELIVERY_PENDING)
            continue;
        if (!job_start_lookups(job, error))
            return NULL;
        staging_survey(job, delivery);
        if (is_wanted(job, delivery))
            g_ptr_array_add(plan, delivery);
    }
    g_ptr_array_sort(plan, compare_first_dates);
    return g_steal_pointer(&plan);
}

static void plan_mending(Job *job, bool restate)
{
    g_autoptr(GArray) dates = parts_dates(publisher_parts(job->publisher));
    for (guint i = 0; i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        if ((restate && job_covers(job, date)) || review_needs_mending(job, date))
            job_day(job, date, NULL);
    }
}

/* The input of a file that the mart has lost is read again. If that does not replace it, the user may give it
 * up. */
static void plan_recovery(Job *job)
{
    g_autoptr(GPtrArray) parts =
        parts_between(publisher_parts(job->publisher), job->options->from, job->options->to);
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        if (!part_is_missing(part))
            continue;
        Delivery *delivery = deliveries_get(job->deliveries, part->feed, part->input);
        if (delivery && delivery_may_hold(delivery, part->date))
            delivery_reopen(delivery);
        if (job_accepts_by_name(job))
            g_ptr_array_add(job_day(job, part->date, NULL)->withdrawn, part_ref(part));
    }
}

static void report_unrecovered(Job *job)
{
    g_autoptr(GArray) dates = parts_dates(publisher_parts(job->publisher));
    for (guint i = 0; i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        g_autoptr(GPtrArray) parts = job_stored(job, date);
        g_autoptr(GError) problem = NULL;
        if (!job_covers(job, date) || parts_check_present(parts, &problem) ||
            journal_has_problem(job->journal, date))
            continue;
        job->summary->failed++;
        journal_problem(job->journal, OUTCOME_FAILED, date, date, problem);
    }
}

static bool load(Job *job, GError **error)
{
    g_autoptr(GPtrArray) plan = plan_reading(job, error);
    if (!plan)
        return false;
    plan_mending(job, job->options->restate);
    Progress progress = {.unread = 2 * (size_t)plan->len};
    for (guint i = 0; i < plan->len; i++) {
        Delivery *delivery = plan->pdata[i];
        if (!publish_before(job, delivery->first, &progress, error))
            return false;
        journal_progress(job->journal, progress.done, total_of(job, &progress), "reading %s",
                         delivery->input->name);
        if (!staging_read(job, delivery, error))
            return false;
        progress = (Progress){progress.done + 1, progress.unread - 2};
    }
    if (!publish_before(job, DATE_MAX + 1, &progress, error))
        return false;
    /* A date whose correction was stopped still has to catch up, with the rows that it had. */
    plan_mending(job, false);
    return publish_before(job, DATE_MAX + 1, &progress, error) && publisher_finish(job->publisher, error);
}

static bool check_has_input(const Job *job, GError **error)
{
    if (job->deliveries->all->len || publisher_parts(job->publisher)->len || job->cube->feeds->len == 0)
        return true;
    const Feed *feed = job->cube->feeds->pdata[0];
    error_set(error, DAYBOOK_ERROR_INPUT, "no file matches %s, for the feed %s", feed->files, feed->name);
    return error_hint(error, "paths are relative to %s, and {date} stands for YYYY-MM-DD",
                      job->model->folder);
}

/* Files may be moved away once they are loaded, so this is no fault. */
static void note_idle_feeds(const Job *job)
{
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        const Feed *feed = job->cube->feeds->pdata[i];
        if (((const GPtrArray *)job->deliveries->inputs->pdata[i])->len == 0)
            journal_notice(job->journal, "no file matches %s, for the feed %s", feed->files, feed->name);
    }
}

static void count_unchanged(const Job *job)
{
    RefreshSummary *summary = job->summary;
    g_autoptr(GPtrArray) parts =
        parts_between(publisher_parts(job->publisher), job->options->from, job->options->to);
    g_autoptr(GArray) dates = parts_dates(parts);
    summary->unchanged = dates->len - MIN(dates->len, summary->loaded + summary->replaced + summary->rebuilt);
}

static bool run(Job *job, GError **error)
{
    const RefreshOptions *options = job->options;
    /* Rows can move between dates when a lookup gives their date. */
    bool reread = (options->restate && schema_find(job->schema, job->cube->date->name)->origin) ||
                  (options->accept && options->from == options->to);
    if (!collect_all(job->catalog, job->cube, error))
        return false;
    job->publisher = publisher_open(job->catalog, job->cube, job->summary, error);
    if (!job->publisher)
        return false;
    job->deliveries = deliveries_find(job->catalog, job->model, job->cube, job->schema, reread, error);
    if (!job->deliveries || !check_has_input(job, error))
        return false;
    note_idle_feeds(job);
    plan_recovery(job);
    if (!undone_plan(job, error))
        return false;
    /* A broken lookup is told of now, and not only when the next file needs it. */
    if ((job->cube->lookups->len && !job_start_lookups(job, error)) || !load(job, error))
        return false;
    report_unrecovered(job);
    count_unchanged(job);
    return true;
}

bool refresh_cube(const Model *model, const CubeModel *cube, const RefreshOptions *options,
                  RefreshSummary *summary, GError **error)
{
    *summary = (RefreshSummary){0};
    g_autoptr(Job) job = job_open(model, cube, options, summary, error);
    if (!job)
        return false;
    g_autoptr(GError) failure = NULL;
    if (run(job, &failure))
        return journal_save(job->journal, job->catalog, error) && collect_all(job->catalog, cube, error);
    GError *misfit = NULL;
    if (!segments_check_fit(cube, failure, &misfit)) {
        g_error_free(failure);
        failure = misfit;
    }
    /* What stopped the job may stop these too, and it is the error to report. */
    collect_all(job->catalog, cube, NULL);
    journal_save_failure(job->journal, job->catalog, failure, NULL);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
