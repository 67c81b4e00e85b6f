#include "cube/store/file_map.h"

#include "base/file.h"
#include "cube/store/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

/* A whole number of pages. */
#define CHUNK ((size_t)64 << 10)
/* Maps hold at most one in so many of the descriptors that the process may have. */
#define DESCRIPTOR_SHARE 4

typedef enum {
    CHUNK_UNSEEN,
    CHUNK_FETCHED,
    CHUNK_DROPPED, /* some of it, since it was fetched */
} ChunkState;

struct FileMap {
    int fd; /* or -1, in a copy of the whole file */
    uint8_t *data;
    size_t size;
    GMutex lock; /* guards changes to the rest */
    bool is_copy;
    ChunkState *chunks;
    atomic_uint generation;
    atomic_uint era; /* in which it last looked for dropped pages */
};

static struct {
    GMutex lock; /* guards the rest, and is taken before a map's */
    GCond started;
    pid_t thread;
    GHashTable *leased; /* a set of maps */
    GHashTable *shared; /* and of those that were opened beside a writer */
    unsigned intrusions;
    size_t descriptors; /* that maps hold */
} guard;

static size_t chunks_in(size_t size)
{
    return (size + CHUNK - 1) / CHUNK;
}

/* An empty file has an address too. */
static size_t room_of(const FileMap *map)
{
    return MAX(map->size, 1);
}

static uint8_t *room_for_copy(const FileMap *map)
{
    return mmap(NULL, room_of(map), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
}

static bool copy_chunk(const FileMap *map, size_t chunk, uint8_t *copy)
{
    size_t offset = chunk * CHUNK, size = MIN(CHUNK, map->size - offset);
    return pread(map->fd, copy + offset, size, (off_t)offset) == (ssize_t)size;
}

static bool become_copy(FileMap *map)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&map->lock);
    uint8_t *copy = room_for_copy(map);
    if (copy == MAP_FAILED)
        return false;
    bool is_whole = true;
    for (size_t chunk = 0; is_whole && chunk < chunks_in(map->size); chunk++)
        is_whole = map->chunks[chunk] == CHUNK_UNSEEN || copy_chunk(map, chunk, copy);
    map->is_copy = is_whole && mremap(copy, room_of(map), room_of(map), MREMAP_MAYMOVE | MREMAP_FIXED,
                                      map->data) != MAP_FAILED;
    if (!map->is_copy)
        munmap(copy, room_of(map));
    map->generation++;
    return map->is_copy;
}

/* If there can be no copy, the writer waits until the map is closed. */
static gboolean give_way_if_asked(void *key, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data)
{
    FileMap *map = key;
    if (fcntl(map->fd, F_GETLEASE) == F_RDLCK)
        return false;
    guard.intrusions++;
    if (become_copy(map))
        fcntl(map->fd, F_SETLEASE, F_UNLCK);
    return true;
}

G_GNUC_NORETURN static void *await_writers(G_GNUC_UNUSED void *data)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGIO);
    g_mutex_lock(&guard.lock);
    guard.thread = gettid();
    g_cond_broadcast(&guard.started);
    for (int number;;) {
        g_mutex_unlock(&guard.lock);
        sigwait(&signals, &number);
        g_mutex_lock(&guard.lock);
        g_hash_table_foreach_remove(guard.leased, give_way_if_asked, NULL);
    }
}

/* With every signal blocked, the thread takes none that is meant for the process. */
static void start_guard(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    guard.leased = g_hash_table_new(NULL, NULL);
    guard.shared = g_hash_table_new(NULL, NULL);
    g_thread_unref(g_thread_new("leases", await_writers, NULL));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* It fails if the file is open for writing (EAGAIN), is another user's, or lies on a file system without
 * leases. */
static bool take_lease(int fd)
{
    return fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, guard.thread}) == 0 &&
           fcntl(fd, F_SETLEASE, F_RDLCK) == 0;
}

/* A cube may have thousands of files, and a database's driver may know no descriptor past select's. */
static int open_out_of_the_way(const char *path)
{
    int low = open(path, O_RDONLY | O_CLOEXEC);
    int high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, FD_SETSIZE);
    if (high < 0)
        return low;
    close(low);
    return high;
}

/* Within the guard's lock. The lease comes first, since it holds the size too. */
static FileMap *map_descriptor(int fd, bool wants_lease)
{
    if (!guard.leased)
        start_guard();
    while (!guard.thread)
        g_cond_wait(&guard.started, &guard.lock);
    g_autofree FileMap *map = g_new0(FileMap, 1);
    map->fd = fd;
    map->is_copy = !wants_lease || !take_lease(fd);
    bool has_writer = wants_lease && map->is_copy && errno == EAGAIN;
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    map->size = (size_t)status.st_size;
    map->data = map->is_copy ? room_for_copy(map) : mmap(NULL, room_of(map), PROT_READ, MAP_PRIVATE, fd, 0);
    if (map->data == MAP_FAILED)
        return NULL;
    g_mutex_init(&map->lock);
    map->chunks = g_new0(ChunkState, chunks_in(map->size));
    map->generation = 1;
    map->era = pages_era();
    if (!map->is_copy || has_writer)
        g_hash_table_add(has_writer ? guard.shared : guard.leased, map);
    return g_steal_pointer(&map);
}

FileMap *file_map_open(const char *path)
{
    size_t most_descriptors = file_raise_open_limit() / DESCRIPTOR_SHARE;
    int fd = open_out_of_the_way(path);
    if (fd < 0)
        return NULL;
    g_mutex_lock(&guard.lock);
    bool keeps_descriptor = guard.descriptors < most_descriptors;
    FileMap *map = map_descriptor(fd, keeps_descriptor);
    guard.descriptors += map && keeps_descriptor;
    g_mutex_unlock(&guard.lock);
    if (map && keeps_descriptor)
        return map;
    if (map) {
        file_map_fetch(map, 0, map->size);
        map->fd = -1;
    }
    close(fd);
    return map;
}

void file_map_close(FileMap *map)
{
    g_mutex_lock(&guard.lock);
    g_hash_table_remove(guard.leased, map);
    g_hash_table_remove(guard.shared, map);
    guard.descriptors -= map->fd >= 0;
    g_mutex_unlock(&guard.lock);
    munmap(map->data, room_of(map));
    if (map->fd >= 0)
        close(map->fd);
    g_mutex_clear(&map->lock);
    g_free(map->chunks);
    g_free(map);
}

const uint8_t *file_map_data(const FileMap *map)
{
    return map->data;
}

size_t file_map_size(const FileMap *map)
{
    return map->size;
}

static bool note_fetched(FileMap *map, size_t first, size_t end)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&map->lock);
    for (size_t chunk = first; chunk < end; chunk++) {
        if (map->is_copy && map->chunks[chunk] == CHUNK_UNSEEN && !copy_chunk(map, chunk, map->data))
            return false;
        map->chunks[chunk] = CHUNK_FETCHED;
    }
    return true;
}

bool file_map_fetch(FileMap *map, size_t offset, size_t size)
{
    size_t first = offset / CHUNK, end = chunks_in(offset + size);
    size_t start = first * CHUNK, length = MIN(end * CHUNK, map->size) - start;
    /* Touching a page that the disk cannot give would end the process. */
    return note_fetched(map, first, end) &&
           (madvise(map->data + start, length, MADV_POPULATE_READ) == 0 || errno != EFAULT);
}

/* A fetch may bring back its neighbours' pages too, so this looks at the whole file first. */
static bool note_dropped(FileMap *map)
{
    size_t page = (size_t)getpagesize(), n = (map->size + page - 1) / page;
    g_autofree bool *in_place = pages_in_place(map->data, n);
    bool has_dropped = false;
    for (size_t i = 0; i < n; i++) {
        ChunkState *state = &map->chunks[i * page / CHUNK];
        if (*state == CHUNK_FETCHED && !in_place[i]) {
            *state = CHUNK_DROPPED;
            has_dropped = true;
        }
    }
    return has_dropped;
}

unsigned file_map_generation(FileMap *map)
{
    unsigned era = pages_era();
    if (map->era != era) {
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&map->lock);
        if (map->era != era && !map->is_copy && note_dropped(map))
            map->generation++;
        map->era = era;
    }
    return map->generation;
}

static gboolean has_lost_writer(void *key, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data)
{
    const FileMap *map = key;
    return take_lease(map->fd) && fcntl(map->fd, F_SETLEASE, F_UNLCK) == 0;
}

unsigned file_map_intrusions(void)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&guard.lock);
    if (guard.shared)
        guard.intrusions += g_hash_table_foreach_remove(guard.shared, has_lost_writer, NULL);
    return guard.intrusions;
}
