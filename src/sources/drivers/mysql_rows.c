/* Queries run as prepared statements, whose rows come in binary. That spares the server the spelling of
 * numbers and dates, and as text a FLOAT would have only six digits. */
#include "sources/drivers/mysql_db.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(MYSQL_STMT, mysql_stmt_close)

static bool fail(const Db *db, MYSQL_STMT *statement, DaybookError otherwise, GError **error)
{
    /* The library leaves a failure between two rows on the connection. */
    if (!mysql_stmt_errno(statement))
        return mysql_db_fail(db, mysql_db_handle(db), error);
    DaybookError code =
        mysql_db_error_code(mysql_stmt_errno(statement), mysql_stmt_sqlstate(statement), otherwise);
    return db_fail(db, error, code, "%s", mysql_stmt_error(statement));
}

static bool choose_zone(Db *db, const DbSql *sql, GError **error)
{
    MysqlDb *my = (MysqlDb *)db;
    if (my->is_in_own_zone == sql->is_users)
        return true;
    my->is_in_own_zone = sql->is_users;
    return mysql_db_run(db, sql->is_users ? "SET time_zone = @own_zone" : "SET time_zone = '+00:00'", error);
}

static MYSQL_STMT *prepare(Db *db, const DbSql *sql, GError **error)
{
    if (!choose_zone(db, sql, error))
        return NULL;
    g_autoptr(MYSQL_STMT) statement = mysql_stmt_init(mysql_db_handle(db));
    if (mysql_stmt_prepare(statement, sql->text->str, sql->text->len))
        fail(db, statement, DAYBOOK_ERROR_QUERY, error);
    else if (mysql_stmt_param_count(statement))
        db_fail(db, error, DAYBOOK_ERROR_QUERY, "the query has a ?, but parameters are written as :name");
    else if (!mysql_stmt_field_count(statement))
        db_fail(db, error, DAYBOOK_ERROR_QUERY, "the statement gives no rows");
    else
        return g_steal_pointer(&statement);
    return NULL;
}

bool mysql_db_describe(Db *db, const DbSql *sql, GArray *columns, GError **error)
{
    g_autoptr(MYSQL_STMT) statement = prepare(db, sql, error);
    if (!statement)
        return false;
    for (unsigned i = 0; i < mysql_stmt_field_count(statement); i++) {
        DbColumn column = mysql_db_column(&mariadb_stmt_fetch_fields(statement)[i]);
        column.can_split &= column.kind != DB_INSTANT || !sql->is_users;
        g_array_append_val(columns, column);
    }
    return true;
}

typedef struct {
    RowBatch *batch;
    const MYSQL_FIELD *fields;
} Reader;

/* The library hands over each value where it lies in the packet. */
static void take_value(void *data, unsigned column, unsigned char **at)
{
    const Reader *reader = data;
    if (at)
        *at = mysql_db_put(reader->batch, column, &reader->fields[column], *at);
    else
        row_batch_put_null(reader->batch, column);
}

static bool fetch_rows(const Db *db, MYSQL_STMT *statement, RowBatch *batch, GError **error)
{
    if (mysql_stmt_field_count(statement) != batch->columns->len)
        return db_fail(db, error, DAYBOOK_ERROR_FAILED, "the columns changed while they were being read");
    Reader reader = {batch, mariadb_stmt_fetch_fields(statement)};
    mysql_stmt_attr_set(statement, STMT_ATTR_CB_USER_DATA, &reader);
    mysql_stmt_attr_set(statement, STMT_ATTR_CB_RESULT, (const void *)take_value);
    int status = 0;
    while ((status = mysql_stmt_fetch(statement)) == 0)
        if (!row_batch_end_row(batch, error))
            return false;
    return status == MYSQL_NO_DATA || fail(db, statement, DAYBOOK_ERROR_FAILED, error);
}

bool mysql_db_read(Db *db, const DbSql *sql, RowBatch *batch, GError **error)
{
    g_autoptr(MYSQL_STMT) statement = prepare(db, sql, error);
    if (!statement)
        return false;
    if (mysql_stmt_execute(statement))
        return fail(db, statement, DAYBOOK_ERROR_FAILED, error);
    if (fetch_rows(db, statement, batch, error))
        return true;
    /* Closing the statement would first read all the rows that are left. */
    if (!mysql_stmt_errno(statement) && !mysql_errno(mysql_db_handle(db)))
        mariadb_cancel(mysql_db_handle(db));
    return false;
}
