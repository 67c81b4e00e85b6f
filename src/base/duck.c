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

bool duck_register_table(Duck *duck, const DuckTableFunction *table, GError **error)
{
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, table->name);
    duckdb_table_function_set_extra_info(function, table->data, table->free_data);
    duckdb_table_function_set_bind(function, table->bind);
    duckdb_table_function_set_init(function, table->start);
    duckdb_table_function_set_local_init(function, table->start_thread);
    duckdb_table_function_set_function(function, table->produce);
    duckdb_table_function_supports_projection_pushdown(function, table->chooses_columns);
    bool registered = duckdb_register_table_function(duck->connection, function) == DuckDBSuccess;
    duckdb_destroy_table_function(&function);
    return registered ||
           error_set(error, DAYBOOK_ERROR_FAILED, "DuckDB refused the function %s", table->name);
}
