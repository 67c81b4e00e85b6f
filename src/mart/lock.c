#include "mart/lock.h"

#include "base/file.h"
#include "mart/home.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Version N is byte N of this file. */
#define READERS "readers"
/* Likewise batch N. */
#define BATCHES "batches"
/* Of a writer's file, whose first byte is the writer's own. */
#define CANCEL_BYTE 1

struct Lock {
    int fd;
    char *path;
};

void lock_release(Lock *lock)
{
    if (lock->fd >= 0)
        close(lock->fd);
    g_free(lock->path);
    g_free(lock);
}

static Lock *open_lock(const char *home, const char *name, GError **error)
{
    g_autofree char *folder = g_build_filename(home, "locks", NULL);
    if (!file_make_folder(folder, error))
        return NULL;
    g_autoptr(Lock) lock = g_new0(Lock, 1);
    lock->path = g_build_filename(folder, name, NULL);
    lock->fd = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock->fd < 0) {
        error_from_errno(error, "open", lock->path);
        return NULL;
    }
    return g_steal_pointer(&lock);
}

/* With a length of 0 the range has no end. */
static Lock *wait_for_range(const char *home, const char *name, struct flock range, GError **error)
{
    g_autoptr(Lock) lock = open_lock(home, name, error);
    if (!lock)
        return NULL;

    if (TEMP_FAILURE_RETRY(fcntl(lock->fd, F_OFD_SETLKW, &range)) != 0) {
        error_from_errno(error, "lock", lock->path);
        return NULL;
    }
    return g_steal_pointer(&lock);
}

static Lock *wait_for(const char *home, const char *name, short type, int64_t byte, GError **error)
{
    return wait_for_range(home, name, (struct flock){.l_type = type, .l_start = byte, .l_len = 1}, error);
}

static bool is_held(const char *home, const char *name, int64_t first, int64_t end)
{
    g_autoptr(Lock) lock = open_lock(home, name, NULL);
    struct flock range = {.l_type = F_WRLCK, .l_start = first, .l_len = end - first};
    return !lock || fcntl(lock->fd, F_OFD_GETLK, &range) != 0 || range.l_type != F_UNLCK;
}

Lock *lock_setup(const char *home, GError **error)
{
    return wait_for(home, "setup", F_WRLCK, 0, error);
}

static char *writer_name(const char *cube)
{
    return g_strconcat("writer-", cube, NULL);
}

Lock *lock_writer(const char *home, const char *cube, GError **error)
{
    if (!home_check_not_intruding(home, error))
        return NULL;
    g_autofree char *name = writer_name(cube);
    g_autoptr(Lock) lock = open_lock(home, name, error);
    if (!lock)
        return NULL;
    struct flock range = {.l_type = F_WRLCK, .l_len = 1};
    if (fcntl(lock->fd, F_OFD_SETLK, &range) == 0) {
        lock_post(lock, "");
        /* So that a reader, such as a dry run, adds no file to the home. */
        g_autoptr(Lock) readers = open_lock(home, READERS, NULL);
        g_free(home_scratch(home, NULL));
        return g_steal_pointer(&lock);
    }
    if (errno == EAGAIN || errno == EACCES) {
        error_set(error, DAYBOOK_ERROR_FAILED, "another job on %s is running", cube);
        error_hint(error,
                   "wait for it to end, as `daybook status --watch` does, or stop it with `daybook cancel`");
    } else {
        error_from_errno(error, "lock", lock->path);
    }
    return NULL;
}

/* The text ends at its NUL, so the file need not be cut short under a reader. */
void lock_post(const Lock *lock, const char *text)
{
    G_GNUC_UNUSED ssize_t written = pwrite(lock->fd, text, strlen(text) + 1, 0);
}

char *lock_writer_posting(const char *home, const char *cube)
{
    g_autofree char *name = writer_name(cube);
    g_autofree char *path = g_build_filename(home, "locks", name, NULL);
    char *text;
    if (!is_held(home, name, 0, 1))
        return NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

Lock *lock_ask_to_cancel(const char *home, const char *cube, GError **error)
{
    g_autofree char *name = writer_name(cube);
    return wait_for(home, name, F_RDLCK, CANCEL_BYTE, error);
}

bool lock_is_asked_to_cancel(const Lock *writer)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = CANCEL_BYTE, .l_len = 1};
    return fcntl(writer->fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

bool lock_writer_is_held(const char *home, const char *cube)
{
    g_autofree char *name = writer_name(cube);
    return is_held(home, name, 0, 1);
}

Lock *lock_schedule(const char *home)
{
    g_autoptr(Lock) lock = open_lock(home, "schedule", NULL);
    struct flock range = {.l_type = F_WRLCK, .l_len = 1};
    return lock && fcntl(lock->fd, F_OFD_SETLK, &range) == 0 ? g_steal_pointer(&lock) : NULL;
}

bool lock_schedule_is_held(const char *home)
{
    return is_held(home, "schedule", 0, 1);
}

Lock *lock_alerts(const char *home, GError **error)
{
    return wait_for(home, "alerts", F_WRLCK, 0, error);
}

Lock *lock_version(const char *home, int64_t version, GError **error)
{
    return wait_for(home, READERS, F_RDLCK, version, error);
}

Lock *lock_all_versions(const char *home, GError **error)
{
    return wait_for_range(home, READERS, (struct flock){.l_type = F_RDLCK}, error);
}

Lock *lock_backup(const char *folder, GError **error)
{
    return wait_for(folder, "backup", F_WRLCK, 0, error);
}

bool lock_versions_are_held(const char *home, int64_t first, int64_t end)
{
    return first < end && is_held(home, READERS, first, end);
}

Lock *lock_batch(const char *home, int64_t batch, GError **error)
{
    return wait_for(home, BATCHES, F_RDLCK, batch, error);
}

bool lock_batch_is_held(const char *home, int64_t batch)
{
    return is_held(home, BATCHES, batch, batch + 1);
}
