/* Invariants:
 * - A row of `parts`, `manifests` or `cube_files` is seen by the versions from `born` up to, but not
 *   including, `died`. A batch sets both in the transaction that raises the version.
 * - A file is synced before a row names it, and is deleted only after its row is.
 * - A file that no row names is deleted only after catalog_settle.
 * - Only the holder of a cube's writer lock changes that cube's rows or folders. */
#include "mart/catalog_sql.h"

#include "base/file.h"
#include "base/text.h"
#include "embedded.h"
#include "mart/lock.h"
#include "mart/sqlite_file.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    CATALOG_FORMAT = 6
};

struct Catalog {
    char *home;
    sqlite3 *connection;
    Lock *batch; /* that it began last, or NULL */
};

static bool run_script(Catalog *catalog, const char *script, GError **error)
{
    return sqlite3_exec(catalog->connection, script, NULL, NULL, NULL) == SQLITE_OK ||
           catalog_fail(catalog, error);
}

static bool start_catalog(Catalog *catalog, GError **error)
{
    /* To a new catalog every stored file is an orphan, which the collector would delete. */
    g_autofree char *mart = home_folder(catalog->home, AREA_MART, NULL);
    if (g_file_test(mart, G_FILE_TEST_EXISTS)) {
        error_set(error, DAYBOOK_ERROR_DAMAGED, "%s holds data, but its catalog.db is missing or empty",
                  catalog->home);
        return error_hint(error,
                          "put a whole backup in the folder's place, or move the folder away to start again");
    }
    return run_script(catalog, "PRAGMA journal_mode = WAL", error);
}

static bool write_format(Catalog *catalog, GError **error)
{
    g_autofree char *stamp = g_strdup_printf("PRAGMA user_version = %d", CATALOG_FORMAT);
    return run_script(catalog, stamp, error);
}

/* Any page would do, and this one is written even if it stays the same. */
bool catalog_settle(Catalog *catalog, GError **error)
{
    return write_format(catalog, error);
}

/* A new catalog takes the same steps as an old one, so the two cannot come to differ. */
static bool migrate(Catalog *catalog, int64_t format, GError **error)
{
    static const char *const steps[CATALOG_FORMAT] = {mart_catalog_sql,   mart_catalog_2_sql,
                                                      mart_catalog_3_sql, mart_catalog_4_sql,
                                                      mart_catalog_5_sql, mart_catalog_6_sql};
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    if (!transaction)
        return false;
    for (; format < CATALOG_FORMAT; format++)
        if (!run_script(catalog, steps[format], error))
            return false;
    return write_format(catalog, error) && transaction_commit(transaction, error);
}

static void sql_fold(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const char *text = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_text(context, text ? text_fold(text) : NULL, -1, g_free);
}

static void sql_size_text(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    double bytes = sqlite3_value_double(values[0]);
    char *text = bytes >= 1e9   ? g_strdup_printf("%.1f GB", bytes / 1e9)
                 : bytes >= 1e6 ? g_strdup_printf("%.1f MB", bytes / 1e6)
                                : g_strdup_printf("%.1f kB", bytes / 1e3);
    sqlite3_result_text(context, text, -1, g_free);
}

static void sql_is_running(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    sqlite3_result_int(context,
                       lock_batch_is_held(sqlite3_user_data(context), sqlite3_value_int64(values[0])));
}

/* SQLite gives the files that it makes later the same permissions. */
static bool close_to_others(const Catalog *catalog, GError **error)
{
    g_autofree char *path = catalog_path(catalog->home);
    return chmod(path, 0600) == 0 || errno == EPERM || error_from_errno(error, "write", path);
}

static bool check_format(Catalog *catalog, GError **error)
{
    /* SQLite does not wait for another process while it changes the journal mode. */
    g_autoptr(Lock) lock = lock_setup(catalog->home, error);
    int64_t format;
    if (!lock || !catalog_integer(catalog, "PRAGMA user_version", NULL, &format, error))
        return false;
    if (format == CATALOG_FORMAT)
        return true;
    if (format >= 0 && format < CATALOG_FORMAT)
        return close_to_others(catalog, error) && (format > 0 || start_catalog(catalog, error)) &&
               migrate(catalog, format, error);
    error_set(error, DAYBOOK_ERROR_FAILED,
              "%s was written by a newer daybook: its format is %" G_GINT64_FORMAT ", and this one reads %d",
              catalog->home, format, CATALOG_FORMAT);
    return error_hint(error, "upgrade daybook");
}

Catalog *catalog_open(const char *home, GError **error)
{
    if (!file_make_folder(home, error))
        return NULL;
    g_autoptr(Catalog) catalog = g_new0(Catalog, 1);
    catalog->home = g_strdup(home);
    g_autofree char *path = catalog_path(home);
    if (sqlite3_open(path, &catalog->connection) != SQLITE_OK) {
        catalog_fail(catalog, error);
        return NULL;
    }
    sqlite3_busy_timeout(catalog->connection, BUSY_TIMEOUT_MS);
    sqlite3_create_function(catalog->connection, "fold", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                            sql_fold, NULL, NULL);
    sqlite3_create_function(catalog->connection, "is_running", 1, SQLITE_UTF8, catalog->home, sql_is_running,
                            NULL, NULL);
    sqlite3_create_function(catalog->connection, "size_text", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                            sql_size_text, NULL, NULL);
    if (!check_format(catalog, error) ||
        !run_script(catalog, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON", error))
        return NULL;
    return g_steal_pointer(&catalog);
}

void catalog_close(Catalog *catalog)
{
    sqlite3_close(catalog->connection);
    g_clear_pointer(&catalog->batch, lock_release);
    g_free(catalog->home);
    g_free(catalog);
}

bool catalog_version(Catalog *catalog, int64_t *version, GError **error)
{
    return catalog_integer(catalog, "SELECT version FROM state", NULL, version, error);
}

const char *catalog_home(const Catalog *catalog)
{
    return catalog->home;
}

sqlite3 *catalog_connection(Catalog *catalog)
{
    return catalog->connection;
}

bool catalog_mark_running(Catalog *catalog, int64_t batch, GError **error)
{
    g_clear_pointer(&catalog->batch, lock_release);
    catalog->batch = lock_batch(catalog->home, batch, error);
    return catalog->batch != NULL;
}

bool catalog_check(Catalog *catalog, GError **error)
{
    g_autofree char *path = catalog_path(catalog->home);
    return sqlite_file_check(path, error) ||
           error_hint(error, "put a whole backup in the place of %s", catalog->home);
}
