#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

bool file_make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0700) == 0 || error_from_errno(error, "create", path);
}

bool file_sync(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_from_errno(error, "open", path);
    bool synced = fsync(fd) == 0 || error_from_errno(error, "write", path);
    close(fd);
    return synced;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

bool file_remove_tree(const char *path, GError **error)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           error_from_errno(error, "remove", path);
}

bool file_write_all(int fd, const void *bytes, size_t size, const char *path, GError **error)
{
    for (const char *at = bytes, *end = at + size; at < end;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, at, (size_t)(end - at)));
        /* Stdout may be shared with a program that made it non-blocking. */
        if (written < 0 && (errno != EAGAIN || poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1) < 0))
            return error_from_errno(error, "write", path);
        at += MAX(written, 0);
    }
    return true;
}

bool file_replace(const char *path, const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(
               path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, &cause) ||
           error_set(error, DAYBOOK_ERROR_FAILED, "%s", cause->message);
}

FILE *file_open_nameless(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, ".daybook-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    return fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w+") : NULL;
}
