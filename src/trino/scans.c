#include "trino/scans.h"

#include "base/sql.h"
#include "query/sql/expression.h"
#include "trino/columns.h"

#include <stdlib.h>
#include <string.h>

/* Past hive.domain-compaction-threshold, Trino would open every file between the first and the last. */
#define MOST_FILES_IN_A_SCAN 1000
#define DIGEST_LENGTH 20

static void scan_free(void *data)
{
    TrinoScan *scan = data;
    g_free(scan->table);
    g_free(scan->definition);
    g_free(scan->columns);
    g_ptr_array_unref(scan->parts);
    g_ptr_array_unref(scan->paths);
    g_free(scan);
}

void trino_schema_name(GString *sql, const TrinoSetting *setting)
{
    sql_name(sql, setting->catalog);
    sql_name(g_string_append_c(sql, '.'), setting->schema);
}

static char *location_of(const HistoryStore *store, const char *key)
{
    g_autofree char *address = history_store_address(store, key);
    return g_strconcat(address[0] == '/' ? "file://" : "", address, NULL);
}

static char *table_definition(const HistoryStore *store, const char *folder, const Part *part)
{
    g_autofree char *location = location_of(store, folder);
    GString *sql = g_string_new("(");
    trino_stored_columns(sql, part);
    sql_text(g_string_append(sql, ") WITH (format = 'PARQUET', external_location = "), location);
    return g_string_free(g_string_append_c(sql, ')'), FALSE);
}

static char *table_name(const TrinoSetting *setting, const CubeModel *cube, const char *folder,
                        const char *definition)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, definition, -1);
    g_autofree char *name = g_strdup_printf("%.60s_%s_%.*s", cube->name, folder, DIGEST_LENGTH, digest);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    GString *sql = g_string_new(NULL);
    trino_schema_name(sql, setting);
    sql_name(g_string_append_c(sql, '.'), name);
    return g_string_free(sql, FALSE);
}

static bool can_join(const TrinoScan *scan, const char *table, const char *columns)
{
    return scan->parts->len < MOST_FILES_IN_A_SCAN && g_str_equal(scan->table, table) &&
           g_str_equal(scan->columns, columns);
}

/* The scan that has room for the part, which is added if there is none. */
static TrinoScan *scan_for(GPtrArray *scans, const TrinoSetting *setting, const HistoryStore *store,
                           const CubeModel *cube, const Part *part, GError **error)
{
    g_autofree char *columns = trino_read_columns(cube, part, error);
    if (!columns)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(part->copy.key);
    g_autofree char *definition = table_definition(store, folder, part);
    g_autofree char *table = table_name(setting, cube, folder, definition);
    for (guint i = scans->len; i > 0; i--)
        if (can_join(scans->pdata[i - 1], table, columns))
            return scans->pdata[i - 1];

    TrinoScan *scan = g_new(TrinoScan, 1);
    *scan = (TrinoScan){g_steal_pointer(&table), g_steal_pointer(&definition), g_steal_pointer(&columns),
                        g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(scans, scan);
    return scan;
}

GPtrArray *trino_scans_new(const TrinoSetting *setting, const HistoryStore *store, const CubeModel *cube,
                           const GPtrArray *parts, GError **error)
{
    g_autoptr(GPtrArray) scans = g_ptr_array_new_with_free_func(scan_free);
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        if (part->rows == 0)
            continue;
        TrinoScan *scan = scan_for(scans, setting, store, cube, part, error);
        if (!scan)
            return NULL;
        g_ptr_array_add(scan->parts, part);
        g_ptr_array_add(scan->paths, location_of(store, part->copy.key));
    }
    return g_steal_pointer(&scans);
}

void trino_scan_from(GString *sql, const TrinoScan *scan)
{
    g_string_append_printf(sql, " FROM %s WHERE \"$path\" IN (", scan->table);
    for (guint i = 0; i < scan->paths->len; i++)
        sql_text(g_string_append(sql, i ? "," : ""), scan->paths->pdata[i]);
    g_string_append_c(sql, ')');
}

char *trino_scans_with(const GPtrArray *scans)
{
    GString *sql = g_string_new(NULL);
    for (guint i = 0; i < scans->len; i++) {
        const TrinoScan *scan = scans->pdata[i];
        g_string_append_printf(sql, "%sscan%u AS (SELECT %s", i ? ",\n" : "", i, scan->columns);
        trino_scan_from(sql, scan);
        g_string_append_c(sql, ')');
    }
    return g_string_free(sql, scans->len == 0);
}

static Date date_at(const TrinoScan *scan, guint index)
{
    return ((const Part *)scan->parts->pdata[index])->date;
}

static bool is_wanted(Date date, const Date *dates, size_t n_dates)
{
    return n_dates && bsearch(&date, dates, n_dates, sizeof date, date_compare);
}

/* Tests `column` for each run of the scan's dates that are wanted. Trino skips the other files by their
 * statistics. */
static void append_runs(GString *sql, const TrinoScan *scan, const char *column, const Date *dates,
                        size_t n_dates)
{
    for (guint last = 0; last < scan->parts->len; last++) {
        Date first = date_at(scan, last);
        if (!is_wanted(first, dates, n_dates))
            continue;
        while (last + 1 < scan->parts->len && is_wanted(date_at(scan, last + 1), dates, n_dates))
            last++;
        g_string_append_printf(sql, "%s%s BETWEEN ", sql->len ? " OR " : "", column);
        sql_date(sql, &DIALECT_TRINO, first);
        sql_date(g_string_append(sql, " AND "), &DIALECT_TRINO, date_at(scan, last));
    }
}

static void select_nothing(GString *sql, const CubeModel *cube)
{
    for (guint i = 0; i < cube->columns->len; i++)
        DIALECT_TRINO.value(g_string_append(sql, i ? ", " : "SELECT "),
                            ((const Column *)cube->columns->pdata[i])->type, &VALUE_NONE);
    g_string_append(sql, " WHERE false");
}

void trino_scans_select(const CubeModel *cube, const Date *dates, size_t n_dates, GString *sql, void *data)
{
    const GPtrArray *scans = data;
    size_t start = sql->len;
    for (guint i = 0; i < scans->len; i++) {
        g_autoptr(GString) runs = g_string_new(NULL);
        append_runs(runs, scans->pdata[i], sql_column(cube->date, NULL).text, dates, n_dates);
        if (runs->len)
            g_string_append_printf(sql, "%sSELECT * FROM scan%u WHERE %s",
                                   sql->len > start ? " UNION ALL " : "", i, runs->str);
    }
    if (sql->len == start)
        select_nothing(sql, cube);
}
