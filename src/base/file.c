#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>
#include <xxhash.h>

#define MOST_AT_ONCE (1 << 30)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XXH3_state_t, XXH3_freeState)

size_t file_raise_open_limit(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur;
}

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

bool file_read_bounded(FILE *stream, size_t limit, GString *text)
{
    char piece[BUFSIZ];
    while (!feof(stream) && !ferror(stream) && text->len <= limit)
        g_string_append_len(text, piece, (gssize)fread(piece, 1, sizeof piece, stream));
    return !ferror(stream);
}

bool file_copy_into(const char *source, int fd, const char *target, GError **error)
{
    int from = open(source, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return error_from_errno(error, "read", source);
    ssize_t sent;
    while ((sent = TEMP_FAILURE_RETRY(sendfile(fd, from, NULL, MOST_AT_ONCE))) > 0)
        continue;
    if (sent < 0)
        error_set(error, DAYBOOK_ERROR_FAILED, "cannot copy %s to %s: %s", source, target, g_strerror(errno));
    close(from);
    return sent == 0;
}

bool file_measure(const char *path, int64_t *bytes, uint64_t *checksum, GError **error)
{
    g_autoptr(FILE) stream = fopen(path, "re");
    if (!stream)
        return error_from_errno(error, "read", path);
    g_autoptr(XXH3_state_t) state = XXH3_createState();
    XXH3_64bits_reset(state);
    *bytes = 0;
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0; *bytes += (int64_t)size)
        XXH3_64bits_update(state, block, size);
    *checksum = XXH3_64bits_digest(state);
    return !ferror(stream) ||
           error_set(error, DAYBOOK_ERROR_DAMAGED, "cannot read %s: %s", path, g_strerror(errno));
}

/* What a running job has just removed is no failure. */
static void note_unreadable(const char *path, GError **error)
{
    if (errno != ENOENT && error && !*error)
        error_from_errno(error, "read", path);
}

static const char *next_name(DIR *listing)
{
    errno = 0;
    const struct dirent *entry = readdir(listing);
    return entry ? entry->d_name : NULL;
}

static void list_below(const char *folder, const char *prefix, GPtrArray *names, GError **error)
{
    g_autoptr(DIR) listing = opendir(folder);
    for (const char *name; listing && (name = next_name(listing));) {
        if (g_str_equal(name, ".") || g_str_equal(name, ".."))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *below = g_build_filename(prefix, name, NULL);
        struct stat status;
        if (lstat(path, &status) != 0)
            note_unreadable(path, error);
        else if (S_ISDIR(status.st_mode))
            list_below(path, below, names, error);
        else
            g_ptr_array_add(names, g_steal_pointer(&below));
    }
    if (errno)
        note_unreadable(folder, error);
}

GPtrArray *file_list_tree(const char *folder, GError **error)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    list_below(folder, "", names, error);
    return names;
}
