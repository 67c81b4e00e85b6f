#include "base/duck.h"

Duck *duck_open(const char *scratch, GError **error)
{
    duckdb_config config;
    duckdb_create_config(&config);
    duckdb_set_config(config, "autoinstall_known_extensions", "false");
    duckdb_set_config(config, "autoload_known_extensions", "false");
    duckdb_set_config(config, "temp_directory", scratch);

    g_autoptr(Duck) duck = g_new0(Duck, 1);
    char *message = NULL;
    bool opened = duckdb_open_ext(NULL, &duck->database, config, &message) == DuckDBSuccess &&
                  duckdb_connect(duck->database, &duck->connection) == DuckDBSuccess;
    duckdb_destroy_config(&config);
    if (!opened) {
        error_set(error, DAYBOOK_ERROR_FAILED, "cannot start DuckDB: %s",
                  message ? message : "no connection");
        duckdb_free(message);
        return NULL;
    }
    return g_steal_pointer(&duck);
}

void duck_close(Duck *duck)
{
    duckdb_disconnect(&duck->connection);
    duckdb_close(&duck->database);
    g_free(duck);
}

bool duck_query(Duck *duck, const char *sql, duckdb_result *result, GError **error)
{
    if (duckdb_query(duck->connection, sql, result) == DuckDBSuccess)
        return true;
    return error_set(error, DAYBOOK_ERROR_FAILED, "%s", duckdb_result_error(result));
}

bool duck_run(Duck *duck, const char *sql, GError **error)
{
    g_auto(duckdb_result) result = {0};
    return duck_query(duck, sql, &result, error);
}
