#include "upkeep/inventory.h"

#include "embedded.h"
#include "mart/catalog_sql.h"

#include <errno.h>
#include <unistd.h>

Catalog *inventory_open_catalog(const char *home, const char *verb, GError **error)
{
    g_autofree char *catalog = catalog_path(home), *mart = home_folder(home, AREA_MART, NULL),
                    *replicas = replica_folder(home, NULL);
    if (access(catalog, F_OK) == 0 || errno != ENOENT || access(mart, F_OK) == 0 ||
        access(replicas, F_OK) == 0)
        return catalog_open(home, error);
    error_set(error, DAYBOOK_ERROR_USAGE, "there is nothing to %s in %s", verb, home);
    error_hint(error, "if that is on another disk, mount it");
    return NULL;
}

static void stored_item_free(void *data)
{
    StoredItem *item = data;
    g_free(item->cube);
    g_free(item->name);
    g_free(item->input);
    g_free(item->checksums);
    g_free(item);
}

static StoredItem *read_item(const Rows *rows)
{
    StoredItem *item = g_new(StoredItem, 1);
    *item = (StoredItem){
        .cube = g_strdup(rows_text(rows, 0)),
        .is_copy = g_str_equal(rows_text(rows, 1), "history"),
        .name = g_strconcat(rows_integer(rows, 9) ? HISTORY_REPLACED : "", rows_text(rows, 2), NULL),
        .is_live = rows_integer(rows, 3),
        .date = (Date)rows_integer(rows, 4),
        .input = g_strdup(rows_text(rows, 5)),
        .checksums = g_strdup(rows_text(rows, 6))};
    item->copy = (HistoryFile){item->name, rows_integer(rows, 7), (uint64_t)rows_integer(rows, 8)};
    while (!item->is_copy && !g_str_equal(area_name(item->area), rows_text(rows, 1)))
        item->area++;
    return item;
}

GPtrArray *inventory_load(Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(stored_item_free);
    g_auto(Rows) rows = catalog_rows(catalog, upkeep_inventory_sql, NULL);
    while (rows_next(&rows))
        g_ptr_array_add(items, read_item(&rows));
    return rows_finish(&rows, error) ? g_steal_pointer(&items) : NULL;
}

const char *stored_item_place(const StoredItem *item)
{
    return item->is_copy ? "history" : area_name(item->area);
}

char *stored_item_path(const StoredItem *item, const char *home)
{
    return g_build_filename(home, area_name(item->area), item->cube, item->name, NULL);
}

bool inventory_has_dropped(Catalog *catalog, const StoredItem *item)
{
    g_autofree char *sql = g_strdup_printf(
        "WITH listed (cube, area, file, a, b, c, d, e, f, is_aside) AS (%s) SELECT 1 FROM listed"
        " WHERE cube = ? AND area = ? AND iif(is_aside, '" HISTORY_REPLACED "', '') || file = ?",
        upkeep_inventory_sql);
    int64_t is_listed;
    return catalog_integer(catalog, sql,
                           BIND(TEXT(item->cube), TEXT(stored_item_place(item)), TEXT(item->name)),
                           &is_listed, NULL) &&
           !is_listed;
}
