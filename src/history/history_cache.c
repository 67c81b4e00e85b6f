/* The cache's folder holds, for the digest of a key:
 *
 *   DIGEST.parquet  the copy, which appears whole
 *   DIGEST.room     a hole of the copy's size, while that is awaited
 *   DIGEST.doomed   if the key has left the store while it was claimed
 *
 * All else is in locks on bytes of one file, which end with their process. A claim shares the digest's first
 * byte, and nothing is removed without having that byte alone. Whoever fetches has its second. Byte 0 is for
 * whoever counts and makes room. */
#include "history/history_cache.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY ".parquet"
#define ROOM ".room"
#define DOOMED ".doomed"
#define STALE_DRAFT_SECONDS 3600
#define COUNTING_BYTE 0
#define DIGITS_IN_BYTE 15

struct CacheClaim {
    char *local;
    int locks;
    GArray *digests; /* of KeyDigest */
};

typedef struct {
    KeyDigest digest;
    int64_t bytes, last_use;
} CacheEntry;

static char *entry_path(const char *local, KeyDigest digest, const char *ending)
{
    return g_strconcat(local, "/files/", digest.text, ending, NULL);
}

char *history_cache_path(const char *local, const char *key)
{
    return entry_path(local, key_digest(key), COPY);
}

/* -1 if it is not there. */
static int64_t size_of(const char *local, KeyDigest digest, const char *ending)
{
    g_autofree char *path = entry_path(local, digest, ending);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

static bool make_hole(const char *local, KeyDigest digest, const char *ending, int64_t bytes, GError **error)
{
    g_autofree char *path = entry_path(local, digest, ending);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_from_errno(error, "create", path);
    bool is_made = ftruncate(fd, bytes) == 0 || error_from_errno(error, "write", path);
    close(fd);
    return is_made;
}

static bool remove_entry(const char *local, KeyDigest digest, const char *ending, GError **error)
{
    g_autofree char *path = entry_path(local, digest, ending);
    return file_remove_tree(path, error);
}

/* Each call gives locks of their own, which exclude this process's others too. */
static int open_locks(const char *local, GError **error)
{
    g_autofree char *path = g_build_filename(local, "locks", NULL);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        error_from_errno(error, "open", path);
    return fd;
}

static off_t first_byte(KeyDigest digest)
{
    digest.text[DIGITS_IN_BYTE] = '\0';
    return 2 + 2 * g_ascii_strtoll(digest.text, NULL, 16);
}

static bool lock_byte(int locks, int command, short type, off_t byte)
{
    struct flock range = {.l_type = type, .l_start = byte, .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(locks, command, &range)) == 0;
}

/* False if it is claimed, or cannot be removed. */
static bool evict(const char *local, int locks, KeyDigest digest, GError **error)
{
    if (!lock_byte(locks, F_OFD_SETLK, F_WRLCK, first_byte(digest)))
        return false;
    receipt_discard(local, digest);
    bool is_gone = remove_entry(local, digest, COPY, error) && remove_entry(local, digest, ROOM, error) &&
                   remove_entry(local, digest, DOOMED, error);
    lock_byte(locks, F_OFD_SETLK, F_UNLCK, first_byte(digest));
    return is_gone;
}

/* A hole that nobody claims is a killed process's. */
static bool is_unwanted(const char *local, KeyDigest digest)
{
    return size_of(local, digest, DOOMED) >= 0 || size_of(local, digest, COPY) < 0;
}

/* A draft has a name for an instant, or while it is written if the file system knows no nameless files. */
static void sweep_draft(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    if (stat(path, &status) == 0 && instant_now() - status.st_mtime > STALE_DRAFT_SECONDS)
        unlink(path);
}

static int compare_use(const void *a, const void *b)
{
    int64_t first = ((const CacheEntry *)a)->last_use, second = ((const CacheEntry *)b)->last_use;
    return (first > second) - (first < second);
}

/* Sweeps as it goes. The least recently used comes first. */
static GArray *list_entries(const char *local, int locks)
{
    GArray *entries = g_array_new(false, false, sizeof(CacheEntry));
    g_autofree char *folder = g_build_filename(local, "files", NULL);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        if (*name == '.') {
            sweep_draft(folder, name);
            continue;
        }
        KeyDigest digest;
        g_strlcpy(digest.text, name, sizeof digest.text);
        if (!g_hash_table_add(seen, g_strdup(digest.text)) ||
            (is_unwanted(local, digest) && evict(local, locks, digest, NULL)))
            continue;
        /* In this order, since the copy comes before its hole goes. */
        int64_t room = size_of(local, digest, ROOM), copy = size_of(local, digest, COPY);
        CacheEntry entry = {digest, MAX(0, MAX(room, copy)), receipt_last_use(local, digest)};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_use);
    return entries;
}

static bool shrink(const char *local, int locks, int64_t capacity, GError **error)
{
    g_autoptr(GArray) entries = list_entries(local, locks);
    int64_t bytes = 0;
    for (guint i = 0; i < entries->len; i++)
        bytes += g_array_index(entries, CacheEntry, i).bytes;
    for (guint i = 0; i < entries->len && bytes > capacity; i++) {
        const CacheEntry *entry = &g_array_index(entries, CacheEntry, i);
        bytes -= evict(local, locks, entry->digest, NULL) ? entry->bytes : 0;
    }
    if (bytes <= capacity)
        return true;
    error_set(error, DAYBOOK_ERROR_BUSY, "other queries are using the room in the history store's cache");
    return error_hint(error, "try again when they have ended, or raise `cache` under `history`");
}

static bool is_absent(const CacheClaim *claim, const GPtrArray *files, guint index)
{
    return size_of(claim->local, g_array_index(claim->digests, KeyDigest, index), COPY) !=
           ((const HistoryFile *)files->pdata[index])->bytes;
}

static bool reserve(const CacheClaim *claim, const GPtrArray *files, GError **error)
{
    for (guint i = 0; i < files->len; i++)
        if (is_absent(claim, files, i) &&
            !make_hole(claim->local, g_array_index(claim->digests, KeyDigest, i), ROOM,
                       ((const HistoryFile *)files->pdata[i])->bytes, error))
            return false;
    return true;
}

static bool make_room(const CacheClaim *claim, int64_t capacity, const GPtrArray *files, GError **error)
{
    guint present = 0;
    while (present < files->len && !is_absent(claim, files, present))
        present++;
    if (present == files->len)
        return true;
    int locks = open_locks(claim->local, error);
    if (locks < 0)
        return false;
    bool has_room = (lock_byte(locks, F_OFD_SETLKW, F_WRLCK, COUNTING_BYTE) ||
                     error_from_errno(error, "lock", claim->local)) &&
                    reserve(claim, files, error) && shrink(claim->local, locks, capacity, error);
    close(locks);
    return has_room;
}

static bool check_fits(const GPtrArray *files, int64_t capacity, GError **error)
{
    int64_t bytes = 0;
    for (guint i = 0; i < files->len; i++)
        bytes += ((const HistoryFile *)files->pdata[i])->bytes;
    if (bytes <= capacity)
        return true;
    g_autofree char *needed = g_format_size((guint64)bytes), *most = g_format_size((guint64)capacity);
    error_set(error, DAYBOOK_ERROR_LIMIT, "this reads %s from the history store, and its cache holds %s",
              needed, most);
    return error_hint(error,
                      "ask for fewer dates, raise `cache` under `history`, or send the query to Trino");
}

static bool hold(CacheClaim *claim, const GPtrArray *files, GError **error)
{
    for (guint i = 0; i < files->len; i++) {
        KeyDigest digest = key_digest(((const HistoryFile *)files->pdata[i])->key);
        g_array_append_val(claim->digests, digest);
        if (!lock_byte(claim->locks, F_OFD_SETLKW, F_RDLCK, first_byte(digest)))
            return error_from_errno(error, "lock", claim->local);
    }
    return true;
}

CacheClaim *cache_claim_new(const char *local, int64_t capacity, const GPtrArray *files, GError **error)
{
    g_autofree char *folder = g_build_filename(local, "files", NULL);
    int locks =
        check_fits(files, capacity, error) && file_make_folder(folder, error) ? open_locks(local, error) : -1;
    if (locks < 0)
        return NULL;
    CacheClaim *claim = g_new(CacheClaim, 1);
    *claim = (CacheClaim){g_strdup(local), locks, g_array_new(false, false, sizeof(KeyDigest))};
    if (!hold(claim, files, error) || !make_room(claim, capacity, files, error))
        g_clear_pointer(&claim, cache_claim_free);
    return claim;
}

void cache_claim_free(CacheClaim *claim)
{
    fcntl(claim->locks, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    for (guint i = 0; i < claim->digests->len; i++)
        if (is_unwanted(claim->local, g_array_index(claim->digests, KeyDigest, i)))
            evict(claim->local, claim->locks, g_array_index(claim->digests, KeyDigest, i), NULL);
    close(claim->locks);
    g_array_unref(claim->digests);
    g_free(claim->local);
    g_free(claim);
}

bool cache_claim_take_turn(CacheClaim *claim, const char *key)
{
    return lock_byte(claim->locks, F_OFD_SETLK, F_WRLCK, first_byte(key_digest(key)) + 1);
}

void cache_claim_end_turn(CacheClaim *claim, const char *key)
{
    KeyDigest digest = key_digest(key);
    if (size_of(claim->local, digest, COPY) >= 0)
        remove_entry(claim->local, digest, ROOM, NULL);
    lock_byte(claim->locks, F_OFD_SETLK, F_UNLCK, first_byte(digest) + 1);
}

bool history_cache_forget(const char *local, const char *key, GError **error)
{
    KeyDigest digest = key_digest(key);
    receipt_discard(local, digest);
    if (size_of(local, digest, ROOM) < 0 && size_of(local, digest, COPY) < 0)
        return true;
    /* The mark comes first, so that a claim which ends meanwhile sees it. */
    int locks = make_hole(local, digest, DOOMED, 0, error) ? open_locks(local, error) : -1;
    if (locks < 0)
        return false;
    GError *failure = NULL;
    evict(local, locks, digest, &failure);
    close(locks);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}
