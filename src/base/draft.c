#include "base/draft.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct Draft {
    char *path, *folder, *own_path;
    char *hidden; /* the name that it has just before its own */
    int fd;
    int stream; /* where the bytes go if the path is no regular file, else -1 */
    StopHook *hook;
};

static void remove_hidden(void *data)
{
    unlink(((Draft *)data)->hidden);
}

void draft_free(Draft *draft)
{
    stop_remove(draft->hook);
    if (draft->hidden)
        remove_hidden(draft);
    if (draft->fd >= 0 && draft->fd != draft->stream)
        close(draft->fd);
    if (draft->stream > STDERR_FILENO)
        close(draft->stream);
    g_free(draft->path);
    g_free(draft->folder);
    g_free(draft->own_path);
    g_free(draft->hidden);
    g_free(draft);
}

/* Network file systems have no files without a name. */
static bool open_unnamed(Draft *draft, mode_t mode, Stop *stop, GError **error)
{
    g_autofree char *unique = g_uuid_string_random();
    draft->hidden = g_strdup_printf("%s/" DRAFT_PREFIX "%s", draft->folder, unique);
    draft->hook = stop_add(stop, remove_hidden, draft);
    draft->fd = open(draft->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (draft->fd < 0 && errno == EOPNOTSUPP)
        draft->fd = open(draft->hidden, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    draft->own_path = g_strdup_printf("/proc/self/fd/%d", draft->fd);
    return draft->fd >= 0 ||
           error_from_errno(error, "create", draft->stream < 0 ? draft->path : draft->folder);
}

static bool open_stream(Draft *draft, const char *path, bool needs_file, Stop *stop, GError **error)
{
    draft->folder = g_strdup(g_get_tmp_dir());
    draft->stream = path ? open(path, O_WRONLY | O_CLOEXEC) : STDOUT_FILENO;
    if (draft->stream < 0)
        return error_from_errno(error, "write", path);
    draft->fd = draft->stream;
    return !needs_file || open_unnamed(draft, 0600, stop, error);
}

Draft *draft_open(const char *path, bool needs_file, Stop *stop, GError **error)
{
    g_autoptr(Draft) draft = g_new(Draft, 1);
    *draft = (Draft){.path = g_strdup(path ? path : "the output"), .fd = -1, .stream = -1};
    struct stat status;
    bool exists = path && stat(path, &status) == 0;
    if (!path || (exists && !S_ISREG(status.st_mode)))
        return open_stream(draft, path, needs_file, stop, error) ? g_steal_pointer(&draft) : NULL;
    /* A link stays a link, and a file that is replaced is no more open to others than it was. */
    char *real = exists ? realpath(path, NULL) : NULL;
    if (real) {
        g_free(draft->path);
        draft->path = real;
    }
    draft->folder = g_path_get_dirname(draft->path);
    return open_unnamed(draft, exists ? status.st_mode & 0777 : 0666, stop, error) ? g_steal_pointer(&draft)
                                                                                   : NULL;
}

Draft *draft_open_private(const char *path, GError **error)
{
    g_autoptr(Draft) draft = g_new(Draft, 1);
    *draft = (Draft){g_strdup(path), g_path_get_dirname(path), .fd = -1, .stream = -1};
    return open_unnamed(draft, 0600, NULL, error) ? g_steal_pointer(&draft) : NULL;
}

int draft_fd(const Draft *draft)
{
    return draft->fd;
}

const char *draft_own_path(const Draft *draft)
{
    return draft->own_path;
}

const char *draft_folder(const Draft *draft)
{
    return draft->folder;
}

static bool copy_to_stream(const Draft *draft, GError **error)
{
    char buffer[1 << 16];
    ssize_t size;
    for (off_t offset = 0; (size = pread(draft->fd, buffer, sizeof buffer, offset)) > 0; offset += size)
        if (!file_write_all(draft->stream, buffer, (size_t)size, draft->path, error))
            return false;
    return size == 0 || error_from_errno(error, "read a temporary file in", draft->folder);
}

bool draft_publish(Draft *draft, GError **error)
{
    if (draft->stream >= 0)
        return draft->fd == draft->stream || copy_to_stream(draft, error);
    /* A network file system reports a failed write when a descriptor is closed. */
    return (close(dup(draft->fd)) == 0 &&
            (linkat(AT_FDCWD, draft->own_path, AT_FDCWD, draft->hidden, AT_SYMLINK_FOLLOW) == 0 ||
             errno == EEXIST) &&
            rename(draft->hidden, draft->path) == 0) ||
           error_from_errno(error, "write", draft->path);
}
