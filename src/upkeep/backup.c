/* A backup copies the catalog, and then the files that the copy names. Those never change, so one that the
 * backup has is not read again. It holds every version meanwhile; if a job has still taken a file away, it
 * starts again from a newer catalog. */
#include "upkeep/upkeep.h"

#include "base/file.h"
#include "history/history_folder.h"
#include "mart/catalog_sql.h"
#include "mart/checksums.h"
#include "mart/sqlite_file.h"
#include "model/backup_layout.h"
#include "upkeep/backup_folder.h"
#include "upkeep/inventory.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_ROUNDS = 20
};

typedef struct {
    const Model *model;
    const Upkeep *upkeep;
    BackupSummary *summary;
    Catalog *catalog;
    BackupFolder *folder;
    GPtrArray *problems; /* of GError, in this round */
    GPtrArray *lacking;  /* the StoredItem of each; borrowed */
    bool is_outdated;    /* the round's catalog names a file that a job has since dropped */
} Backup;

/* The history store's place, or NULL if it is a bucket or the model no longer says. */
static const char *history_folder_of(const Model *model, const char *name)
{
    const CubeModel *cube = model_cube(model, name, NULL);
    return cube && cube->keep ? cube->keep->history.folder : NULL;
}

static void count_file(const Backup *backup, const char *path, bool is_new)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    BackupSummary *summary = backup->summary;
    summary->files++;
    summary->bytes += status.st_size;
    summary->copied_files += is_new;
    summary->copied_bytes += is_new ? status.st_size : 0;
}

static char *source_of(const Backup *backup, const StoredItem *item)
{
    const char *history = history_folder_of(backup->model, item->cube);
    if (!item->is_copy)
        return stored_item_path(item, backup->model->home);
    return history ? g_build_filename(history, item->cube, item->name, NULL) : NULL;
}

static bool is_same_file(const char *source, const char *target)
{
    struct stat from, to;
    return stat(source, &from) == 0 && stat(target, &to) == 0 && from.st_size == to.st_size &&
           memcmp(&from.st_mtim, &to.st_mtim, sizeof to.st_mtim) == 0;
}

/* A lookup's version is named by its rows, so one that was written anew may have them in another order. */
static bool is_held(const StoredItem *item, const char *source, const char *target)
{
    bool may_differ =
        !item->is_copy && item->area == AREA_LOOKUPS && item->checksums && !is_same_file(source, target);
    return may_differ ? checksum_compare(target, item->checksums, NULL)
                      : g_file_test(target, G_FILE_TEST_EXISTS);
}

/* A corrected date's file only moves, and the store's may since have been damaged. */
static void follow_move(const Backup *backup, const StoredItem *item, const char *target)
{
    if (!item->is_copy || !g_str_has_prefix(item->name, HISTORY_REPLACED))
        return;
    g_autofree char *former = g_build_filename(backup->folder->path, BACKUP_HISTORY, item->cube,
                                               item->name + strlen(HISTORY_REPLACED), NULL);
    g_autofree char *folder = g_path_get_dirname(target);
    /* Where that fails, it is copied. */
    if (g_file_test(former, G_FILE_TEST_EXISTS) && file_make_folder(folder, NULL) &&
        link(former, target) == 0)
        file_sync(folder, NULL);
}

static bool copy_item(Backup *backup, const StoredItem *item, GError **error)
{
    g_autofree char *name = g_build_filename(item->is_copy ? BACKUP_HISTORY : area_name(item->area),
                                             item->cube, item->name, NULL);
    g_autofree char *target = backup_folder_want(backup->folder, name);
    g_autofree char *source = source_of(backup, item);
    g_autofree char *known =
        item->is_copy ? g_strdup_printf("%" PRId64, (int64_t)item->copy.checksum) : g_strdup(item->checksums);
    follow_move(backup, item, target);
    bool is_new = source && !is_held(item, source, target);
    g_autoptr(GError) failure = NULL;
    if (!is_new || backup_folder_copy(backup->folder, source, target, known, &failure)) {
        count_file(backup, target, is_new);
    } else if (inventory_has_dropped(backup->catalog, item)) {
        backup->is_outdated |= item->is_live;
    } else if (failure->code != DAYBOOK_ERROR_DAMAGED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    } else if (item->is_live) {
        g_prefix_error(&failure, "the backup lacks a file: ");
        error_hint(&failure, "run `daybook verify`, which says how to get it back");
        g_ptr_array_add(backup->problems, g_steal_pointer(&failure));
        g_ptr_array_add(backup->lacking, (void *)item);
    }
    return true;
}

/* A replica's own copy of its tables can be made again from the source. Its snapshots cannot. */
static bool is_replica_record(const char *name)
{
    g_autofree char *last = g_path_get_basename(name);
    return *last != '.' && (strstr(name, "/days/") || g_str_has_prefix(last, "stream-"));
}

static bool copy_replicas(Backup *backup, GError **error)
{
    g_autofree char *root = replica_folder(backup->model->home, NULL);
    g_autoptr(GError) unlisted = NULL;
    g_autoptr(GPtrArray) names = file_list_tree(root, &unlisted);
    if (unlisted) {
        g_propagate_error(error, g_steal_pointer(&unlisted));
        return false;
    }
    for (guint i = 0; i < names->len; i++) {
        if (!is_replica_record(names->pdata[i]))
            continue;
        g_autofree char *source = g_build_filename(root, names->pdata[i], NULL);
        g_autofree char *name = g_build_filename("replicas", names->pdata[i], NULL);
        g_autofree char *target = backup_folder_want(backup->folder, name);
        bool is_new = !is_same_file(source, target);
        g_autoptr(GError) failure = NULL;
        if (is_new && !backup_folder_copy(backup->folder, source, target, NULL, &failure) &&
            g_file_test(source, G_FILE_TEST_EXISTS)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        count_file(backup, target, is_new);
    }
    return true;
}

/* Files are named after their dates, and a year's summary takes the place of its months'. */
static bool may_be_forerunner(const char *name, const StoredItem *item)
{
    g_auto(GStrv) steps = g_strsplit(name, "/", -1);
    bool is_summary = !item->is_copy && item->area == AREA_SUMMARIES;
    DateText date = date_text(item->date);
    return g_strcmp0(steps[1], item->cube) == 0 &&
           g_str_equal(steps[0], area_name(AREA_SUMMARIES)) == is_summary &&
           strncmp(strrchr(name, '/') + 1, date.text, is_summary ? strlen("YYYY") : strlen(date.text)) == 0;
}

/* A date that was archived since the last backup, and whose copy is lost, has its only rows in that backup.
 */
static bool check_loses_nothing(const Backup *backup, GError **error)
{
    if (backup->lacking->len == 0 || backup->is_outdated)
        return true;
    g_autoptr(GPtrArray) unwanted = backup_folder_unwanted(backup->folder);
    for (guint i = 0; i < backup->lacking->len; i++) {
        for (guint k = 0; k < unwanted->len; k++) {
            if (!may_be_forerunner(unwanted->pdata[k], backup->lacking->pdata[i]))
                continue;
            backup->upkeep->on_problem(backup->problems->pdata[i], backup->upkeep->data);
            error_set(error, DAYBOOK_ERROR_DAMAGED,
                      "the backup in %s is left as it is, since it would give up %s for that file",
                      backup->folder->path, (const char *)unwanted->pdata[k]);
            return error_hint(error, "until the file is back, name another folder");
        }
    }
    return true;
}

/* A copy that a running job has yet to finish is the original's. Any job in the backup would take it for
 * litter, and delete it from a bucket that the two share. */
static bool disown_pending(Catalog *staged, GError **error)
{
    return catalog_run(staged, "DELETE FROM copies WHERE state = 'pending'", NULL, error);
}

static Catalog *stage_catalog(const Backup *backup, GError **error)
{
    const char *staging = backup->folder->staging;
    g_autofree char *path = catalog_path(staging);
    if (!file_remove_tree(staging, error) || !file_make_folder(staging, error) ||
        !sqlite_file_copy(catalog_connection(backup->catalog), path, error))
        return NULL;
    g_autoptr(Catalog) staged = catalog_open(staging, error);
    if (staged && catalog_check(staged, error))
        return disown_pending(staged, error) ? g_steal_pointer(&staged) : NULL;
    g_prefix_error(error, "the copy of the catalog is not sound: ");
    error_hint(error, "run `daybook verify`, and check the disk of the backup");
    return NULL;
}

/* Gives the catalog whose files it has copied. */
static Catalog *copy_round(Backup *backup, GError **error)
{
    backup->is_outdated = false;
    backup->summary->files = backup->summary->bytes = 0;
    g_ptr_array_set_size(backup->problems, 0);
    g_ptr_array_set_size(backup->lacking, 0);
    g_hash_table_remove_all(backup->folder->wanted);
    g_autoptr(Catalog) staged = stage_catalog(backup, error);
    g_autoptr(GPtrArray) items = staged ? inventory_load(staged, error) : NULL;
    for (guint i = 0; items && i < items->len; i++) {
        const StoredItem *item = items->pdata[i];
        g_autofree char *message = g_strdup_printf("%s: copying %s", item->cube, item->name);
        backup->upkeep->on_progress(message, i, items->len, backup->upkeep->data);
        if (!copy_item(backup, item, error))
            return NULL;
    }
    return items && copy_replicas(backup, error) && check_loses_nothing(backup, error)
               ? g_steal_pointer(&staged)
               : NULL;
}

static bool check_outside(const char *path, const char *folder, const char *what, GError **error)
{
    g_autofree char *inner = g_strconcat(path, "/", NULL), *outer = g_strconcat(folder, "/", NULL);
    if (!g_str_has_prefix(inner, outer))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "a backup cannot lie in %s, %s", what, folder);
    return error_hint(error, "name a folder on another disk");
}

static bool check_history(const Backup *backup, const CubeModel *cube, const char *path, GError **error)
{
    g_autoptr(HistoryStore) store = history_store_open(backup->model, cube, error);
    g_autofree char *place = store ? history_store_address(store, "") : NULL;
    int64_t has_files;
    return store && check_outside(path, place, "a history store", error) &&
           catalog_integer(backup->catalog, "SELECT 1 FROM copies WHERE cube = ? AND state = 'live'",
                           BIND(TEXT(cube->name)), &has_files, error) &&
           (!has_files || history_folder_check(store, error));
}

/* Making the folders above it would hide that its disk is not mounted. */
static bool check_places(const Backup *backup, const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (!g_file_test(parent, G_FILE_TEST_IS_DIR)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "there is no folder %s", parent);
        return error_hint(error, "mount its disk, or create it");
    }
    for (guint i = 0; i < backup->model->cubes->len; i++) {
        const CubeModel *cube = backup->model->cubes->pdata[i];
        if (history_folder_of(backup->model, cube->name) && !check_history(backup, cube, path, error))
            return false;
    }
    return check_outside(path, backup->model->home, "the home", error);
}

/* Each folder store gets its place, even if it is empty, so that the backup never uses the original's. */
static bool prepare_histories(const Backup *backup, GError **error)
{
    for (guint i = 0; i < backup->model->cubes->len; i++) {
        const CubeModel *cube = backup->model->cubes->pdata[i];
        g_autofree char *place = g_build_filename(backup->folder->path, BACKUP_HISTORY, cube->name, NULL);
        if (history_folder_of(backup->model, cube->name) && !file_make_folder(place, error))
            return false;
    }
    return true;
}

static bool tell_left_out(const Backup *backup, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        backup->catalog,
        "SELECT cube, count(*), size_text(sum(bytes)) FROM copies WHERE state = 'live' GROUP BY cube", NULL);
    while (rows_next(&rows)) {
        const char *name = rows_text(&rows, 0);
        const CubeModel *cube = model_cube(backup->model, name, NULL);
        if (history_folder_of(backup->model, name))
            continue;
        g_autofree char *place = cube && cube->keep
                                     ? g_strdup_printf("the bucket s3://%s", cube->keep->history.bucket)
                                     : g_strdup("a store that the model no longer names");
        g_autofree char *note =
            g_strdup_printf("the history of %s was not copied: its %s files (%s) are in %s", name,
                            rows_text(&rows, 1), rows_text(&rows, 2), place);
        backup->upkeep->on_notice(note, backup->upkeep->data);
    }
    return rows_finish(&rows, error);
}

static Catalog *copy_all(Backup *backup, GError **error)
{
    g_autoptr(Lock) versions = lock_all_versions(backup->model->home, error);
    for (int round = 0; versions && round < MOST_ROUNDS; round++) {
        g_autoptr(Catalog) staged = copy_round(backup, error);
        if (!staged || !backup->is_outdated)
            return g_steal_pointer(&staged);
    }
    if (versions)
        error_set(error, DAYBOOK_ERROR_BUSY, "jobs replaced files faster than the backup could follow");
    return NULL;
}

bool upkeep_backup(const Model *model, const GString *model_text, const char *path, const Upkeep *upkeep,
                   BackupSummary *summary, GError **error)
{
    *summary = (BackupSummary){0};
    g_autoptr(Catalog) catalog = inventory_open_catalog(model->home, "back up", error);
    g_auto(BackupFolder) folder = {0};
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    Backup backup = {model, upkeep, summary, catalog, &folder, problems, lacking, false};
    if (!catalog || !check_places(&backup, path, error) ||
        !backup_folder_open(&folder, path, catalog, error) || !prepare_histories(&backup, error))
        return false;
    Catalog *staged = copy_all(&backup, error);
    if (!staged || !backup_folder_publish(&folder, staged, model_text, error))
        return false;
    for (guint i = 0; i < problems->len; i++)
        upkeep->on_problem(problems->pdata[i], upkeep->data);
    return tell_left_out(&backup, error);
}
