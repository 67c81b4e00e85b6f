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
