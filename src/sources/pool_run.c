/* One thread for each connection takes tasks from a queue. Whichever ends a task also finishes those that
 * are due, unless another thread is already doing so. */
#include "sources/pool_private.h"

enum {
    TASKS_AHEAD = 2, /* started but not finished, for each connection */
    MOST_ATTEMPTS = 10,
    TICK_MICROS = 200000,
};

typedef enum {
    TASK_WAITING,
    TASK_RUNNING,
    TASK_DONE,
    TASK_FINISHED,
} TaskState;

typedef struct {
    TaskState state;
    unsigned attempts;
} TaskRecord;

typedef struct {
    Pool *pool;
    const PoolTasks *tasks;
    GMutex mutex; /* of all that follows */
    GCond changed;
    TaskRecord *records;
    size_t oldest, n_started, n_finished; /* tasks before `oldest` are finished, and from `n_started` new */
    size_t n_workers;
    bool is_finishing;
    GError *failure;
} Run;

typedef struct {
    Run *run;
    Seat *seat;
    GThread *thread;
} Worker;

static bool is_over(const Run *run)
{
    return run->failure || run->n_finished == run->tasks->count;
}

static void fail_run(Run *run, GError *failure)
{
    if (run->failure)
        g_error_free(failure);
    else
        run->failure = failure;
}

static bool find_task(const Run *run, TaskState state, size_t *task)
{
    for (*task = run->oldest; *task < run->n_started; ++*task)
        if (run->records[*task].state == state)
            return true;
    return false;
}

static bool take_task(Run *run, size_t *task)
{
    for (; !is_over(run); g_cond_wait(&run->changed, &run->mutex)) {
        bool is_again = find_task(run, TASK_WAITING, task);
        if (!is_again &&
            (*task == run->tasks->count || *task - run->n_finished >= TASKS_AHEAD * run->pool->size))
            continue;
        run->n_started += !is_again;
        run->pool->retries += is_again;
        run->records[*task].state = TASK_RUNNING;
        return true;
    }
    return false;
}

static void finish_due(Run *run)
{
    const PoolTasks *tasks = run->tasks;
    size_t task;
    while (!run->is_finishing && !run->failure && find_task(run, TASK_DONE, &task) &&
           (!tasks->in_order || task == run->oldest)) {
        GError *failure = NULL;
        run->is_finishing = true;
        g_mutex_unlock(&run->mutex);
        bool finished = !tasks->finish || tasks->finish(tasks->data, task, &failure);
        g_mutex_lock(&run->mutex);
        run->is_finishing = false;
        if (!finished)
            fail_run(run, failure);
        run->records[task].state = TASK_FINISHED;
        run->n_finished++;
        while (run->oldest < run->n_started && run->records[run->oldest].state == TASK_FINISHED)
            run->oldest++;
        g_cond_broadcast(&run->changed);
    }
}

/* Returns whether the worker can go on. */
static bool recover(Worker *worker, size_t task, GError *failure)
{
    Run *run = worker->run;
    if (run->failure || failure->code != DAYBOOK_ERROR_UNREACHABLE ||
        ++run->records[task].attempts == MOST_ATTEMPTS) {
        fail_run(run, failure);
        return false;
    }
    run->records[task].state = TASK_WAITING;
    g_cond_broadcast(&run->changed);
    g_mutex_unlock(&run->mutex);
    bool is_back = pool_reconnect(run->pool, worker->seat);
    g_mutex_lock(&run->mutex);
    if (!is_back && run->n_workers == 1 && !is_over(run)) {
        error_hint(&failure, "the snapshot was lost with the last connection, so the read must start again");
        fail_run(run, failure);
    } else {
        g_error_free(failure);
    }
    return is_back;
}

static void *work(void *data)
{
    Worker *worker = data;
    Run *run = worker->run;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->mutex);
    for (size_t task; take_task(run, &task);) {
        GError *failure = NULL;
        g_mutex_unlock(&run->mutex);
        bool is_done = run->tasks->run(run->tasks->data, task, worker->seat->db, &failure);
        g_mutex_lock(&run->mutex);
        if (is_done) {
            run->records[task].state = TASK_DONE;
            finish_due(run);
        } else if (!recover(worker, task, failure)) {
            break;
        }
    }
    run->n_workers--;
    g_cond_broadcast(&run->changed);
    return NULL;
}

/* A cancel that comes just before its query is lost, so it is sent again until all have ended. */
static void oversee(Run *run)
{
    bool is_cancelled = false;
    for (int64_t next = g_get_monotonic_time() + TICK_MICROS; run->n_workers;) {
        if (g_cond_wait_until(&run->changed, &run->mutex, next) && (!run->failure || is_cancelled))
            continue;
        is_cancelled = run->failure != NULL;
        g_mutex_unlock(&run->mutex);
        if (is_cancelled)
            pool_cancel(run->pool);
        else if (run->tasks->tick)
            run->tasks->tick(run->tasks->data);
        g_mutex_lock(&run->mutex);
        next = g_get_monotonic_time() + TICK_MICROS;
    }
}

bool pool_run(Pool *pool, const PoolTasks *tasks, GError **error)
{
    g_autofree TaskRecord *records = g_new0(TaskRecord, tasks->count);
    g_autofree Worker *workers = g_new0(Worker, pool->size);
    Run run = {.pool = pool, .tasks = tasks, .records = records};
    g_mutex_init(&run.mutex);
    g_cond_init(&run.changed);
    g_mutex_lock(&run.mutex);
    for (size_t i = 0; i < pool->size; i++) {
        if (!pool->seats[i].db)
            continue;
        workers[i] = (Worker){&run, &pool->seats[i], NULL};
        workers[i].thread = g_thread_new("connection", work, &workers[i]);
        run.n_workers++;
    }
    oversee(&run);
    g_mutex_unlock(&run.mutex);
    for (size_t i = 0; i < pool->size; i++)
        if (workers[i].thread)
            g_thread_join(workers[i].thread);
    g_mutex_clear(&run.mutex);
    g_cond_clear(&run.changed);
    if (run.failure)
        g_propagate_error(error, run.failure);
    return !run.failure;
}
