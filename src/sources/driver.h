/* What each kind of database provides. db.h states the contracts of the calls that it passes on. */
#pragma once

#include "sources/db.h"

/* What shapes are made from. Each comment gives the cells of the answer's rows. A yes is 1 or true. */
typedef enum {
    ASK_TABLES, /* of all: schema, table, is_default */
    ASK_TABLE, /* schema, table, id, and perhaps storage and definition, as in Shape. The schema that is given
                  may be NULL */
    ASK_COLUMNS, /* name, and then the members of ShapeDetail */
    ASK_KEYS,  /* for each column of each unique index, the best index first: index, column, is it primary */
    ASK_PARTS, /* the members of ShapePart, by id. Only PostgreSQL's own driver is asked */
} CatalogueQuestion;

struct Driver {
    const char *(*product)(const Db *db);
    /* Sets Db.dialect; db_connect sets the rest. Until then, db_fail can use a Db that has only `database`.
     */
    Db *(*connect)(const Database *database, GError **error);
    void (*close)(Db *db);
    /* From another thread: stops whatever the connection is running, in the database too. */
    void (*cancel)(Db *db);

    /* Appends a literal that is safely quoted, or else a mark, with its value in DbSql.values. */
    void (*add_value)(DbSql *sql, Db *db, DbKind kind, const char *text);
    bool (*run)(Db *db, const DbSql *sql, GError **error);
    /* Appends to `columns`. */
    bool (*describe)(Db *db, const DbSql *sql, GArray *columns, GError **error);
    /* Never holds the whole result. The caller flushes the last rows. */
    bool (*read)(Db *db, const DbSql *sql, RowBatch *batch, GError **error);
    /* Fills in a table that has no indexes yet. */
    bool (*find_table)(Db *db, const char *name, DbTable *table, GError **error);

    /* Gives rows as db_ask does. */
    GPtrArray *(*ask_catalogue)(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                                GError **error);

    /* Starts a read-only transaction that sees one state of the database throughout, as far as it can. */
    bool (*begin)(Db *db, GError **error);
    /* The same for several new connections, all on one state. `tables` are the quoted names of those that
     * will be read, or NULL if they are not known. DAYBOOK_ERROR_DENIED says why it cannot be done, with the
     * way to allow it as its hint, and leaves the first connection ready for `begin`. A driver with `share`
     * needs none. */
    bool (*begin_together)(Db *const *dbs, size_t count, char *const *tables, GError **error);

    /* The rest may be NULL. */

    /* For db_end_reading, where ROLLBACK does not do. */
    bool (*end)(Db *db, GError **error);

    /* A token for the state that a transaction sees, which lasts as long as it does; and `begin` on that
     * state.
     */
    char *(*share)(Db *db, GError **error);
    bool (*join)(Db *db, const char *token, GError **error);

    /* For a database that gives a DB_INSTANT in the session's zone: appends the column's value in UTC. */
    void (*add_in_utc)(DbSql *sql, const Db *db, const char *name);

    /* Appends a condition that holds for about `share` of the rows, at random. False if there is none. */
    bool (*add_sample)(DbSql *sql, Db *db, double share);
    /* Appends what follows a table's name to read about `share` of its pages. */
    void (*add_page_sample)(DbSql *sql, double share);
    /* Appends a condition for the rows in the pages from `first` up to `end`, which is 0 for no end. */
    void (*add_pages)(DbSql *sql, int64_t first, int64_t end);

    /* Appends a query whose one row changes whenever any of the rows of `query` does, whatever their order:
     * their count, and then sums of a strong hash. False if the database cannot work that out. */
    bool (*add_digest)(DbSql *sql, Db *db, const DbSql *query, const GArray *columns);
};

extern const Driver postgres_driver, mysql_driver, sqlite_driver, odbc_driver;

/* What db_connect does with a new connection, which may be NULL. */
Db *db_adopt(Db *db, const Database *database);

/* Sets "DATABASE: message" on one line, without any of the database's secrets. Returns false. */
bool db_fail(const Db *db, GError **error, DaybookError code, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Driver.add_value, for a driver that binds its values to question marks. */
void db_sql_add_mark(DbSql *sql, Db *db, DbKind kind, const char *text);

/* db_ask, for a query in which :schema and :table stand for those values. NULL is ''. */
GPtrArray *db_ask_about(Db *db, const char *query, const char *schema, const char *table, GError **error);

/* Takes over `columns`. */
void db_table_add_index(DbTable *table, DbIndex index);
/* The parts of a name such as bank."Loan Book", without their quotes, which may be "", `` or []. */
char **db_split_name(const char *name);
/* One part as db_split_name reads it back: in quotes only if it needs them. For the caller to free. */
char *db_spell_part(const char *part);
