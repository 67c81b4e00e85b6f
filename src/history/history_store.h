/* Where one cube's archived files are: a folder or a bucket. A key is a path below the cube's own place
 * there, such as 2024/2024-03-05-….parquet. Any number of threads may use a store.
 *
 * A bucket that cannot be reached gives DAYBOOK_ERROR_UNREACHABLE, after a few retries. A file that is
 * missing, or is not what was put there, gives DAYBOOK_ERROR_DAMAGED. */
#pragma once

#include "base/budget.h"
#include "model/model.h"

typedef struct HistoryStore HistoryStore;

typedef struct {
    char *key;
    int64_t bytes;
    uint64_t checksum;
} HistoryFile;

/* Before the key of a file whose date was corrected. */
#define HISTORY_REPLACED "replaced/"

/* Touches neither the disk nor the network. Fails with DAYBOOK_ERROR_MODEL if the cube has no `keep:`. */
HistoryStore *history_store_open(const Model *model, const CubeModel *cube, GError **error);
void history_store_close(HistoryStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryStore, history_store_close)

/* Says that files were put there earlier. A folder that has gone is then an error, and is not made anew. */
void history_store_expect_files(HistoryStore *store);

/* The key's absolute path or s3:// address, for the caller to free. An empty key gives the cube's place. */
char *history_store_address(const HistoryStore *store, const char *key);
/* How many requests have been repeated so far. */
unsigned history_store_retries(const HistoryStore *store);

/* Whole and durably, or not at all. It replaces any file of that key. */
bool history_store_put(HistoryStore *store, const char *path, const char *key, GError **error);
/* Reads the file from the store itself, never from a cache, and checks it. `path` then appears whole and
 * synced.
 */
bool history_store_get(HistoryStore *store, const HistoryFile *file, const char *path, GError **error);
/* Reads it likewise, and keeps nothing. */
bool history_store_check(HistoryStore *store, const HistoryFile *file, GError **error);
/* Both also succeed if they have been done before, and remove what a killed put of the key left behind. */
bool history_store_move(HistoryStore *store, const char *key, const char *new_key, GError **error);
bool history_store_delete(HistoryStore *store, const char *key, GError **error);

/* Checked files that can be read by path while this is held: a folder's own, or a bucket's in the cache. */
typedef struct HistoryLease HistoryLease;

/* `files` holds const HistoryFile *. Fails with DAYBOOK_ERROR_LIMIT if they are more than the cache holds.
 * The budget may be NULL. */
HistoryLease *history_store_lease(HistoryStore *store, const GPtrArray *files, Budget *budget,
                                  GError **error);
const char *history_lease_path(const HistoryLease *lease, size_t index);
void history_lease_free(HistoryLease *lease);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryLease, history_lease_free)

/* From now on, no store that is opened for this home can be changed. */
bool history_forbid_changes(const char *home, GError **error);
