/* What the files of the driver for SQLite share. */
#pragma once

#include "sources/driver.h"

#include <sqlite3.h>

typedef struct {
    Db db;
    sqlite3 *handle;
} SqliteDb;

typedef sqlite3_stmt SqliteDbStatement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqliteDbStatement, sqlite3_finalize)

static inline sqlite3 *sqlite_db_handle(const Db *db)
{
    return ((const SqliteDb *)db)->handle;
}

/* sqlite.c */

char *sqlite_db_path(const Database *database);
/* The code for one of SQLite's statuses. */
DaybookError sqlite_db_error_code(int status);
/* Reports the connection's last error. */
bool sqlite_db_fail(const Db *db, GError **error);
/* With its values bound. */
sqlite3_stmt *sqlite_db_prepare(const Db *db, const DbSql *sql, GError **error);

/* sqlite_rows.c */

bool sqlite_db_describe(Db *db, const DbSql *sql, GArray *columns, GError **error);
bool sqlite_db_read(Db *db, const DbSql *sql, RowBatch *batch, GError **error);

/* sqlite_catalogue.c */

bool sqlite_db_find_table(Db *db, const char *name, DbTable *table, GError **error);

/* sqlite_shape.c */

GPtrArray *sqlite_db_ask_catalogue(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                                   GError **error);
