/* Trino passes over a file that it does not find, so the files are counted before a query and again after it.
 * They never change and their names are never used again, so one that is whole both times was read. */
#include "trino/trino.h"

#include "trino/rows.h"
#include "trino/scans.h"

struct Trino {
    const Model *model;
    atomic_bool is_stopping;
    GRWLock running; /* each query holds it to read */
};

Trino *trino_new(const Model *model)
{
    Trino *trino = g_new0(Trino, 1);
    trino->model = model;
    g_rw_lock_init(&trino->running);
    return trino;
}

void trino_free(Trino *trino)
{
    g_rw_lock_clear(&trino->running);
    g_free(trino);
}

void trino_stop(Trino *trino)
{
    atomic_store(&trino->is_stopping, true);
    g_rw_lock_writer_lock(&trino->running);
    g_rw_lock_writer_unlock(&trino->running);
}

/* Another process may be creating the same thing, and then either may lose. */
static bool create(TrinoClient *client, const char *sql, GError **error)
{
    return trino_client_run(client, sql, NULL, NULL, NULL) ||
           trino_client_run(client, sql, NULL, NULL, error);
}

static bool register_tables(TrinoClient *client, const TrinoSetting *setting, const GPtrArray *scans,
                            GError **error)
{
    g_autoptr(GString) sql = g_string_new("CREATE SCHEMA IF NOT EXISTS ");
    trino_schema_name(sql, setting);
    if (trino_client_met(client, "SCHEMA_NOT_FOUND") && !create(client, sql->str, error))
        return false;
    for (guint i = 0; i < scans->len; i++) {
        const TrinoScan *scan = scans->pdata[i];
        g_string_printf(sql, "CREATE TABLE IF NOT EXISTS %s %s", scan->table, scan->definition);
        if (!create(client, sql->str, error))
            return false;
    }
    return true;
}

static bool keep_by_path(const json_t *rows, void *found, GError **error)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (json_object_set(found, json_string_value(json_array_get(row, 0)), row) != 0)
            return trino_fail_reply(error);
    }
    return true;
}

/* `found` is the file's path, bytes and rows, or NULL. */
static bool check_file(const Part *part, const char *path, const json_t *found, GError **error)
{
    int64_t bytes = json_integer_value(json_array_get(found, 1));
    int64_t rows = json_integer_value(json_array_get(found, 2));
    if (bytes == part->copy.bytes && rows == part->rows)
        return true;
    if (found)
        error_set(error, DAYBOOK_ERROR_DAMAGED,
                  "%s is not the file that was archived for %s: its size or its number of rows differs", path,
                  date_text(part->date).text);
    else
        error_set(error, DAYBOOK_ERROR_DAMAGED, "Trino does not find %s, which holds %s", path,
                  date_text(part->date).text);
    return error_hint(error, "put the file back from a backup; if it is there, check that Trino sees the "
                             "same store and does not cache its listings");
}

/* Trino takes the counts from the files' footers. */
static bool check_files(TrinoClient *client, const GPtrArray *scans, GError **error)
{
    if (scans->len == 0)
        return true;
    g_autoptr(GString) sql = g_string_new("SELECT path, bytes, count(*) FROM (");
    for (guint i = 0; i < scans->len; i++) {
        g_string_append_printf(sql, "%sSELECT \"$path\", \"$file_size\"", i ? " UNION ALL " : "");
        trino_scan_from(sql, scans->pdata[i]);
    }
    g_string_append(sql, ") AS files(path, bytes) GROUP BY path, bytes");
    json_auto_t *found = json_object();
    if (!trino_client_run(client, sql->str, keep_by_path, found, error))
        return false;
    for (guint i = 0; i < scans->len; i++) {
        const TrinoScan *scan = scans->pdata[i];
        for (guint file = 0; file < scan->paths->len; file++) {
            const char *path = scan->paths->pdata[file];
            if (!check_file(scan->parts->pdata[file], path, json_object_get(found, path), error))
                return false;
        }
    }
    return true;
}

/* Tables are created only when Trino misses one, so a query usually needs no right but to read. */
static bool prepare_tables(TrinoClient *client, const TrinoSetting *setting, const GPtrArray *scans,
                           GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (check_files(client, scans, &failure))
        return true;
    if (trino_client_met(client, "SCHEMA_NOT_FOUND") || trino_client_met(client, "TABLE_NOT_FOUND"))
        return register_tables(client, setting, scans, error) && check_files(client, scans, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

Result *trino_execute(Trino *trino, const HistoryStore *store, const Query *query, const GPtrArray *parts,
                      Budget *budget, GError **error)
{
    g_autoptr(GRWLockReaderLocker) running = g_rw_lock_reader_locker_new(&trino->running);
    g_autoptr(GPtrArray) scans = trino_scans_new(trino->model->trino, store, query->cube, parts, error);
    g_autoptr(TrinoClient) client =
        scans ? trino_client_new(trino->model, budget, &trino->is_stopping, error) : NULL;
    if (!client || !prepare_tables(client, trino->model->trino, scans, error))
        return NULL;
    g_autofree char *with = trino_scans_with(scans);
    SqlTarget target = {&DIALECT_TRINO, &(RowSource){trino_scans_select, scans}, with};
    g_autoptr(Result) result = trino_read_result(client, query, &target, budget, error);
    return result && check_files(client, scans, error) ? g_steal_pointer(&result) : NULL;
}
