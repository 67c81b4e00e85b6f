#include "base/workers.h"

#include <stdatomic.h>

/* A helper that has stepped aside keeps its thread, so the pool has more threads than there are cores. */
#define THREADS_PER_CORE 16

struct Workers {
    GThreadPool *pool;
    size_t count;
};

/* It is counted, because a helper may only arrive after the call has returned. */
typedef struct {
    Task *task;
    void *data;
    size_t n;
    atomic_size_t next, ended, joined;
    GMutex lock;
    GCond all_ended;
} Job;

static void job_clear(void *data)
{
    Job *job = data;
    g_mutex_clear(&job->lock);
    g_cond_clear(&job->all_ended);
}

static void work(Job *job)
{
    size_t worker = job->joined++;
    size_t ran = 0;
    for (size_t task; (task = job->next++) < job->n; ran++)
        job->task(job->data, task, worker);
    if (ran && atomic_fetch_add(&job->ended, ran) + ran == job->n) {
        g_mutex_lock(&job->lock);
        g_cond_signal(&job->all_ended);
        g_mutex_unlock(&job->lock);
    }
}

static void help(void *job, G_GNUC_UNUSED void *unused)
{
    work(job);
    g_atomic_rc_box_release_full(job, job_clear);
}

Workers *workers_new(void)
{
    Workers *workers = g_new(Workers, 1);
    workers->count = g_get_num_processors();
    workers->pool = g_thread_pool_new(help, NULL, (int)workers->count * THREADS_PER_CORE, FALSE, NULL);
    return workers;
}

void workers_free(Workers *workers)
{
    g_thread_pool_free(workers->pool, FALSE, TRUE);
    g_free(workers);
}

size_t workers_count(const Workers *workers)
{
    return workers->count;
}

/* The last tasks usually end sooner than a sleeping thread could be woken. */
static void wait_for(Job *job)
{
    gint64 patience = g_get_monotonic_time() + 100;
    while (job->ended < job->n && g_get_monotonic_time() < patience)
        continue;
    g_mutex_lock(&job->lock);
    while (job->ended < job->n)
        g_cond_wait(&job->all_ended, &job->lock);
    g_mutex_unlock(&job->lock);
}

void workers_run(Workers *workers, size_t n, Task *task, void *data)
{
    Job *job = g_atomic_rc_box_new0(Job);
    job->task = task;
    job->data = data;
    job->n = n;
    g_mutex_init(&job->lock);
    g_cond_init(&job->all_ended);
    for (size_t i = 1; i < MIN(n, workers->count); i++)
        g_thread_pool_push(workers->pool, g_atomic_rc_box_acquire(job), NULL);
    work(job);
    wait_for(job);
    g_atomic_rc_box_release_full(job, job_clear);
}
