/* One connection to a database of any kind, for one thread at a time, and the SQL that it runs.
 *
 * Failures have these codes: DAYBOOK_ERROR_UNREACHABLE if the connection cannot be made or was lost,
 * DAYBOOK_ERROR_QUERY if the database finds fault with the SQL or knows no such table, and
 * DAYBOOK_ERROR_FAILED for the rest, a refused password among them. */
#pragma once

#include "sources/database.h"
#include "sources/row_batch.h"

/* How a database reads SQL. */
typedef struct {
    char quote[2];          /* before and after a name. Inside it, the second is doubled */
    bool backslash_escapes; /* in '...' and "..." */
    bool hash_comments;     /* # to the end of the line */
    bool dollar_quotes;     /* $tag$...$tag$ and E'...' */
    bool nulls_last;        /* in ascending order */
    bool zero_date_is_null; /* IS NULL may hold for 0000-00-00, while <=> NULL does not */
} Dialect;

/* A driver's own struct begins with it. */
typedef struct {
    const Driver *driver;
    const Database *database;
    Dialect dialect;
    bool wants_ranges; /* even alone: it may hold a whole result, and its transaction sees one state */
    StopHook *hook;
} Db;

/* The session reads and writes UTF-8. The database must outlive it. */
Db *db_connect(const Database *database, GError **error);
void db_close(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)

/* Which database it is, also through ODBC: postgresql, mysql, sqlite, oracle, sqlserver, openedge or other.
 */
const char *db_product(const Db *db);

/* A value to put into SQL, spelled as DbKind shows. DB_TEXT leaves it to the database to choose the type. */
typedef struct {
    DbKind kind;
    char *text;
} DbValue;

/* A statement. Names and values go in through the calls below, never through printf. It can run on any
 * connection to the same database. */
typedef struct {
    GString *text;
    GArray *values; /* of DbValue: those that the driver binds to its marks in the text */
    bool is_users;  /* a user wrote some of it, and means the days and hours of the database's own zone */
} DbSql;

DbSql *db_sql_new(const char *text);
void db_sql_free(DbSql *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbSql, db_sql_free)

void db_sql_add(DbSql *sql, const char *text);
void db_sql_add_sql(DbSql *sql, const DbSql *more);
void db_sql_add_name(DbSql *sql, const Db *db, const char *name);

void db_sql_add_value(DbSql *sql, Db *db, DbKind kind, const char *text);

/* These three give text for the caller to free. The first puts it between quote[0] and quote[1], and doubles
 * the latter inside it. */
char *db_enclose(const char *quote, const char *text);
char *db_quote_name(const Db *db, const char *name);
/* The parts of a name, with dots between them. */
char *db_quote_path(const Db *db, char *const *parts);

/* Runs a statement that gives no rows. */
bool db_run(Db *db, const DbSql *sql, GError **error);
bool db_run_text(Db *db, const char *text, GError **error);

/* Ends the transaction of Driver.begin. */
bool db_end_reading(Db *db, GError **error);

/* The DbColumn of a query, without fetching its rows. */
GArray *db_describe(Db *db, const DbSql *sql, GError **error);

/* Streams a query's rows in batches. `columns` come from db_describe, of a query with the same columns. If
 * `receive` fails, the connection is good only for closing. */
bool db_read(Db *db, const DbSql *sql, const GArray *columns, RowReceiver *receive, void *data,
             GError **error);

/* A small result: an array of rows, each an array of spelled cells, with NULL for NULL. */
GPtrArray *db_ask(Db *db, const DbSql *sql, GError **error);
GPtrArray *db_ask_text(Db *db, const char *text, GError **error);
#define DB_ANSWER(rows, row, column) ((const char *)((const GPtrArray *)(rows)->pdata[row])->pdata[column])

/* An index that can find a range of its columns: a B-tree over plain columns and all rows. */
typedef struct {
    char **columns;
    bool is_primary, is_unique;
    bool is_scattered; /* the table is large, and not known to be stored in this order */
} DbIndex;

typedef struct {
    char *name;      /* quoted, as FROM takes it */
    GArray *indexes; /* of DbIndex; the primary key first, then those that are unique */
    char **hidden;   /* columns that * leaves out, or NULL. They are read only if asked for by name */
    int64_t pages;   /* how many add_pages can choose from, or 0 */
    int64_t rows;    /* an estimate, or 0 */
} DbTable;

/* `name` is a table or a view as a user would write it: loans, bank.loans, "Loan Book". */
DbTable *db_find_table(Db *db, const char *name, GError **error);
void db_table_free(DbTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbTable, db_table_free)
