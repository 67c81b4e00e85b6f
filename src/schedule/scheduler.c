/* Alerts have a thread of their own, so that a slow webhook delays no job. They are sent by the server
 * itself, which still has a model when daybook.yaml is broken. */
#include "schedule/scheduler.h"

#include "mart/lock.h"
#include "schedule/monitor.h"
#include "schedule/outbox.h"
#include "schedule/refresh_task.h"
#include "schedule/replica_task.h"

#define TICK_MICROS 200000
/* After a failure of the scheduler itself, such as a full disk. */
#define REST_MICROS 30000000

typedef struct {
    Scheduler *scheduler;
    bool (*step)(Scheduler *scheduler, Tick *tick, GError **error);
    GThread *thread;
    Catalog *catalog;
} Lane;

struct Scheduler {
    SchedulerHost host;
    Lane jobs, alerts;
    RefreshTask *refreshes;
    ReplicaTask *replicas;
    Lock *lead;
    bool has_declined; /* to lead in a backup, and said so */
    GMutex mutex;
    GCond stopped;
    atomic_bool is_stopping;
};

static bool has_nightly_work(const Model *model)
{
    g_auto(GStrv) replicas = monitor_names(model);
    bool has_times = false;
    for (guint i = 0; i < model->cubes->len; i++)
        has_times |= ((const CubeModel *)model->cubes->pdata[i])->schedule.times->len > 0;
    return has_times || *replicas || alerts_are_set(&model->alerts);
}

/* A backup's replicas would take the original's changes from the source, and its archive would purge their
 * common bucket. */
static bool step_jobs(Scheduler *scheduler, Tick *tick, GError **error)
{
    if (tick->model->is_backup) {
        if (!scheduler->has_declined)
            tick->host->log_note(
                "this is a backup, so the server runs no schedule or replica, and sends no alert");
        scheduler->has_declined = true;
    } else if (!scheduler->lead && has_nightly_work(tick->model)) {
        scheduler->lead = lock_schedule(tick->model->home);
        if (scheduler->lead)
            tick->host->log_note("this server runs the schedule");
    }
    tick->leads = scheduler->lead != NULL;
    return replica_task_tick(scheduler->replicas, tick, error) &&
           refresh_task_tick(scheduler->refreshes, tick, error);
}

static bool step_alerts(Scheduler *scheduler, Tick *tick, GError **error)
{
    g_auto(Outbox) outbox = {0};
    if (!alerts_are_set(&tick->model->alerts) || tick->model->is_backup)
        return true;
    if (!outbox_read(tick->catalog, tick->model, NULL, tick->now, &outbox, error))
        return false;
    if (outbox.next_try > tick->now)
        return true;
    g_autoptr(GError) failure = NULL;
    if (outbox_send(tick->catalog, tick->model, &scheduler->is_stopping, &failure)) {
        tick->host->log_note("an alert was sent");
        return true;
    }
    /* A try that the catalog could not record would be made again at once. */
    outbox_clear(&outbox);
    tick->host->log_error("an alert will be sent again", failure);
    return outbox_read(tick->catalog, tick->model, NULL, instant_now(), &outbox, error) &&
           (outbox.fault || error_set(error, DAYBOOK_ERROR_FAILED, "cannot record the alert's failure"));
}

static bool take_step(Lane *lane, GError **error)
{
    const SchedulerHost *host = &lane->scheduler->host;
    void *hold = NULL;
    const Model *model = host->take_model(host->data, &hold);
    if (!model)
        return true;
    if (!lane->catalog)
        lane->catalog = catalog_open(model->home, error);
    bool done = lane->catalog &&
                lane->step(lane->scheduler, &(Tick){host, model, lane->catalog, instant_now(), false}, error);
    host->release(hold);
    return done;
}

static void rest(Scheduler *scheduler, int64_t micros)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scheduler->mutex);
    if (!scheduler->is_stopping)
        g_cond_wait_until(&scheduler->stopped, &scheduler->mutex, g_get_monotonic_time() + micros);
}

static void *run_lane(void *data)
{
    Lane *lane = data;
    Scheduler *scheduler = lane->scheduler;
    while (!scheduler->is_stopping) {
        g_autoptr(GError) error = NULL;
        if (!take_step(lane, &error))
            scheduler->host.log_error("the schedule will try again", error);
        rest(scheduler, error ? REST_MICROS : TICK_MICROS);
    }
    if (lane == &scheduler->jobs) {
        refresh_task_free(scheduler->refreshes);
        replica_task_free(scheduler->replicas);
    }
    g_clear_pointer(&lane->catalog, catalog_close);
    return NULL;
}

Scheduler *scheduler_start(SchedulerHost host)
{
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler =
        (Scheduler){host, .jobs = {scheduler, .step = step_jobs}, .alerts = {scheduler, .step = step_alerts},
                    .refreshes = refresh_task_new(), .replicas = replica_task_new()};
    g_mutex_init(&scheduler->mutex);
    g_cond_init(&scheduler->stopped);
    scheduler->jobs.thread = g_thread_new("schedule", run_lane, &scheduler->jobs);
    scheduler->alerts.thread = g_thread_new("alerts", run_lane, &scheduler->alerts);
    return scheduler;
}

void scheduler_halt(Scheduler *scheduler)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scheduler->mutex);
    scheduler->is_stopping = true;
    g_cond_broadcast(&scheduler->stopped);
}

void scheduler_free(Scheduler *scheduler)
{
    scheduler_halt(scheduler);
    g_thread_join(scheduler->jobs.thread);
    g_thread_join(scheduler->alerts.thread);
    g_clear_pointer(&scheduler->lead, lock_release);
    g_cond_clear(&scheduler->stopped);
    g_mutex_clear(&scheduler->mutex);
    g_free(scheduler);
}

void scheduler_request(Scheduler *scheduler, const char *cube, JobKind job, const char *const *options)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scheduler->mutex);
    if (!scheduler->is_stopping)
        refresh_task_request(scheduler->refreshes, cube, job, options);
}
