#include "history/history_cache.h"
#include "history/history_folder.h"

#define THREADS 6
#define GLANCE_MICROS 5000

struct HistoryLease {
    GPtrArray *paths;
    CacheClaim *claim; /* NULL for a folder */
};

/* The work on those files that have no receipt. Only the caller's thread asks the budget, which may make it
 * wait: the others hold turns that other queries need. */
typedef struct {
    HistoryStore *store;
    HistoryLease *lease;
    GAsyncQueue *ended; /* of LeaseErrand */
    atomic_bool abandon;
} LeaseWork;

typedef struct {
    const HistoryFile *file;
    const char *path;
    GError *error;
} LeaseErrand;

static bool copy_to_cache(LeaseWork *work, const HistoryFile *file, const char *path, GError **error)
{
    while (!cache_claim_take_turn(work->lease->claim, file->key)) {
        if (work->abandon)
            return false;
        g_usleep(GLANCE_MICROS);
    }
    const char *local = work->store->local;
    bool is_there = receipt_is_valid(local, file, path) || receipt_earn(local, file, path, NULL) ||
                    (history_store_fetch(work->store, file, path, false, &work->abandon, error) &&
                     receipt_earn(local, file, path, error));
    cache_claim_end_turn(work->lease->claim, file->key);
    return is_there;
}

static void run_errand(void *item, void *data)
{
    LeaseErrand *errand = item;
    LeaseWork *work = data;
    if (!work->abandon && work->lease->claim)
        copy_to_cache(work, errand->file, errand->path, &errand->error);
    else if (!work->abandon)
        receipt_earn(work->store->local, errand->file, errand->path, &errand->error);
    g_async_queue_push(work->ended, errand);
}

/* Gives the first failure. The errands that follow it are abandoned. */
static bool await_errands(LeaseWork *work, guint count, Budget *budget, GError **error)
{
    while (count > 0) {
        LeaseErrand *errand = g_async_queue_timeout_pop(work->ended, GLANCE_MICROS);
        if (errand && errand->error) {
            g_propagate_error(error, g_steal_pointer(&errand->error));
            return false;
        }
        if (!budget_check(budget, error))
            return false;
        count -= errand != NULL;
    }
    return true;
}

static bool run_errands(HistoryStore *store, HistoryLease *lease, GArray *errands, Budget *budget,
                        GError **error)
{
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    LeaseWork work = {store, lease, ended, false};
    GThreadPool *threads = g_thread_pool_new(run_errand, &work, (int)MIN(THREADS, errands->len), true, error);
    if (!threads)
        return false;
    for (guint i = 0; i < errands->len; i++)
        g_thread_pool_push(threads, &g_array_index(errands, LeaseErrand, i), NULL);
    bool are_done = await_errands(&work, errands->len, budget, error);
    work.abandon = true;
    g_thread_pool_free(threads, false, true);
    for (guint i = 0; i < errands->len; i++)
        g_clear_error(&g_array_index(errands, LeaseErrand, i).error);
    return are_done;
}

static bool gather(HistoryStore *store, HistoryLease *lease, const GPtrArray *files, Budget *budget,
                   GError **error)
{
    g_autoptr(GArray) errands = g_array_new(false, false, sizeof(LeaseErrand));
    for (guint i = 0; i < files->len; i++) {
        const HistoryFile *file = files->pdata[i];
        char *path = lease->claim ? history_cache_path(store->local, file->key)
                                  : history_store_address(store, file->key);
        g_ptr_array_add(lease->paths, path);
        if (!receipt_is_valid(store->local, file, path))
            g_array_append_vals(errands, (&(LeaseErrand){file, path, NULL}), 1);
    }
    return !errands->len || run_errands(store, lease, errands, budget, error);
}

HistoryLease *history_store_lease(HistoryStore *store, const GPtrArray *files, Budget *budget, GError **error)
{
    g_autoptr(HistoryLease) lease = g_new0(HistoryLease, 1);
    lease->paths = g_ptr_array_new_with_free_func(g_free);
    if (!files->len)
        return g_steal_pointer(&lease);
    if (store->bucket)
        lease->claim = cache_claim_new(store->local, store->cache_bytes, files, error);
    bool is_ready = store->bucket ? lease->claim != NULL : history_folder_check(store, error);
    return is_ready && gather(store, lease, files, budget, error) ? g_steal_pointer(&lease) : NULL;
}

const char *history_lease_path(const HistoryLease *lease, size_t index)
{
    return lease->paths->pdata[index];
}

void history_lease_free(HistoryLease *lease)
{
    g_clear_pointer(&lease->claim, cache_claim_free);
    g_ptr_array_unref(lease->paths);
    g_free(lease);
}
