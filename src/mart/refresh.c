/* Files are staged in the order of their earliest dates. A date is reviewed and published as soon as no file
 * that is still unread can add to its segment. */
#include "mart/refresh.h"

#include "mart/collector.h"
#include "mart/feed/misfits.h"
#include "mart/job/access.h"
#include "mart/job/asking.h"
#include "mart/job/carry.h"
#include "mart/job/checking.h"
#include "mart/job/fetching.h"
#include "mart/job/review.h"
#include "mart/job/segments.h"
#include "mart/job/shifts.h"
#include "mart/job/snapshots.h"
#include "mart/job/staging.h"
#include "mart/job/undone.h"
#include "mart/job/vetting.h"

#include <unistd.h>

/* Days that have passed their review, and the Change of each. */
typedef struct {
    GPtrArray *days;
    GArray *changes;
} Group;

static void group_clear(Group *group)
{
    for (guint i = 0; i < group->days->len; i++)
        if (group->days->pdata[i])
            day_close(group->days->pdata[i], false);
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
        for (guint i = 0; i < count; i++) {
            carry_plan_after(job, days[i]->date);
            day_close(g_steal_pointer(&days[i]), true);
        }
        return true;
    }
    if (problem->code == DAYBOOK_ERROR_INPUT && count > 1)
        return publish_days(job, group, start, count / 2, error) &&
               publish_days(job, group, start + count / 2, count - count / 2, error);
    if (problem->code != DAYBOOK_ERROR_INPUT || (days[0]->deliveries->len == 0 && !days[0]->follows)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    misfits_elaborate(job->loader, job->cube, g_array_index(group->changes, Change, start).parts, &problem);
    job->summary->failed++;
    journal_problem(job->journal, OUTCOME_FAILED, days[0]->date, days[0]->date, problem);
    return true;
}

static bool publish_period(Job *job, Date last, GError **error)
{
    g_auto(Group) group = {g_ptr_array_new(), changes_new()};
    for (Day *day; (day = job_first_day(job)) && day->date <= last;) {
        Verdict verdict;
        job->passed = group.changes;
        bool is_reviewed = job_start_loader(job, error) && review_day(job, day, &verdict, error);
        job->passed = NULL;
        if (!is_reviewed)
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

static bool has_period_before(const Job *job, Date horizon, Date *first, Date *last)
{
    const Day *day = job_first_day(job);
    if (day)
        segment_period(job->cube, day->date, first, last);
    return day && *last < horizon;
}

static bool publish_before(Job *job, Date horizon, Progress *progress, GError **error)
{
    for (Date first, last; has_period_before(job, horizon, &first, &last);) {
        if (!shifts_review(job, error))
            return false;
        /* That may have found an earlier day. */
        has_period_before(job, horizon, &first, &last);
        size_t total = total_of(job, progress);
        journal_progress(job->journal, progress->done, total, "building %.*s", first == last ? 10 : 7,
                         date_text(first).text);
        if (last < job->bound_until)
            publisher_keep_back(job->publisher);
        if (!publish_period(job, last, error) ||
            (last >= job->bound_until && !publisher_release(job->publisher, job->loader, error)))
            return false;
        progress->done += total - MIN(total, total_of(job, progress));
    }
    return !publisher_is_settled(job->publisher) || deliveries_record(job->deliveries, error);
}

/* No date from this one on is published before the delivery is read. The events that a database has taken
 * from a loaded date may be on any other. */
static Date horizon_of(const Job *job, const Delivery *delivery)
{
    if (job->cube->kind != CUBE_EVENTS || !feed_is_fetched(delivery->feed))
        return delivery->first;
    g_autoptr(GPtrArray) stored = job_stored_of_feed(job, delivery->feed, delivery->first);
    return stored->len ? DATE_MIN : delivery->first;
}

static int compare_horizons(const void *a, const void *b, void *job)
{
    Date left = horizon_of(job, *(Delivery *const *)a), right = horizon_of(job, *(Delivery *const *)b);
    return date_compare(&left, &right);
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
        if (!feed_is_fetched(delivery->feed)) {
            if (!job_start_lookups(job, error))
                return NULL;
            staging_survey(job, delivery);
        }
        if (delivery->state == DELIVERY_PENDING &&
            (feed_is_fetched(delivery->feed) || is_wanted(job, delivery)))
            g_ptr_array_add(plan, delivery);
    }
    g_ptr_array_sort_with_data(plan, compare_horizons, job);
    return g_steal_pointer(&plan);
}

/* A file of one date may be half-written until its feed is ready, so it is not even read. */
static bool read_file_if_ready(Job *job, Delivery *delivery, GError **error)
{
    Date date = delivery->first == delivery->last ? delivery->first : delivery->input->named;
    g_auto(ReadyAsker) asker = {.job = job, .feed = delivery->feed};
    bool is_ready = true;
    if (job_covers(job, date) && date >= delivery->first && !access_ask_ready(&asker, date, &is_ready, error))
        return false;
    if (is_ready)
        return staging_read(job, delivery, error);
    delivery->state = DELIVERY_PARTIAL;
    access_wait(job, delivery->feed, date);
    return true;
}

static bool read_delivery(Job *job, Delivery *delivery, Progress *progress, GError **error)
{
    progress->unread -= 2;
    if (delivery->state == DELIVERY_PENDING &&
        (asking_puts_off(job, delivery) ||
         (feed_is_fetched(delivery->feed) && asking_is_in_vain(job, delivery))))
        delivery->state = DELIVERY_PARTIAL;
    if (delivery->state != DELIVERY_PENDING)
        return true;
    journal_progress(job->journal, progress->done, total_of(job, progress) + 2, "reading %s",
                     delivery->input->name);
    progress->done++;
    return feed_is_fetched(delivery->feed) ? fetching_read(job, delivery, error)
                                           : read_file_if_ready(job, delivery, error);
}

static void plan_mending(Job *job, bool restate)
{
    g_autoptr(GArray) dates = parts_dates(publisher_parts(job->publisher));
    for (guint i = 0; i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        if ((restate && job_revisits(job, date)) || review_needs_mending(job, date))
            job_day(job, date, NULL);
    }
}

/* Copies are tried only when the user names their dates, since each must be read whole. */
static bool find_damaged_copies(Job *job, GError **error)
{
    g_autoptr(GPtrArray) parts =
        parts_between(publisher_parts(job->publisher), job->options->from, job->options->to);
    for (guint i = 0; i < parts->len && job_accepts_by_name(job); i++) {
        Part *part = parts->pdata[i];
        g_autoptr(GPtrArray) alone = parts_of_one(part);
        if (!part->is_away || !part_is_missing(part))
            continue;
        if (!publisher_fetch(job->publisher, alone, error))
            return false;
        part->is_damaged = unlink(part->path) != 0;
    }
    return true;
}

/* The input of a file that the mart has lost is read again. If that does not replace it, the user may give it
 * up. */
static void plan_recovery(Job *job)
{
    g_autoptr(GPtrArray) parts =
        parts_between(publisher_parts(job->publisher), job->options->from, job->options->to);
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        if (!part_is_lost(part))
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
        if (!job_covers(job, date) || parts_are_away(parts) || parts_check_present(parts, &problem) ||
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
    carry_plan(job);
    Progress progress = {.unread = 2 * (size_t)plan->len};
    for (guint i = 0; i < plan->len; i++) {
        Delivery *delivery = plan->pdata[i];
        if (!publish_before(job, horizon_of(job, delivery), &progress, error) ||
            !read_delivery(job, delivery, &progress, error))
            return false;
    }
    if (!publish_before(job, DATE_MAX + 1, &progress, error))
        return false;
    /* A date whose correction was stopped still has to catch up, with the rows that it had. */
    plan_mending(job, false);
    return publish_before(job, DATE_MAX + 1, &progress, error) &&
           publisher_release(job->publisher, job->loader, error) && publisher_finish(job->publisher, error) &&
           asking_finish(job, error);
}

static bool check_has_input(const Job *job, GError **error)
{
    if (job->deliveries->all->len || publisher_parts(job->publisher)->len || job->cube->feeds->len == 0)
        return true;
    for (guint i = 0; i < job->cube->feeds->len; i++)
        if (!((const Feed *)job->cube->feeds->pdata[i])->files)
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
        if (feed->files && feed->calendar.until == DATE_MAX &&
            ((const GPtrArray *)job->deliveries->inputs->pdata[i])->len == 0)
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

/* A broken lookup is told of now, and not only when the next file needs it. None is fetched for that. */
static bool should_check_lookups(const CubeModel *cube)
{
    for (guint i = 0; i < cube->lookups->len; i++)
        if (!((const Lookup *)cube->lookups->pdata[i])->files)
            return false;
    return cube->lookups->len > 0;
}

static bool run(Job *job, GError **error)
{
    const RefreshOptions *options = job->options;
    /* Rows can move between dates when a lookup gives their date. */
    bool reread = (options->restate && schema_find(job->schema, job->cube->date->name)->origin) ||
                  (options->accept && options->from == options->to);
    if (!job_start_publisher(job, error) || !vetting_run(job, error))
        return false;
    Date first, last;
    if (!asking_find_dates(job, &first, &last, error))
        return false;
    job->deliveries =
        deliveries_find(job->catalog, job->model, job->cube, job->schema, first, last, reread, error);
    if (!job->deliveries || !check_has_input(job, error))
        return false;
    note_idle_feeds(job);
    snapshots_note(job);
    if (job->options->from != DATE_MIN && job->options->from < job->frozen_before)
        journal_notice(job->journal, "the dates before %s were purged, and are left as they are",
                       date_text(job->frozen_before).text);
    if (!find_damaged_copies(job, error))
        return false;
    asking_plan(job);
    plan_recovery(job);
    if (!undone_plan(job, error) || !checking_run(job, error))
        return false;
    if ((should_check_lookups(job->cube) && !job_start_lookups(job, error)) || !load(job, error))
        return false;
    report_unrecovered(job);
    count_unchanged(job);
    return snapshots_sweep(job, error) && job_settle(job, error);
}

static bool try_once(const Model *model, const CubeModel *cube, const RefreshOptions *options,
                     RefreshSummary *summary, GError **error)
{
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
    if (failure->code != DAYBOOK_ERROR_UNBUILT)
        journal_save_failure(job->journal, job->catalog, failure, NULL);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool refresh_cube(const Model *model, const CubeModel *cube, const RefreshOptions *options,
                  RefreshSummary *summary, GError **error)
{
    return job_try_past_damage(try_once, model, cube, options, summary, error);
}
