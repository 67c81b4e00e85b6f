/* Reads a query through COPY in its binary form, which costs the server far less than text does. */
#include "sources/drivers/postgres.h"

enum {
    HEADER_BYTES = 19, /* a signature, flags, and the length of an extension that no version has */
    COUNT_BYTES = 2,
    LONG_RESULT = 1000, /* rows */
    NAP_MICROS = 2000,
};

static char *copy_statement(const DbSql *sql, const GArray *columns)
{
    g_autoptr(GString) casts = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        g_string_append_printf(casts, "%sc%u%s", i ? ", " : "", i, postgres_cast(DB_COLUMN(columns, i)));
        g_string_append_printf(names, "%sc%u", i ? ", " : "", i);
    }
    return g_strdup_printf("COPY (SELECT %s FROM (%s\n) q (%s)) TO STDOUT (FORMAT binary)", casts->str,
                           sql->text->str, names->str);
}

/* Each message is one row, or the trailer. The first has the header before it. */
static bool take_message(Db *db, RowBatch *batch, const char *at, const char *end, GError **error)
{
    if (end - at == COUNT_BYTES && at[0] == '\xff')
        return true;
    if (end - at < COUNT_BYTES || !postgres_put_row(batch, at + COUNT_BYTES, end))
        return db_fail(db, error, DAYBOOK_ERROR_FAILED,
                       "a row does not have the types that the query was said to give");
    return row_batch_end_row(batch, error);
}

/* The server sends 8 kB at a time, and waking for each costs both sides more than reading it. So a reader
 * that has caught up with a long result lets some gather. */
static int next_message(PGconn *connection, bool is_long, char **message)
{
    int length = PQgetCopyData(connection, message, true);
    if (length == 0 && PQconsumeInput(connection))
        length = PQgetCopyData(connection, message, true);
    if (length == 0 && is_long)
        g_usleep(NAP_MICROS);
    return length ? length : PQgetCopyData(connection, message, false);
}

static bool finish_copy(Db *db, GError **error)
{
    g_autoptr(PGresult) result = PQgetResult(postgres_connection(db));
    for (PGresult *rest;
         PQresultStatus(result) != PGRES_COPY_OUT && (rest = PQgetResult(postgres_connection(db)));)
        PQclear(rest);
    return PQresultStatus(result) == PGRES_COMMAND_OK || postgres_fail(db, result, error);
}

bool postgres_read(Db *db, const DbSql *sql, RowBatch *batch, GError **error)
{
    PGconn *connection = postgres_connection(db);
    g_autofree char *statement = copy_statement(sql, batch->columns);
    g_autoptr(PGresult) start = PQexecParams(connection, statement, 0, NULL, NULL, NULL, NULL, 0);
    if (PQresultStatus(start) != PGRES_COPY_OUT)
        return postgres_fail(db, start, error);
    char *message;
    int length;
    for (size_t count = 0; (length = next_message(connection, count > LONG_RESULT, &message)) > 0; count++) {
        bool taken =
            take_message(db, batch, message + MIN(count ? 0 : HEADER_BYTES, length), message + length, error);
        PQfreemem(message);
        if (!taken)
            return false;
    }
    return length == -1 ? finish_copy(db, error) : postgres_fail(db, NULL, error);
}
