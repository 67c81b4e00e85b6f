/* What the files of the PostgreSQL driver share. */
#pragma once

#include "sources/driver.h"

#include <libpq-fe.h>

/* Of the binary forms. */
enum {
    POSTGRES_EPOCH_DAYS = 10957, /* it counts time from 2000 */
    POSTGRES_NEGATIVE = 0x4000,  /* the sign of a numeric */
};

typedef struct {
    Db db;
    PGconn *connection;
    PGcancel *canceller;
} Postgres;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

static inline PGconn *postgres_connection(const Db *db)
{
    return ((const Postgres *)db)->connection;
}

/* Reports the result's error or, if it has none, the connection's. Returns false. */
bool postgres_fail(const Db *db, const PGresult *result, GError **error);

/* Runs one statement, whose parameters are texts that end in NULL, or NULL for none. */
PGresult *postgres_query(Db *db, const char *sql, const char *const *parameters, GError **error);

/* Runs statements without parameters, as one transaction, and gives the last one's result. */
PGresult *postgres_script(Db *db, const char *sql, GError **error);

/* A connection that takes the commands of logical replication. Of SQL it takes only postgres_script. */
Db *postgres_connect_sender(const Database *database, GError **error);

bool postgres_describe(Db *db, const DbSql *sql, GArray *columns, GError **error);
bool postgres_find_table(Db *db, const char *name, DbTable *table, GError **error);
GPtrArray *postgres_ask_catalogue(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                                  GError **error);
bool postgres_read(Db *db, const DbSql *sql, RowBatch *batch, GError **error);

/* Sets the column's kind from a type and its modifier. */
void postgres_set_kind(DbColumn *column, Oid type, int modifier);
/* The cast by which its values arrive in a binary form that postgres_put_row reads, or "". */
const char *postgres_cast(const DbColumn *column);
/* Puts the cells of one row of a binary COPY, which follow its count of them. False if it is malformed. */
bool postgres_put_row(RowBatch *batch, const char *cells, const char *end);
