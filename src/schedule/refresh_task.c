#include "schedule/refresh_task.h"

#include "mart/lock.h"
#include "model/names.h"
#include "model/timetable.h"
#include "schedule/alerts.h"
#include "schedule/archive_duty.h"
#include "schedule/child.h"
#include "schedule/due.h"
#include "schedule/outlook.h"

#include <signal.h>
#include <sys/wait.h>

#define LONGEST_UNREVIEWED 60
/* A run that catches up gets this long before its dates are called overdue. */
#define CATCH_UP_SECONDS 3600

/* One cube's running child. */
typedef struct {
    Child *child;
    JobKind job;
    bool is_requested;
    Turn turn; /* unless it was requested */
    int64_t started;
    int64_t ended; /* by the monotonic clock, or 0 */
    Run before;
} Errand;

typedef struct {
    char *cube;
    JobKind job;
    char **options;
} JobRequest;

struct RefreshTask {
    GHashTable *errands; /* by cube */
    GHashTable *reviews; /* by cube: when its overdue dates are next looked for, by the monotonic clock */
    GMutex mutex;        /* guards the requests */
    GPtrArray *requests; /* of JobRequest, the oldest first */
};

static void errand_free(Errand *errand)
{
    g_clear_pointer(&errand->child, child_free);
    run_clear(&errand->before);
    g_free(errand);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Errand, errand_free)

static void job_request_free(JobRequest *request)
{
    g_free(request->cube);
    g_strfreev(request->options);
    g_free(request);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobRequest, job_request_free)

static GHashTable *table_by_name(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

RefreshTask *refresh_task_new(void)
{
    RefreshTask *task = g_new(RefreshTask, 1);
    *task = (RefreshTask){table_by_name((GDestroyNotify)errand_free), table_by_name(g_free),
                          .requests = g_ptr_array_new_with_free_func((GDestroyNotify)job_request_free)};
    g_mutex_init(&task->mutex);
    return task;
}

void refresh_task_free(RefreshTask *task)
{
    g_hash_table_unref(task->errands);
    g_hash_table_unref(task->reviews);
    g_ptr_array_unref(task->requests);
    g_mutex_clear(&task->mutex);
    g_free(task);
}

void refresh_task_request(RefreshTask *task, const char *cube, JobKind job, const char *const *options)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&task->mutex);
    for (guint i = 0; i < task->requests->len; i++) {
        const JobRequest *other = task->requests->pdata[i];
        if (g_str_equal(other->cube, cube) && other->job == job &&
            g_strv_equal((const char *const *)other->options, options))
            return;
    }
    JobRequest request = {g_strdup(cube), job, g_strdupv((char **)options)};
    g_ptr_array_add(task->requests, g_memdup2(&request, sizeof request));
}

static JobRequest *take_request(RefreshTask *task, const char *cube)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&task->mutex);
    for (guint i = 0; i < task->requests->len; i++)
        if (g_str_equal(((const JobRequest *)task->requests->pdata[i])->cube, cube))
            return g_ptr_array_steal_index(task->requests, i);
    return NULL;
}

static bool is_poll(const Errand *errand)
{
    return !errand->is_requested && errand->turn.kind == TURN_POLL;
}

static void log_errand(const Tick *tick, const char *cube, const Errand *errand, const char *state,
                       const char *detail)
{
    g_autofree char *note = g_strdup_printf("%s of %s (%s) %s%s%s", job_kind_name(errand->job), cube,
                                            errand->is_requested ? "requested" : turn_name(errand->turn.kind),
                                            state, detail ? ": " : "", detail ? detail : "");
    tick->host->log_note(note);
}

static bool start(RefreshTask *task, const Tick *tick, const CubeModel *cube, Errand plan,
                  const char *const *options, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, job_kind_name(plan.job), plan.job == JOB_REFRESH ? "--no-alert" : NULL,
                            NULL);
    g_strv_builder_addv(builder, (const char **)options);
    g_strv_builder_add_many(builder, "--", cube->name, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    g_autoptr(Errand) errand = g_memdup2(&plan, sizeof plan);
    errand->started = tick->now;
    if (!run_load_last(tick->catalog, cube->name, plan.job, &errand->before, error))
        return false;
    errand->child = child_start_daybook(tick->model->folder, (const char *const *)arguments, error);
    if (!errand->child)
        return false;
    if (!is_poll(errand))
        log_errand(tick, cube->name, errand, "started", NULL);
    g_hash_table_insert(task->errands, g_strdup(cube->name), g_steal_pointer(&errand));
    return true;
}

static bool start_poll(RefreshTask *task, const Tick *tick, const CubeModel *cube, Duty duty, Turn turn,
                       GError **error)
{
    g_autoptr(GArray) dates = dates_awaited(tick->catalog, tick->model, cube, tick->now, error);
    if (!dates)
        return false;
    if (dates->len == 0) {
        duty.follow_up = TURN_SCHEDULED;
        return duty_store(tick->catalog, TASK_REFRESH, cube->name, &duty, error);
    }
    DateText from = date_text(g_array_index(dates, Date, 0));
    DateText to = date_text(g_array_index(dates, Date, dates->len - 1));
    return start(task, tick, cube, (Errand){.turn = turn},
                 (const char *[]){"--missing", "--from", from.text, "--to", to.text, NULL}, error);
}

static bool start_if_due(RefreshTask *task, const Tick *tick, const CubeModel *cube, GError **error)
{
    g_autoptr(JobRequest) request = take_request(task, cube->name);
    if (request)
        return start(task, tick, cube, (Errand){.job = request->job, .is_requested = true},
                     (const char *const *)request->options, error);
    Duty duty;
    if (!tick->leads || cube->schedule.times->len == 0)
        return true;
    bool is_archive_due;
    if (!duty_load(tick->catalog, TASK_REFRESH, cube->name, &duty, error) ||
        !archive_duty_is_due(tick->catalog, cube, &duty, &is_archive_due, error))
        return false;
    Turn turn = duty_next(&duty, &cube->schedule, tick->now);
    if ((turn.time > tick->now && !is_archive_due) || lock_writer_is_held(tick->model->home, cube->name))
        return true;
    if (is_archive_due)
        return start(task, tick, cube, (Errand){.job = JOB_ARCHIVE}, (const char *[]){NULL}, error);
    return turn.kind == TURN_POLL
               ? start_poll(task, tick, cube, duty, turn, error)
               : start(task, tick, cube, (Errand){.turn = turn}, (const char *[]){NULL}, error);
}

/* For a child that crashed, was killed, or could not read the model. */
static bool record_silent_end(const Tick *tick, const char *cube, const Errand *errand, GError **error)
{
    int status = child_status(errand->child);
    g_autofree char *said = WIFEXITED(status) ? child_last_error(errand->child) : NULL;
    g_autofree char *end = child_describe_end(errand->child);
    g_autofree char *detail =
        said ? g_strdup(said) : g_strdup_printf("the %s %s", job_kind_name(errand->job), end);
    bool is_cancelled =
        g_strcmp0(said, "cancelled") == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    return run_record_cut_short(tick->catalog, cube, errand->job, errand->started,
                                is_cancelled ? RUN_CANCELLED : RUN_FAILED, detail, error);
}

/* Leaves `run` without a number if another job came in between, so that the turn is taken again. */
static bool learn_outcome(const Tick *tick, const char *cube, const Errand *errand, Run *run, GError **error)
{
    if (!run_load_last(tick->catalog, cube, errand->job, run, error))
        return false;
    bool is_new = run->number != errand->before.number;
    if (is_new && run->pid == child_pid(errand->child))
        return true;
    run_clear(run);
    run->number = 0;
    return is_new || lock_writer_is_held(tick->model->home, cube) ||
           (record_silent_end(tick, cube, errand, error) &&
            run_load_last(tick->catalog, cube, errand->job, run, error));
}

static bool plan_follow_up(const Tick *tick, const CubeModel *cube, Turn turn, RunOutcome outcome,
                           GError **error)
{
    Duty duty;
    g_autoptr(GArray) awaited = dates_awaited(tick->catalog, tick->model, cube, tick->now, error);
    if (!awaited || !duty_load(tick->catalog, TASK_REFRESH, cube->name, &duty, error))
        return false;
    duty = duty_after(duty, &cube->schedule, turn, outcome == RUN_FAILED,
                      awaited->len && outcome != RUN_CANCELLED, tick->now);
    unsigned kinds =
        duty.follow_up == TURN_RETRY || outcome == RUN_CANCELLED ? ALERT_ANY & ~ALERT_FAILED : ALERT_ANY;
    return alerts_review(tick->catalog, tick->model, cube, kinds, tick->now, error) &&
           archive_duty_follow(tick->catalog, cube, turn, outcome, error) &&
           duty_store(tick->catalog, TASK_REFRESH, cube->name, &duty, error);
}

/* Sets `is_over` once the errand can be forgotten. */
static bool conclude(const Tick *tick, const char *name, Errand *errand, bool *is_over, GError **error)
{
    if (!child_has_ended(errand->child))
        return true;
    if (!errand->ended)
        errand->ended = g_get_monotonic_time();
    if (child_status(errand->child) != 0 && g_get_monotonic_time() < errand->ended + SETTLE_MICROS &&
        !errand->is_requested)
        return true;
    *is_over = true;
    g_auto(Run) run = {0};
    if (!learn_outcome(tick, name, errand, &run, error))
        return false;
    if (!run.number) {
        log_errand(tick, name, errand, "met another job", NULL);
        return true;
    }
    if (!is_poll(errand) || g_strcmp0(run.detail, errand->before.detail) != 0)
        log_errand(tick, name, errand, run_outcome_name(run.outcome), run.detail);
    const CubeModel *cube = name_find(tick->model->cubes, name);
    if (!cube || errand->is_requested)
        return true;
    return errand->job == JOB_REFRESH
               ? plan_follow_up(tick, cube, errand->turn, run.outcome, error)
               : archive_duty_end(tick->catalog, cube, error) &&
                     alerts_review(tick->catalog, tick->model, cube, ALERT_FAILED, tick->now, error);
}

static bool conclude_all(RefreshTask *task, const Tick *tick, GError **error)
{
    GHashTableIter errands;
    g_hash_table_iter_init(&errands, task->errands);
    for (void *name, *errand; g_hash_table_iter_next(&errands, &name, &errand);) {
        bool is_over = false;
        bool concluded = conclude(tick, name, errand, &is_over, error);
        if (is_over)
            g_hash_table_iter_remove(&errands);
        if (!concluded)
            return false;
    }
    return true;
}

/* A date becomes overdue with time alone: also when nothing runs, or a run hangs. */
static bool review_if_due(RefreshTask *task, const Tick *tick, const CubeModel *cube, GError **error)
{
    const Errand *errand = g_hash_table_lookup(task->errands, cube->name);
    const int64_t *due = g_hash_table_lookup(task->reviews, cube->name);
    int64_t now = g_get_monotonic_time();
    if (!tick->leads || (due && now < *due) ||
        (errand && tick->now - errand->started < MIN(cube->schedule.overdue_after, CATCH_UP_SECONDS)))
        return true;
    int64_t next = now + MIN(cube->schedule.poll, LONGEST_UNREVIEWED) * G_USEC_PER_SEC;
    g_hash_table_insert(task->reviews, g_strdup(cube->name), g_memdup2(&next, sizeof next));
    return alerts_review(tick->catalog, tick->model, cube, ALERT_OVERDUE, tick->now, error);
}

bool refresh_task_tick(RefreshTask *task, const Tick *tick, GError **error)
{
    if (!conclude_all(task, tick, error))
        return false;
    for (guint i = 0; i < tick->model->cubes->len; i++) {
        const CubeModel *cube = tick->model->cubes->pdata[i];
        if ((!g_hash_table_contains(task->errands, cube->name) && !start_if_due(task, tick, cube, error)) ||
            !review_if_due(task, tick, cube, error))
            return false;
    }
    return true;
}
