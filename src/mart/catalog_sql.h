/* SQL on the catalog, for the modules that own its tables. Values are always bound, never printed.
 * fold(TEXT) is text_fold, size_text(BYTES) gives "1.2 MB", and is_running(BATCH) tells of
 * catalog_mark_running in any process. */
#pragma once

#include "mart/catalog.h"

#include <sqlite3.h>

typedef struct {
    enum {
        BINDING_END,
        BINDING_TEXT, /* NULL binds NULL */
        BINDING_INTEGER,
    } kind;
    const char *text;
    int64_t integer;
} Binding;

/* The values of a statement's parameters, as in BIND(TEXT(name), INTEGER(7)). With none, pass NULL. */
#define BIND(...) ((const Binding[]){__VA_ARGS__, {.kind = BINDING_END}})
#define TEXT(value)                                                                                          \
    {                                                                                                        \
        .kind = BINDING_TEXT, .text = (value)                                                                \
    }
#define INTEGER(value)                                                                                       \
    {                                                                                                        \
        .kind = BINDING_INTEGER, .integer = (value)                                                          \
    }

sqlite3 *catalog_connection(Catalog *catalog);
/* The mark lasts until the connection marks another batch, or is closed. */
bool catalog_mark_running(Catalog *catalog, int64_t batch, GError **error);
/* Reports the connection's last failure, and returns false. */
bool catalog_fail(Catalog *catalog, GError **error);

/* Runs one statement, and ignores any rows. */
bool catalog_run(Catalog *catalog, const char *sql, const Binding *values, GError **error);
/* The first column of the first row, or 0 if there is no row. */
bool catalog_integer(Catalog *catalog, const char *sql, const Binding *values, int64_t *integer,
                     GError **error);

/* The rows of a query. A failure ends them early, and rows_finish reports it:
 *
 *     g_auto(Rows) rows = catalog_rows(catalog, "SELECT name FROM users", NULL);
 *     while (rows_next(&rows))
 *         puts(rows_text(&rows, 0));
 *     return rows_finish(&rows, error);
 */
typedef struct {
    Catalog *catalog;
    sqlite3_stmt *statement;
    GError *error;
} Rows;

Rows catalog_rows(Catalog *catalog, const char *sql, const Binding *values);
bool rows_next(Rows *rows);
/* NULL for NULL. It lasts until the next row. */
const char *rows_text(const Rows *rows, int column);
int64_t rows_integer(const Rows *rows, int column);
bool rows_finish(Rows *rows, GError **error);
void rows_clear(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

/* Rolled back at the end of its scope, unless it was committed. */
typedef struct Catalog Transaction;

Transaction *catalog_begin_read(Catalog *catalog, GError **error);
Transaction *catalog_begin_write(Catalog *catalog, GError **error);
bool transaction_commit(Transaction *transaction, GError **error);
void transaction_end(Transaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transaction, transaction_end)
