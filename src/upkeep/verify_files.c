/* The files of the mart, the history store and the replicas, each by itself. */
#include "upkeep/verification.h"

#include "base/file.h"
#include "mart/checksums.h"
#include "mart/part_sql.h"
#include "mart/sqlite_file.h"
#include "upkeep/inventory.h"

#include <sys/stat.h>

/* All that can be asked of a file that has no checksum. */
static bool read_through(const Verification *verification, const char *path, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT sum(hash(cells)) FROM ");
    sql_parquet(sql, path);
    g_string_append(sql, " AS cells");
    return duck_run(verification->duck, sql->str, NULL) ||
           error_set(error, DAYBOOK_ERROR_DAMAGED, "%s is damaged: it cannot be read as Parquet", path);
}

/* A live part is sealed only once the cube has vouched for its rows. */
static bool check_unsealed(const Verification *verification, const StoredItem *item, const char *path,
                           GError **error)
{
    uint64_t checksum = 0;
    return read_through(verification, path, error) &&
           ((item->area == AREA_MART && item->is_live) ||
            (checksum_seal(path, &checksum, error) &&
             checksum_note(verification->catalog, item->area, item->cube, item->name, checksum, error)));
}

static bool check_own(const Verification *verification, const StoredItem *item, const char *path,
                      FileCounts *counts, GError **error)
{
    struct stat status;
    if (!checksum_stat(path, &status, error))
        return false;
    counts->bytes += status.st_size;
    if (item->checksums ? checksum_compare(path, item->checksums, error)
                        : check_unsealed(verification, item, path, error))
        return true;
    if ((*error)->code == DAYBOOK_ERROR_DAMAGED && item->checksums)
        checksum_set_aside(path, *error);
    return false;
}

static bool fetch_copy(const Verification *verification, const CubeModel *cube, const char *path)
{
    g_autoptr(GPtrArray) parts = parts_load(verification->catalog, cube, NULL);
    for (guint i = 0; parts && i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (!part->copy.key || !g_str_equal(part->path, path))
            continue;
        g_autoptr(HistoryStore) store = history_store_open(verification->model, cube, NULL);
        return store && history_store_get(store, &part->copy, path, NULL);
    }
    return false;
}

static void hint_way_back(const StoredItem *item, GError **problem)
{
    g_autofree char *from_backup =
        g_strdup_printf("copy %s/%s/%s from a backup", area_name(item->area), item->cube, item->name);
    if (item->area == AREA_MART)
        error_hint(
            problem, "it has the rows of %s for %s: %s, or %srun `daybook refresh` while the feed has them",
            item->input, date_text(item->date).text, from_backup, item->checksums ? "" : "delete it and ");
    else if (item->area == AREA_SUMMARIES)
        error_hint(problem,
                   "%s, or %srun `daybook refresh`, which makes it again unless its dates were purged",
                   from_backup, item->checksums ? "" : "delete it and ");
    else
        error_hint(problem,
                   "%s. `daybook refresh` makes it again if the lookup is still the same; with `--restate` "
                   "all dates get today's",
                   from_backup);
}

static void tell_with(const Verification *verification, const GError *problem, const char *ending)
{
    g_autofree char *note = g_strconcat(problem->message, ending, NULL);
    verification->upkeep->on_notice(note, verification->upkeep->data);
}

static void verify_item(Verification *verification, const CubeModel *cube, HistoryStore *store,
                        const StoredItem *item, FileCounts *counts, GError **error)
{
    g_autofree char *path = item->is_copy ? NULL : stored_item_path(item, verification->model->home);
    g_autoptr(GError) problem = NULL;
    counts->files++;
    counts->bytes += item->copy.bytes;
    if (item->is_copy ? history_store_check(store, &item->copy, &problem)
                      : check_own(verification, item, path, counts, &problem))
        return;
    if (inventory_has_dropped(verification->catalog, item))
        return;
    if (problem->code != DAYBOOK_ERROR_DAMAGED) {
        g_propagate_error(error, g_steal_pointer(&problem));
    } else if (!item->is_live) {
        tell_with(verification, problem, "; only a version that was replaced is lost with it");
    } else if (path && fetch_copy(verification, cube, path)) {
        counts->mended++;
        tell_with(verification, problem, "; its copy in the history store has taken its place");
    } else {
        if (path) {
            hint_way_back(item, &problem);
            g_hash_table_add(verification->doubted, g_steal_pointer(&path));
        }
        verification_report(verification, counts, g_steal_pointer(&problem));
    }
}

bool verify_items(Verification *verification, const CubeModel *cube, const GPtrArray *items,
                  FileCounts *counts, GError **error)
{
    g_autoptr(HistoryStore) store = NULL;
    if (items->len && ((const StoredItem *)items->pdata[0])->is_copy &&
        !(store = history_store_open(verification->model, cube, error)))
        return false;
    for (guint i = 0; i < items->len && !*error; i++) {
        const StoredItem *item = items->pdata[i];
        g_autofree char *message = g_strdup_printf("%s: reading %s", cube->name, item->name);
        verification->upkeep->on_progress(message, i, items->len, verification->upkeep->data);
        verify_item(verification, cube, store, item, counts, error);
    }
    return !*error;
}

static bool check_replica_file(const Verification *verification, const char *path, GError **error)
{
    if (g_str_has_suffix(path, ".db"))
        return sqlite_file_check(path, error) ||
               error_hint(error, "stop the replica and delete that file; it then copies its tables again");
    return !g_str_has_suffix(path, ".parquet") || read_through(verification, path, error) ||
           error_hint(error, "copy it from a backup or, if its date is loaded, delete it");
}

void verify_replica(Verification *verification, const char *name, FileCounts *counts)
{
    g_autofree char *folder = replica_folder(verification->model->home, name);
    GError *unlisted = NULL;
    g_autoptr(GPtrArray) names = file_list_tree(folder, &unlisted);
    if (unlisted)
        verification_report(verification, counts, unlisted);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autoptr(GError) problem = NULL;
        bool is_sound = check_replica_file(verification, path, &problem);
        struct stat status;
        if (stat(path, &status) != 0)
            continue;
        counts->files++;
        counts->bytes += status.st_size;
        if (!is_sound)
            verification_report(verification, counts, g_steal_pointer(&problem));
    }
}
