/* What the files of the driver for MySQL and MariaDB share. The library owns the prefix mysql_, so these have
 * mysql_db_. */
#pragma once

#include "sources/driver.h"

#include <mysql.h>

typedef struct {
    Db db;
    MYSQL *handle;
    unsigned long id;    /* the server's number for the connection */
    bool is_in_own_zone; /* the session is in the server's time zone, and not in UTC */
} MysqlDb;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(MYSQL, mysql_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MYSQL_RES, mysql_free_result)

static inline MYSQL *mysql_db_handle(const Db *db)
{
    return ((const MysqlDb *)db)->handle;
}

/* mysql_connect.c */

/* Another connection to the database of `db`, whose session is as the server set it. */
MYSQL *mysql_db_dial(const Db *db, GError **error);
/* The same, for reading a long stream that is never silent for that long. Unless the URL says otherwise, it
 * is compressed where it leaves this machine. */
MYSQL *mysql_db_dial_stream(const Db *db, unsigned silent_seconds, GError **error);
/* The code for one of the server's or the library's errors. `otherwise` is for those of no known class. */
DaybookError mysql_db_error_code(unsigned number, const char *state, DaybookError otherwise);
/* Reports the last error of `handle`. */
bool mysql_db_fail(const Db *db, MYSQL *handle, GError **error);
/* Runs a statement that gives no rows. */
bool mysql_db_run(const Db *db, const char *text, GError **error);
/* The whole of a small result, as text. */
MYSQL_RES *mysql_db_ask(const Db *db, const char *text, GError **error);

/* mysql_rows.c */

/* In DbColumn.native. */
enum {
    MYSQL_DB_LONG = 1, /* a value may be longer than the server's string functions allow */
};

bool mysql_db_describe(Db *db, const DbSql *sql, GArray *columns, GError **error);
bool mysql_db_read(Db *db, const DbSql *sql, RowBatch *batch, GError **error);

/* mysql_types.c */

DbColumn mysql_db_column(const MYSQL_FIELD *field);
/* Puts the value that a row of the binary protocol has at `at`, and returns the place of the next. */
uint8_t *mysql_db_put(RowBatch *batch, size_t column, const MYSQL_FIELD *field, uint8_t *at);

/* mysql_catalogue.c */

bool mysql_db_find_table(Db *db, const char *name, DbTable *table, GError **error);
/* Fails with DAYBOOK_ERROR_DENIED if the tables, as begin_together takes them, may include one whose engine
 * has no transactions. */
bool mysql_db_check_engines(Db *db, char *const *tables, GError **error);

/* mysql_snapshot.c */

bool mysql_db_begin(Db *db, GError **error);
bool mysql_db_begin_together(Db *const *dbs, size_t count, char *const *tables, GError **error);
/* The same. Unless it is NULL, `meanwhile` runs while no writer can change the tables. */
typedef bool MysqlLockedStep(const Db *locker, void *data, GError **error);
bool mysql_db_begin_locked(Db *const *dbs, size_t count, char *const *tables, MysqlLockedStep *meanwhile,
                           void *data, GError **error);

/* mysql_shape.c */

GPtrArray *mysql_db_ask_catalogue(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                                  GError **error);
