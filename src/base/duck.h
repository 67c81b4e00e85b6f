/* An in-memory DuckDB with one connection, for one thread at a time. It never installs an extension. */
#pragma once

#include "base/error.h"

#include <duckdb.h>

typedef struct {
    duckdb_database database;
    duckdb_connection connection;
} Duck;

/* Work that outgrows DuckDB's share of memory spills into `scratch`, a folder that it makes when needed. */
Duck *duck_open(const char *scratch, GError **error);
void duck_close(Duck *duck);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Duck, duck_close)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_result, duckdb_destroy_result)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_data_chunk, duckdb_destroy_data_chunk)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_logical_type, duckdb_destroy_logical_type)

bool duck_run(Duck *duck, const char *sql, GError **error);
/* The caller destroys `result`, also after a failure. */
bool duck_query(Duck *duck, const char *sql, duckdb_result *result, GError **error);

/* A function whose result is a table. Its callbacks get `data` as their extra info. */
typedef struct {
    const char *name;
    void *data;
    duckdb_delete_callback_t free_data; /* or NULL */
    duckdb_table_function_bind_t bind;
    duckdb_table_function_init_t start, start_thread; /* the second may be NULL */
    duckdb_table_function_t produce;
    bool chooses_columns; /* it produces only those that a query reads */
} DuckTableFunction;

bool duck_register_table(Duck *duck, const DuckTableFunction *table, GError **error);
