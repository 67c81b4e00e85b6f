/* What the files of the driver for ODBC share. */
#pragma once

#include "sources/driver.h"

#include <sql.h>
#include <sqlext.h>

/* A column of a result, as its ODBC driver describes it. */
typedef struct {
    SQLSMALLINT type, scale;
    SQLULEN size;
    char name[64]; /* of the type, in the database's words and in lower case */
} OdbcType;

/* What ODBC does not tell of a kind of database. Any member may be NULL. */
typedef struct {
    const char *id;       /* as db_product gives it */
    const char *names[3]; /* parts of its SQL_DBMS_NAME, which the names of its drivers have too */
    const char *options;  /* for the connection string, where the user has not set them */
    const char *session[4];
    const char *read_only;  /* makes a session so, unless the database is_writable */
    const char *own_schema; /* a query for the schema in which a bare name is looked for */
    SQLUINTEGER isolation;  /* the highest level that holds no writer up, or 0 to leave it */
    const char *before;     /* runs before a transaction */
    const char *begin;      /* is the first statement of one */
    const char *sample;     /* a number from 0 to 1, at random for each row */
    const char
        *text_order; /* the types of text, between commas, that compare with a parameter as they sort */
    /* Where some drivers hold a whole result: a query for the tables that a transaction does not see in one
     * state. If there are none, results are kept small by reading in ranges. */
    const char *unversioned;
    /* Corrects the kind that the standard gives. */
    void (*adjust)(const OdbcType *type, DbColumn *column);
    /* An expression for the exact text of @, for the columns that `adjust` marks with ODBC_RESPELL. */
    const char *respell;
    bool is_narrow;  /* its driver passes UTF-8 as it is, and is better at that than at UTF-16 */
    bool sizes_hold; /* no value is longer than its column's size */
    bool is_untyped; /* any column may hold any value */
    /* Its driver holds whole results in a transaction that it knows of, so `begin` alone starts one. */
    bool keeps_autocommit;
    Dialect dialect; /* but for its quote and the order of NULLs, which ODBC does tell */
} OdbcProduct;

typedef struct {
    Db db;
    const OdbcProduct *product;
    SQLHENV environment;
    SQLHDBC connection;
    GMutex lock;      /* for `running` */
    SQLHSTMT running; /* or NULL */
} OdbcDb;

/* In DbColumn.native, above the column's size, which is 0 if it is long or not known. */
enum {
    ODBC_RESPELL = 1 << 30,
    ODBC_SIZE_MASK = ODBC_RESPELL - 1
};

/* odbc.c */

/* Whether a call on the connection succeeded. */
bool odbc_db_check(const OdbcDb *odbc, SQLRETURN status, GError **error);
bool odbc_db_set(const OdbcDb *odbc, SQLINTEGER attribute, uintptr_t value, GError **error);

/* odbc_products.c */

/* Never NULL. */
const OdbcProduct *odbc_product_of(const char *name);

/* odbc_statement.c */

/* A connection has one at a time. */
typedef struct {
    OdbcDb *odbc;
    SQLHSTMT handle;
    GPtrArray *bound; /* the memory that the ODBC driver has been pointed at */
} OdbcStatement;

OdbcStatement *odbc_statement_new(Db *db, GError **error);
/* With its values bound. */
OdbcStatement *odbc_statement_prepare(Db *db, const DbSql *sql, GError **error);
OdbcStatement *odbc_statement_run(Db *db, const DbSql *sql, GError **error);
void odbc_statement_free(OdbcStatement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OdbcStatement, odbc_statement_free)

/* Memory of zeros that lasts as long as the statement. */
void *odbc_statement_alloc(OdbcStatement *statement, size_t size);
/* Whether a call on the statement succeeded. */
bool odbc_statement_check(const OdbcStatement *statement, SQLRETURN status, GError **error);
/* Sets `value` to the whole of a cell of the current row, in that C type. Columns count from 0. */
bool odbc_statement_get(OdbcStatement *statement, size_t column, SQLSMALLINT c_type, GString *value,
                        bool *is_null, GError **error);
/* Reports the last error of a handle. `otherwise` is the code for those of no known class. */
bool odbc_db_fail(const OdbcDb *odbc, SQLSMALLINT type, SQLHANDLE handle, DaybookError otherwise,
                  GError **error);

/* odbc_types.c */

bool odbc_db_describe(Db *db, const DbSql *sql, GArray *columns, GError **error);
/* The C type in which to fetch a column. */
SQLSMALLINT odbc_db_c_type(const OdbcDb *odbc, const DbColumn *column);
/* The bytes that end a value of that C type. */
size_t odbc_terminator(SQLSMALLINT c_type);
/* Sets `text` to the UTF-8 of UTF-16. False if that has half of a pair. */
bool odbc_narrow(const void *wide, size_t bytes, GString *text);
/* Puts a value that was fetched in that C type. It overwrites `scratch`. */
void odbc_put(RowBatch *batch, size_t column, SQLSMALLINT c_type, const char *value, size_t length,
              GString *scratch);

/* odbc_rows.c */

bool odbc_db_read(Db *db, const DbSql *sql, RowBatch *batch, GError **error);

/* odbc_catalogue.c */

/* The columns of SQLPrimaryKeys, and then of SQLStatistics. */
enum {
    ODBC_KEY_COLUMN = 3,
    ODBC_KEY_POSITION,
    ODBC_NON_UNIQUE = 3,
    ODBC_INDEX_NAME = 5,
    ODBC_INDEX_TYPE,
    ODBC_INDEX_POSITION,
    ODBC_INDEX_COLUMN,
    ODBC_INDEX_FILTER = 12,
};

/* The first 13 columns of the rows of a catalogue call, as db_ask gives them but with "" for NULL. None if it
 * has failed. */
GPtrArray *odbc_catalogue_rows(OdbcStatement *statement, SQLRETURN status);
bool odbc_db_find_table(Db *db, const char *name, DbTable *table, GError **error);

/* odbc_shape.c */

GPtrArray *odbc_db_ask_catalogue(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                                 GError **error);
