#include "mart/collector.h"

#include "base/file.h"
#include "mart/catalog_sql.h"
#include "mart/lock.h"

#define NOT_KEPT                                                                                             \
    " AND NOT EXISTS (SELECT 1 FROM revisions WHERE revisions.cube = parts.cube AND is_kept"                 \
    " AND revisions.date = parts.date AND version > born AND version <= died)"

/* `also` is a further condition on the rows to drop. */
static bool drop_unseen_rows(Catalog *catalog, const char *cube, const char *table, const char *also,
                             GError **error)
{
    g_autofree char *select = g_strdup_printf(
        "SELECT DISTINCT born, died FROM %s WHERE cube = ? AND died IS NOT NULL%s", table, also);
    g_autoptr(GString) unseen = g_string_new(NULL);
    g_auto(Rows) rows = catalog_rows(catalog, select, BIND(TEXT(cube)));
    while (rows_next(&rows))
        if (!lock_versions_are_held(catalog_home(catalog), rows_integer(&rows, 0), rows_integer(&rows, 1)))
            g_string_append_printf(unseen, "%s(%" G_GINT64_FORMAT ", %" G_GINT64_FORMAT ")",
                                   unseen->len ? ", " : "", rows_integer(&rows, 0), rows_integer(&rows, 1));
    if (!rows_finish(&rows, error))
        return false;
    g_autofree char *delete = g_strdup_printf(
        "DELETE FROM %s WHERE cube = ? AND (born, died) IN (VALUES %s)%s", table, unseen->str, also);
    return unseen->len == 0 || catalog_run(catalog, delete, BIND(TEXT(cube)), error);
}

static bool drop_unseen(Catalog *catalog, const char *cube, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    return transaction && drop_unseen_rows(catalog, cube, "parts", NOT_KEPT, error) &&
           drop_unseen_rows(catalog, cube, "manifests", "", error) &&
           drop_unseen_rows(catalog, cube, "cube_files", "", error) && transaction_commit(transaction, error);
}

/* Removes every file of the area that the query does not name. */
static bool sweep(Catalog *catalog, const char *cube, Area area, const char *select, GError **error)
{
    g_autoptr(GHashTable) needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(Rows) rows = catalog_rows(catalog, select, BIND(TEXT(cube)));
    while (rows_next(&rows))
        g_hash_table_add(needed, g_strdup(rows_text(&rows, 0)));
    if (!rows_finish(&rows, error))
        return false;

    g_autofree char *folder = home_folder(catalog_home(catalog), area, cube);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    bool is_settled = false;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_hash_table_contains(needed, name))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if ((!is_settled && !catalog_settle(catalog, error)) || !file_remove_tree(path, error))
            return false;
        is_settled = true;
    }
    return true;
}

/* The file of a part that has left stays while a reader holds a version from before. */
static bool sweep_mart(Catalog *catalog, const char *cube, GError **error)
{
    int64_t needed_from = INT64_MAX;
    g_auto(Rows) rows = catalog_rows(
        catalog, "SELECT DISTINCT departed FROM parts WHERE cube = ? AND departed ORDER BY 1 DESC",
        BIND(TEXT(cube)));
    while (rows_next(&rows) && lock_versions_are_held(catalog_home(catalog), 0, rows_integer(&rows, 0)))
        needed_from = rows_integer(&rows, 0);
    g_autofree char *select = g_strdup_printf(
        "SELECT file FROM parts WHERE cube = ? AND coalesce(departed >= %" G_GINT64_FORMAT ", 1)",
        needed_from);
    return rows_finish(&rows, error) && sweep(catalog, cube, AREA_MART, select, error);
}

bool collect_replaced(Catalog *catalog, const char *cube, GError **error)
{
    return drop_unseen(catalog, cube, error) && sweep_mart(catalog, cube, error) &&
           sweep(catalog, cube, AREA_SUMMARIES, "SELECT file FROM summaries WHERE cube = ?", error) &&
           sweep(catalog, cube, AREA_TRACES,
                 "SELECT file FROM parts WHERE cube = ? AND died IS NULL AND departed UNION SELECT "
                 "'" TRACES_RECIPE "'",
                 error) &&
           sweep(catalog, cube, AREA_CUBE, "SELECT file FROM cube_files WHERE cube = ?", error);
}

static bool expire_revisions(Catalog *catalog, const CubeModel *cube, GError **error)
{
    return catalog_run(
        catalog,
        "UPDATE revisions SET is_kept = 0 WHERE cube = ? AND is_kept AND time + ? * 86400 <= unixepoch()",
        BIND(TEXT(cube->name), INTEGER(cube->undo_days)), error);
}

#define LOOKUP_VERSIONS "SELECT DISTINCT value ->> 'version' FROM parts, json_each(lookups) WHERE cube = ?1"

static bool forget_checksums(Catalog *catalog, const char *cube, GError **error)
{
    return catalog_run(
        catalog,
        "DELETE FROM checksums WHERE cube = ?1 AND file NOT IN (SELECT file FROM parts WHERE cube = ?1"
        " UNION ALL SELECT file FROM summaries WHERE cube = ?1 UNION ALL " LOOKUP_VERSIONS ")",
        BIND(TEXT(cube)), error);
}

bool collect_all(Catalog *catalog, const CubeModel *model, GError **error)
{
    const char *cube = model->name;
    g_autofree char *staging = home_folder(catalog_home(catalog), AREA_STAGING, cube);
    return file_remove_tree(staging, error) && expire_revisions(catalog, model, error) &&
           collect_replaced(catalog, cube, error) &&
           sweep(catalog, cube, AREA_LOOKUPS, LOOKUP_VERSIONS, error) &&
           forget_checksums(catalog, cube, error);
}
