#include "replica/capture/binlog/server.h"

enum {
    MYSQL_RENAMED_STATUS = 80200
};

Position binlog_position_in(const char *name, int64_t offset)
{
    const char *dot = strrchr(name, '.');
    gint64 file = 0;
    bool fits = dot && g_ascii_string_to_signed(dot + 1, 10, 0, binlog_file(INT64_MAX), &file, NULL) &&
                offset == binlog_offset(offset);
    return fits ? binlog_position(file, offset) : 0;
}

bool binlog_is_mariadb(const Db *db)
{
    return mariadb_connection(mysql_db_handle(db));
}

char *binlog_ask(const Db *db, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(MYSQL_RES) result = mysql_db_ask(db, text, error);
    if (!result)
        return NULL;
    MYSQL_ROW row = mysql_fetch_row(result);
    return g_strdup(row && row[0] ? row[0] : "");
}

char *binlog_where_table(Db *db, const char *schema, const char *table)
{
    g_autoptr(DbSql) sql = db_sql_new("TABLE_SCHEMA = ");
    db_sql_add_value(sql, db, DB_TEXT, schema);
    db_sql_add(sql, " AND TABLE_NAME = ");
    db_sql_add_value(sql, db, DB_TEXT, table);
    return g_strdup(sql->text->str);
}

const char *binlog_status_statement(const Db *db)
{
    return binlog_is_mariadb(db) || mysql_get_server_version(mysql_db_handle(db)) < MYSQL_RENAMED_STATUS
               ? "SHOW MASTER STATUS"
               : "SHOW BINARY LOG STATUS";
}

static bool read_end(const Db *db, MYSQL_ROW row, Position *end, GError **error)
{
    if (!row)
        return db_fail(db, error, DAYBOOK_ERROR_FAILED, "the server writes no binlog");
    *end = binlog_position_in(row[0], g_ascii_strtoll(row[1], NULL, 10));
    return *end || db_fail(db, error, DAYBOOK_ERROR_LIMIT,
                           "the binlog %s has a number above %" G_GINT64_FORMAT ", or is larger than 256 GB",
                           row[0], binlog_file(INT64_MAX));
}

bool binlog_ask_end(const Db *db, Position *end, GError **error)
{
    g_autoptr(MYSQL_RES) result = mysql_db_ask(db, binlog_status_statement(db), error);
    return result && read_end(db, mysql_fetch_row(result), end, error);
}

bool binlog_ask_time(const Db *db, int64_t *time, GError **error)
{
    g_autofree char *micros = binlog_ask(db, error, "SELECT ROUND(UNIX_TIMESTAMP(NOW(6)) * 1000000)");
    if (micros)
        *time = g_ascii_strtoll(micros, NULL, 10);
    return micros != NULL;
}

static void binlog_file_clear(void *file)
{
    g_free(((BinlogFile *)file)->name);
}

GArray *binlog_ask_files(const Db *db, GError **error)
{
    g_autoptr(MYSQL_RES) result = mysql_db_ask(db, "SHOW BINARY LOGS", error);
    if (!result)
        return NULL;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(BinlogFile));
    g_array_set_clear_func(files, binlog_file_clear);
    MYSQL_ROW row = mysql_fetch_row(result);
    do {
        BinlogFile file = {0};
        if (!read_end(db, row, &file.end, error))
            return NULL;
        file.name = g_strdup(row[0]);
        g_array_append_val(files, file);
    } while ((row = mysql_fetch_row(result)));
    return g_steal_pointer(&files);
}
