#include "mart/job/job.h"

#include "mart/archive_state.h"
#include "mart/closing.h"
#include "mart/collector.h"
#include "mart/gaps.h"
#include "mart/job/segments.h"
#include "mart/lifecycle/lifecycle.h"
#include "sources/database.h"

static void day_free(void *data)
{
    Day *day = data;
    g_ptr_array_unref(day->staged);
    g_ptr_array_unref(day->vanished);
    g_ptr_array_unref(day->withdrawn);
    g_ptr_array_unref(day->deliveries);
    g_free(day);
}

Job *job_open(const Model *model, const CubeModel *cube, const RefreshOptions *options,
              RefreshSummary *summary, GError **error)
{
    g_autoptr(Job) job = g_new(Job, 1);
    *job = (Job){model,
                 cube,
                 options,
                 summary,
                 .schema = schema_of_cube(cube),
                 .key = g_ptr_array_new(),
                 .databases = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)database_free),
                 .given_up = g_hash_table_new(NULL, NULL),
                 .warned = g_hash_table_new(NULL, NULL),
                 .offered = parts_new(),
                 .gaps = gaps_find(model, cube),
                 .bound_until = NO_DATE,
                 .agenda = date_tree_new(day_free)};
    for (guint i = 0; i < cube->key->len; i++)
        g_ptr_array_add(job->key, ((const Column *)cube->key->pdata[i])->name);
    job->catalog = catalog_open(model->home, error);
    job->lock = job->catalog ? lock_writer(model->home, cube->name, error) : NULL;

    if (!job->lock || !closing_load(job->catalog, cube->name, &job->closed_through, error) ||
        !first_changeable_load(job->catalog, cube->name, &job->frozen_before, error))
        return NULL;

    job->journal = journal_new(model->home, cube, options, summary, job->gaps, job->lock);
    return g_steal_pointer(&job);
}

void job_close(Job *job)
{
    g_tree_unref(job->agenda);
    g_hash_table_unref(job->databases);
    g_hash_table_unref(job->given_up);
    g_hash_table_unref(job->warned);
    g_ptr_array_unref(job->offered);
    g_clear_pointer(&job->lookups, lookups_free);
    g_clear_pointer(&job->loader, loader_close);
    g_clear_pointer(&job->deliveries, deliveries_free);
    g_clear_pointer(&job->publisher, publisher_close);
    g_clear_pointer(&job->catalog, catalog_close);
    g_clear_pointer(&job->journal, journal_free);
    g_clear_pointer(&job->lock, lock_release);
    g_array_unref(job->gaps);
    g_ptr_array_unref(job->key);
    schema_unref(job->schema);
    g_free(job);
}

bool job_try_past_damage(JobAttempt attempt, const Model *model, const CubeModel *cube,
                         const RefreshOptions *options, RefreshSummary *summary, GError **error)
{
    enum {
        MOST_ATTEMPTS = 10
    };
    *summary = (RefreshSummary){0};
    for (int attempts = 1;; attempts++) {
        g_autoptr(GError) failure = NULL;
        if (attempt(model, cube, options, summary, &failure))
            return true;
        if (failure->code != DAYBOOK_ERROR_UNBUILT || attempts == MOST_ATTEMPTS) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (options->on_notice)
            options->on_notice(failure->message, options->data);
        summary->failed = summary->held = summary->waiting = 0;
    }
}

bool job_start_publisher(Job *job, GError **error)
{
    return collect_all(job->catalog, job->cube, error) &&
           (job->publisher = publisher_open(job->catalog, job->model, job->cube, job->summary, error));
}

static void show_progress(const char *message, size_t done, size_t total, void *journal)
{
    journal_progress(journal, done, total, "%s", message);
}

bool job_settle(Job *job, GError **error)
{
    bool is_whole = publisher_is_settled(job->publisher);
    g_clear_pointer(&job->publisher, publisher_close);
    g_clear_pointer(&job->lookups, lookups_free);
    g_clear_pointer(&job->loader, loader_close);
    LifecycleOptions options = {.today = DATE_MIN, .on_progress = show_progress, .data = job->journal};
    return !is_whole || job->options->is_dry_run ||
           lifecycle_settle(job->model, job->cube, job->catalog, &options, error);
}

bool job_start_loader(Job *job, GError **error)
{
    if (job->loader)
        return true;
    job->loader = loader_open(job->model, job->cube, job->schema, job->catalog, error);
    return job->loader && segments_check_derived(job->loader, job->cube, error);
}

bool job_start_lookups(Job *job, GError **error)
{
    if (job->lookups)
        return true;
    if (!job_start_loader(job, error))
        return false;
    job->lookups = lookups_load(job->loader, job->model, job->cube, job->schema, job->options->stop, error);
    const GPtrArray *parts = publisher_parts(job->publisher);
    return job->lookups && (job->options->accept || parts->len == 0 ||
                            lookups_check_not_emptied(job->lookups, parts->pdata[parts->len - 1], error));
}

bool job_expects(const Job *job, Date date)
{
    for (guint i = 0; i < job->cube->feeds->len; i++)
        if (feed_is_due(job->cube->feeds->pdata[i], date))
            return true;
    return false;
}

bool job_has_range(const Job *job)
{
    return job->options->from != DATE_MIN || job->options->to != DATE_MAX;
}

bool job_covers(const Job *job, Date date)
{
    return date >= job->options->from && date <= job->options->to;
}

bool job_revisits(const Job *job, Date date)
{
    return job_covers(job, date) && date >= job->frozen_before &&
           (job_has_range(job) || !parts_date_is_away(publisher_parts(job->publisher), date));
}

bool job_accepts_by_name(const Job *job)
{
    return job->options->accept && job->options->from != DATE_MIN && job->options->to != DATE_MAX;
}

Day *job_day(Job *job, Date date, Delivery *delivery)
{
    Day *day = g_tree_lookup(job->agenda, &date);
    if (!day) {
        day = g_new(Day, 1);
        *day = (Day){date, parts_new(), parts_new(), parts_new(), .deliveries = g_ptr_array_new()};
        g_tree_insert(job->agenda, &day->date, day);
    }
    if (delivery) {
        g_ptr_array_add(day->deliveries, delivery);
        delivery->n_open++;
    }
    return day;
}

Day *job_first_day(const Job *job)
{
    GTreeNode *node = g_tree_node_first(job->agenda);
    return node ? g_tree_node_value(node) : NULL;
}

void job_take_day(Job *job, Day *day)
{
    g_tree_steal(job->agenda, &day->date);
}

void day_close(Day *day, bool complete)
{
    for (guint i = 0; i < day->deliveries->len; i++) {
        Delivery *delivery = day->deliveries->pdata[i];
        delivery->n_open--;
        if (!complete)
            delivery->state = DELIVERY_PARTIAL;
    }
    day_free(day);
}

GPtrArray *job_stored(const Job *job, Date date)
{
    return parts_between(publisher_parts(job->publisher), date, date);
}

GPtrArray *job_stored_of_feed(const Job *job, const Feed *feed, Date date)
{
    g_autoptr(GPtrArray) stored = job_stored(job, date);
    return parts_delivered_by(stored, feed->name, date);
}
