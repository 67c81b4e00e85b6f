#include "upkeep/backup_folder.h"

#include "base/date.h"
#include "base/draft.h"
#include "base/file.h"
#include "mart/catalog_sql.h"
#include "mart/checksums.h"
#include "model/backup_layout.h"

#include <fcntl.h>
#include <jansson.h>
#include <unistd.h>

static bool write_whole(const char *folder, const char *name, const char *text, size_t length, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(Draft) draft = draft_open_private(path, error);
    return draft && file_write_all(draft_fd(draft), text, length, path, error) &&
           file_sync(draft_own_path(draft), error) && draft_publish(draft, error) && file_sync(folder, error);
}

static json_t *describe_home(Catalog *catalog, GError **error)
{
    g_auto(Rows) rows = catalog_rows(catalog, "SELECT identity, version FROM state", NULL);
    if (!rows_next(&rows)) {
        rows_finish(&rows, error);
        return NULL;
    }
    return json_pack("{ss sI ss}", "home", rows_text(&rows, 0), "version", (json_int_t)rows_integer(&rows, 1),
                     "time", instant_text(instant_now()).text);
}

static bool write_mark(const char *folder, Catalog *catalog, GError **error)
{
    json_auto_t *mark = describe_home(catalog, error);
    g_autofree char *text = mark ? json_dumps(mark, JSON_INDENT(2)) : NULL;
    return text && write_whole(folder, BACKUP_MARK, text, strlen(text), error);
}

static bool check_empty(const char *path, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_prefix(name, DRAFT_PREFIX) || g_str_equal(name, "lost+found"))
            continue;
        error_set(error, DAYBOOK_ERROR_USAGE, "%s is not empty, and holds no backup", path);
        return error_hint(error, "name a new folder");
    }
    return true;
}

static bool refuse(const char *path, const char *reason, GError **error)
{
    error_set(error, DAYBOOK_ERROR_USAGE, "the backup in %s %s, so it is left as it is", path, reason);
    return error_hint(error, "name another folder, or delete that one");
}

/* An empty home, or one that was put back from an older backup, must not take the place of a good backup. */
static bool check_origin(const char *path, const json_t *mark, Catalog *home, GError **error)
{
    json_auto_t *now = describe_home(home, error);
    if (!now)
        return false;
    int64_t version = json_integer_value(json_object_get(mark, "version"));
    if (!json_equal(json_object_get(mark, "home"), json_object_get(now, "home")))
        return refuse(path, "is of another home", error);
    if (version > json_integer_value(json_object_get(now, "version")))
        return refuse(path, "is newer than this home", error);
    g_autofree char *file = catalog_path(path);
    if (access(file, F_OK) != 0)
        return true;
    g_autoptr(Catalog) catalog = catalog_open(path, error);
    int64_t newest;
    return catalog && catalog_integer(catalog, "SELECT max(born) FROM parts", NULL, &newest, error) &&
           (newest <= version ||
            refuse(path, "has been used as a home, and has loaded dates of its own", error));
}

bool backup_folder_open(BackupFolder *folder, const char *path, Catalog *home, GError **error)
{
    *folder = (BackupFolder){path, .wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autofree char *mark_path = g_build_filename(path, BACKUP_MARK, NULL);
    if (access(mark_path, F_OK) != 0 &&
        !(check_empty(path, error) && file_make_folder(path, error) && write_mark(path, home, error)))
        return false;
    folder->lock = lock_backup(path, error);
    json_auto_t *mark = json_load_file(mark_path, 0, NULL);
    if (!folder->lock || !check_origin(path, mark, home, error))
        return false;
    folder->staging = g_build_filename(path, "next", NULL);
    return true;
}

void backup_folder_close(BackupFolder *folder)
{
    if (folder->staging)
        file_remove_tree(folder->staging, NULL);
    g_free(folder->staging);
    g_clear_pointer(&folder->lock, lock_release);
    g_clear_pointer(&folder->wanted, g_hash_table_unref);
    g_clear_pointer(&folder->changed, g_hash_table_unref);
}

char *backup_folder_want(BackupFolder *folder, const char *name)
{
    g_hash_table_add(folder->wanted, g_strdup(name));
    return g_build_filename(folder->path, name, NULL);
}

bool backup_folder_copy(BackupFolder *folder, const char *source, const char *target, const char *known,
                        GError **error)
{
    g_autofree char *parent = g_path_get_dirname(target);
    struct stat status;
    if (!checksum_stat(source, &status, error))
        return false;
    g_autoptr(Draft) draft = file_make_folder(parent, error) ? draft_open_private(target, error) : NULL;
    if (!draft || !file_copy_into(source, draft_fd(draft), target, error))
        return false;
    futimens(draft_fd(draft), (struct timespec[]){status.st_atim, status.st_mtim});
    if (!file_sync(draft_own_path(draft), error))
        return false;
    /* So that the check reads the disk, not the memory. */
    posix_fadvise(draft_fd(draft), 0, 0, POSIX_FADV_DONTNEED);
    if (known && !checksum_compare(draft_own_path(draft), known, NULL))
        return checksum_compare(source, known, error) &&
               error_set(error, DAYBOOK_ERROR_FAILED, "%s does not hold what was written to it", target);
    for (char *at = parent; strlen(at) >= strlen(folder->path) && strchr(at, '/'); *strrchr(at, '/') = '\0')
        g_hash_table_add(folder->changed, g_strdup(at));
    return draft_publish(draft, error);
}

static bool sync_changed(const BackupFolder *folder, GError **error)
{
    GHashTableIter changed;
    g_hash_table_iter_init(&changed, folder->changed);
    for (void *path; g_hash_table_iter_next(&changed, &path, NULL);)
        if (!file_sync(path, error))
            return false;
    return true;
}

/* SQLite removes a catalog's log when its last connection closes. */
static bool check_closed(const char *catalog, GError **error)
{
    g_autofree char *log = g_strconcat(catalog, "-wal", NULL);
    if (access(log, F_OK) != 0)
        return true;
    error_set(error, DAYBOOK_ERROR_FAILED, "%s is in use, or could not be written", catalog);
    return error_hint(error, "stop what uses the backup as its home");
}

GPtrArray *backup_folder_unwanted(const BackupFolder *folder)
{
    static const char *const areas[] = {"mart/",     "lookups/",           "summaries/",
                                        "replicas/", (BACKUP_HISTORY "/"), DRAFT_PREFIX};
    g_autoptr(GPtrArray) names = file_list_tree(folder->path, NULL);
    GPtrArray *unwanted = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        bool is_ours = false;
        for (size_t k = 0; k < G_N_ELEMENTS(areas); k++)
            is_ours |= g_str_has_prefix(names->pdata[i], areas[k]);
        if (is_ours && !g_hash_table_contains(folder->wanted, names->pdata[i]))
            g_ptr_array_add(unwanted, g_strdup(names->pdata[i]));
    }
    return unwanted;
}

static bool prune(const BackupFolder *folder, GError **error)
{
    g_autoptr(GPtrArray) names = backup_folder_unwanted(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder->path, names->pdata[i], NULL);
        if (!file_remove_tree(path, error))
            return false;
    }
    return true;
}

bool backup_folder_publish(BackupFolder *folder, Catalog *staged, const GString *model_text, GError **error)
{
    g_autofree char *next = catalog_path(folder->staging), *current = catalog_path(folder->path);
    bool is_ready = check_closed(current, error) && sync_changed(folder, error) &&
                    write_mark(folder->path, staged, error);
    catalog_close(staged);
    return is_ready && check_closed(next, error) && file_sync(next, error) &&
           write_whole(folder->path, "daybook.yaml", model_text->str, model_text->len, error) &&
           (rename(next, current) == 0 || error_from_errno(error, "write", current)) &&
           file_sync(folder->path, error) && prune(folder, error);
}
