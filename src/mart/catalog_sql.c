#include "mart/catalog_sql.h"

bool catalog_fail(Catalog *catalog, GError **error)
{
    sqlite3 *connection = catalog_connection(catalog);
    int code = sqlite3_errcode(connection);
    bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    error_set(error, damaged ? DAYBOOK_ERROR_DAMAGED : DAYBOOK_ERROR_FAILED, "%s/catalog.db: %s",
              catalog_home(catalog), sqlite3_errmsg(connection));
    return damaged && error_hint(error, "put a whole backup in the place of %s", catalog_home(catalog));
}

static bool bind(sqlite3_stmt *statement, const Binding *values)
{
    for (int i = 0; values && values[i].kind != BINDING_END; i++) {
        int code = values[i].kind == BINDING_TEXT
                       ? sqlite3_bind_text(statement, i + 1, g_strdup(values[i].text), -1, g_free)
                       : sqlite3_bind_int64(statement, i + 1, values[i].integer);
        if (code != SQLITE_OK)
            return false;
    }
    return true;
}

Rows catalog_rows(Catalog *catalog, const char *sql, const Binding *values)
{
    Rows rows = {.catalog = catalog};
    if (sqlite3_prepare_v2(catalog_connection(catalog), sql, -1, &rows.statement, NULL) != SQLITE_OK ||
        !bind(rows.statement, values))
        catalog_fail(catalog, &rows.error);
    return rows;
}

bool rows_next(Rows *rows)
{
    if (rows->error)
        return false;
    int code = sqlite3_step(rows->statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        catalog_fail(rows->catalog, &rows->error);
    return code == SQLITE_ROW;
}

const char *rows_text(const Rows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}

int64_t rows_integer(const Rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

bool rows_finish(Rows *rows, GError **error)
{
    g_clear_pointer(&rows->statement, sqlite3_finalize);
    if (!rows->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&rows->error));
    return false;
}

void rows_clear(Rows *rows)
{
    rows_finish(rows, NULL);
}

bool catalog_integer(Catalog *catalog, const char *sql, const Binding *values, int64_t *integer,
                     GError **error)
{
    g_auto(Rows) rows = catalog_rows(catalog, sql, values);
    bool more = rows_next(&rows);
    *integer = more ? rows_integer(&rows, 0) : 0;
    /* A statement that writes only commits, and so can still fail, on its last step. */
    while (more)
        more = rows_next(&rows);
    return rows_finish(&rows, error);
}

bool catalog_run(Catalog *catalog, const char *sql, const Binding *values, GError **error)
{
    int64_t ignored;
    return catalog_integer(catalog, sql, values, &ignored, error);
}

Transaction *catalog_begin_read(Catalog *catalog, GError **error)
{
    return catalog_run(catalog, "BEGIN", NULL, error) ? catalog : NULL;
}

Transaction *catalog_begin_write(Catalog *catalog, GError **error)
{
    return catalog_run(catalog, "BEGIN IMMEDIATE", NULL, error) ? catalog : NULL;
}

bool transaction_commit(Transaction *transaction, GError **error)
{
    return catalog_run(transaction, "COMMIT", NULL, error);
}

void transaction_end(Transaction *transaction)
{
    if (!sqlite3_get_autocommit(catalog_connection(transaction)))
        catalog_run(transaction, "ROLLBACK", NULL, NULL);
}
