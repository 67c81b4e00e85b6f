/* Linked into the program under ThreadSanitizer, which cannot see into GLib: its locks are futexes, and its
 * counts of references are its own. Each of these says what the real function orders, and calls it. */
#include <dlfcn.h>
#include <glib.h>
#include <signal.h>

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the sanitizer's names. */
void __tsan_acquire(void *address);
void __tsan_release(void *address);
const char *__tsan_default_options(void);
const char *__tsan_default_suppressions(void);

/* What a library does within itself is not judged. */
const char *__tsan_default_options(void)
{
    return "ignore_interceptors_accesses=1 detect_deadlocks=0 report_thread_leaks=0";
}

/* Before it counts atomically, Jansson reads the count plainly, only to tell a constant, whose count never
 * changes. */
const char *__tsan_default_suppressions(void)
{
    return "race_top:json_incref\nrace_top:json_decref\n";
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex)
{
    gboolean is_locked = REAL(g_mutex_trylock)(mutex);
    if (is_locked)
        __tsan_acquire(mutex);
    return is_locked;
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean is_signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return is_signalled;
}

gboolean(g_once_init_enter)(volatile void *location)
{
    gboolean is_first = REAL(g_once_init_enter)(location);
    __tsan_acquire((void *)location);
    return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    REAL(g_once_init_leave)(location, result);
}

/* An item is ordered after whoever queued it. */
void g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    __tsan_release(queue);
    REAL(g_async_queue_push)(queue, data);
}

void g_async_queue_push_front(GAsyncQueue *queue, gpointer item)
{
    __tsan_release(queue);
    REAL(g_async_queue_push_front)(queue, item);
}

static gpointer taken_from(GAsyncQueue *queue, gpointer item)
{
    __tsan_acquire(queue);
    return item;
}

gpointer g_async_queue_pop(GAsyncQueue *queue)
{
    return taken_from(queue, REAL(g_async_queue_pop)(queue));
}

gpointer g_async_queue_try_pop(GAsyncQueue *queue)
{
    return taken_from(queue, REAL(g_async_queue_try_pop)(queue));
}

gpointer g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    return taken_from(queue, REAL(g_async_queue_timeout_pop)(queue, timeout));
}

void(g_bit_lock)(volatile gint *address, gint lock_bit)
{
    REAL(g_bit_lock)(address, lock_bit);
    __tsan_acquire((void *)address);
}

void(g_bit_unlock)(volatile gint *address, gint lock_bit)
{
    __tsan_release((void *)address);
    REAL(g_bit_unlock)(address, lock_bit);
}

typedef struct {
    GFunc run;
    gpointer data;
    char pushed, ended; /* only their addresses count */
} Pool;

static void run_in_pool(gpointer item, gpointer data)
{
    Pool *pool = data;
    __tsan_acquire(&pool->pushed);
    pool->run(item, pool->data);
    __tsan_release(&pool->ended);
}

GThreadPool *g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                               GError **error)
{
    Pool *pool = g_memdup2(&(Pool){.run = func, .data = user_data}, sizeof *pool);
    return REAL(g_thread_pool_new)(run_in_pool, pool, max_threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error)
{
    __tsan_release(&((Pool *)pool->user_data)->pushed);
    return REAL(g_thread_pool_push)(pool, data, error);
}

void g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait_)
{
    g_autofree Pool *own = pool->user_data;
    REAL(g_thread_pool_free)(pool, immediate, wait_);
    __tsan_acquire(&own->ended);
}

/* The sanitizer's own does not bear being cancelled. */
int sigwait(const sigset_t *restrict set, int *restrict sig)
{
    return ((__typeof__(sigwait) *)dlsym(dlopen("libc.so.6", RTLD_NOW), "sigwait"))(set, sig);
}

static _Thread_local GDestroyNotify clear_box;

/* Only the last to let go of a box is ordered after the others. */
static void clear_after_others(gpointer box)
{
    __tsan_acquire(box);
    clear_box(box);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    __tsan_release(mem_block);
    clear_box = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, clear_after_others);
}
