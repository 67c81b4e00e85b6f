/* What the files of a target share. */
#pragma once

#include "replica/target/layout.h"
#include "replica/target/target.h"
#include "sources/driver.h"

/* Rows on their way into one table. */
typedef struct {
    Target *target;
    const Layout *layout;
    const char *into; /* quoted: the layout's table, or a stage */
    WriteKind kind;
} Writing;

/* Writes a batch that has passed layout_check_rows. */
typedef bool BatchWriter(const Writing *writing, const RowBatch *batch, GError **error);

struct Target {
    Database database; /* the caller's, made writable */
    Db *db;
    const TargetDialect *dialect;
    BatchWriter *write;
    size_t longest_statement; /* in bytes */
    GHashTable *layouts;      /* of the tables that have been written, by name */
    GHashTable *used_stages;  /* their names, while they may hold rows */
    GHashTable *checked;      /* the tables that target_check has seen, by their folded names */
};

/* target.c */

/* Takes over `sql`. */
bool target_run(Target *target, char *sql, GError **error);
GPtrArray *target_ask(Target *target, char *sql, GError **error);
GArray *target_describe(Target *target, char *sql, GError **error);
/* The text in quotes, for the caller to free. */
char *target_literal(const Target *target, const char *text);
/* Returns `is_done`. A fault that the database found with a statement becomes DAYBOOK_ERROR_INPUT. */
bool target_outcome(bool is_done, GError **error);

/* literal_writer.c: rows spelled into SQL, for MySQL, and for PostgreSQL when they are few. */

BatchWriter literal_write;

/* sqlite_writer.c */

BatchWriter sqlite_write;
/* Makes the file if it is not there. */
bool sqlite_target_make(const Database *database, GError **error);
void sqlite_target_wait_long(Target *target);

/* How SQLite is to store a cell that is not NULL. */
typedef struct {
    enum {
        STORED_INTEGER,
        STORED_REAL,
        STORED_TEXT,
        STORED_BLOB
    } class;
    int64_t integer;
    double real;
    const char *bytes; /* in the batch or in `scratch` */
    size_t length;
} StoredValue;

StoredValue sqlite_stored_value(const Layout *layout, const RowBatch *batch, size_t column, size_t row,
                                GString *scratch);
/* An INSERT or a DELETE with a mark for each column, or for each of the key in the order of the columns. */
char *writing_statement(const Writing *writing);

/* sqlite_widen.c */

bool sqlite_widen(Target *target, const Layout *before, const Layout *after, GError **error);

/* odbc_writer.c */

BatchWriter odbc_write;
bool odbc_target_begin(Target *target, GError **error);
bool odbc_target_commit(Target *target, GError **error);
