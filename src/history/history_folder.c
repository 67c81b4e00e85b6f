#include "history/history_folder.h"

#include "base/file.h"
#include "history/history_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool history_folder_check(const HistoryStore *store, GError **error)
{
    if (access(store->place, F_OK) == 0)
        return true;
    error_set(error, DAYBOOK_ERROR_UNREACHABLE, "cannot reach the history store %s: %s", store->place,
              g_strerror(errno));
    return error_hint(
        error, "mount its disk or put the folder back; if it has moved, correct `history` in daybook.yaml");
}

static bool make_synced_folder(const char *path, mode_t mode, GError **error)
{
    if (access(path, F_OK) == 0)
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    return make_synced_folder(parent, mode, error) &&
           (mkdir(path, mode) == 0 || errno == EEXIST || error_from_errno(error, "create", path)) &&
           file_sync(parent, error);
}

/* If the folder has gone its disk is probably not mounted, and files in a new one would be hidden when it is.
 */
static bool prepare_place(const HistoryStore *store, GError **error)
{
    g_autofree char *place = history_store_address(store, "");
    return store->has_files ? history_folder_check(store, error) : make_synced_folder(place, 0700, error);
}

/* What lies in the cube's folder is as open to others as that folder is. */
static bool prepare_folder(const HistoryStore *store, const char *folder, mode_t *mode, GError **error)
{
    struct stat status;
    if (!prepare_place(store, error))
        return false;
    if (stat(store->place, &status) != 0)
        return error_from_errno(error, "open", store->place);
    *mode = status.st_mode & 0777;
    return make_synced_folder(folder, *mode, error);
}

/* Hive passes over a name that starts with a dot, and no *.parquet matches this one. */
static char *unfinished_path(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    return g_strconcat(folder, "/.", name, ".part", NULL);
}

static bool write_synced(const char *source, const char *path, mode_t mode, GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    if (fd < 0)
        return error_from_errno(error, "create", path);
    bool is_written =
        file_copy_into(source, fd, path, error) && (fsync(fd) == 0 || error_from_errno(error, "write", path));
    /* So that the check which follows reads the disk, not the memory. */
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    close(fd);
    return is_written;
}

static bool put_file(HistoryStore *store, const char *source, const char *key, GError **error)
{
    g_autofree char *path = history_store_address(store, key);
    g_autofree char *folder = g_path_get_dirname(path), *unfinished = unfinished_path(path);
    mode_t mode = 0;
    if (!prepare_folder(store, folder, &mode, error))
        return false;
    if (write_synced(source, unfinished, mode & 0666, error) &&
        (rename(unfinished, path) == 0 || error_from_errno(error, "write", path)))
        return file_sync(folder, error);
    unlink(unfinished);
    return false;
}

static bool download_file(HistoryStore *store, const HistoryDownload *download, GError **error)
{
    if (!history_folder_check(store, error))
        return false;
    g_autofree char *path = history_store_address(store, download->file->key);
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return history_file_missing(path, error);
    return file_copy_into(path, download->fd, download->path, error);
}

static bool remove_file(const char *path, GError **error)
{
    return unlink(path) == 0 || errno == ENOENT || error_from_errno(error, "remove", path);
}

static bool delete_file(HistoryStore *store, const char *key, GError **error)
{
    g_autofree char *path = history_store_address(store, key);
    g_autofree char *folder = g_path_get_dirname(path), *unfinished = unfinished_path(path);
    return (!store->has_files || history_folder_check(store, error)) && remove_file(unfinished, error) &&
           remove_file(path, error) && (access(folder, F_OK) != 0 || file_sync(folder, error));
}

static bool move_file(HistoryStore *store, const char *key, const char *new_key, GError **error)
{
    g_autofree char *path = history_store_address(store, key),
                    *new_path = history_store_address(store, new_key);
    g_autofree char *new_folder = g_path_get_dirname(new_path);
    mode_t mode = 0;
    bool is_gone = access(path, F_OK) != 0 && errno == ENOENT;
    return (is_gone || (prepare_folder(store, new_folder, &mode, error) &&
                        (rename(path, new_path) == 0 || error_from_errno(error, "move", path)) &&
                        file_sync(new_folder, error))) &&
           delete_file(store, key, error);
}

void history_open_folder(HistoryStore *store, const CubeModel *cube)
{
    static const HistoryDriver driver = {put_file, download_file, move_file, delete_file};
    store->driver = &driver;
    store->place = g_build_filename(cube->keep->history.folder, cube->name, "/", NULL);
}
