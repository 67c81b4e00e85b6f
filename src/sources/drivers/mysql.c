/* The driver for MySQL and MariaDB: its session, and the SQL that it writes. */
#include "sources/drivers/mysql_db.h"
#include "sources/drivers/values.h"

/* The server waits a day for a reader that is held up, or for the next statement. No default of the server's
 * may cut a result short, or sort by less than the whole of a key. */
static const char SESSION[] =
    "SET NAMES utf8mb4, @own_zone = @@time_zone, time_zone = '+00:00', net_write_timeout = 86400, "
    "wait_timeout = 86400, sql_select_limit = 18446744073709551615, "
    "sql_auto_is_null = 0, max_sort_length = 4096, autocommit = 1";

static void close_db(Db *db)
{
    mysql_close(mysql_db_handle(db));
    g_free(db);
}

static Db *connect_db(const Database *database, GError **error)
{
    MysqlDb *my = g_new0(MysqlDb, 1);
    my->db.database = database;
    my->handle = mysql_db_dial(&my->db, error);
    if (!my->handle || !mysql_db_run(&my->db, SESSION, error)) {
        close_db(&my->db);
        return NULL;
    }
    unsigned status = 0;
    mariadb_get_infov(my->handle, MARIADB_CONNECTION_SERVER_STATUS, &status);
    my->id = mysql_thread_id(my->handle);
    my->db.dialect = (Dialect){.quote = {'`', '`'},
                               .backslash_escapes = !(status & SERVER_STATUS_NO_BACKSLASH_ESCAPES),
                               .hash_comments = true,
                               .zero_date_is_null = true};
    return &my->db;
}

static void cancel(Db *db)
{
    g_autoptr(MYSQL) killer = mysql_db_dial(db, NULL);
    g_autofree char *kill = g_strdup_printf("KILL QUERY %lu", ((MysqlDb *)db)->id);
    /* If the server takes no more connections, it notices the end of this one when it next writes. */
    if (!killer || mysql_query(killer, kill))
        mariadb_cancel(mysql_db_handle(db));
}

static void add_string(DbSql *sql, const Db *db, const char *text, size_t length)
{
    g_autofree char *escaped = g_malloc(2 * length + 1);
    mysql_real_escape_string(mysql_db_handle(db), escaped, text, length);
    g_string_append_printf(sql->text, "'%s'", escaped);
}

static void add_value(DbSql *sql, Db *db, DbKind kind, const char *text)
{
    /* In quotes, a wide number would be compared as a double. */
    bool is_numeric = db_kind_is_exact(kind) || kind == DB_FLOAT;
    g_autoptr(GString) bytes = kind == DB_BINARY ? db_value_bytes(text) : NULL;
    if (is_numeric && db_value_is_number(text))
        db_sql_add(sql, text);
    else if (kind == DB_BOOLEAN)
        db_sql_add(sql, g_str_equal(text, "true") ? "TRUE" : "FALSE");
    else if (bytes)
        g_string_append_printf(sql->text, "X'%s'", text + 2);
    else
        add_string(sql, db, text,
                   strlen(text) - (kind == DB_INSTANT && g_str_has_suffix(text, "+00") ? 3 : 0));
}

static bool run(Db *db, const DbSql *sql, GError **error)
{
    return mysql_db_run(db, sql->text->str, error);
}

/* UNIX_TIMESTAMP reads a column as it is stored, so an hour that the clocks repeat is not in doubt. */
static void add_in_utc(DbSql *sql, const Db *db, const char *name)
{
    g_autofree char *column = db_quote_name(db, name);
    g_string_append_printf(
        sql->text,
        "IF(UNIX_TIMESTAMP(%s), TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP(%s) SECOND, %s)",
        column, column, column);
}

static bool add_sample(DbSql *sql, Db *db G_GNUC_UNUSED, double share)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(sql->text, "RAND() < %s", g_ascii_dtostr(text, sizeof text, share));
    return true;
}

/* Appends arguments of CONCAT_WS, which skips NULLs. All are binary, since collations cannot be mixed. */
static void add_canonical(DbSql *sql, const Db *db, const DbColumn *column)
{
    g_autofree char *name = db_quote_name(db, column->name);
    if (column->native & MYSQL_DB_LONG)
        g_string_append_printf(sql->text, ", IFNULL(SHA2(%s, 256), 'N')", name);
    else if (column->kind == DB_TEXT || column->kind == DB_BINARY)
        g_string_append_printf(sql->text, ", IFNULL(LENGTH(%s), 'N'), CAST(%s AS BINARY)", name, name);
    else /* A FLOAT is spelled with six digits until it becomes a DOUBLE. */
        g_string_append_printf(sql->text, ", IFNULL(CAST(%s%s AS BINARY), 'N')", name,
                               column->kind == DB_FLOAT ? " + 0e0" : "");
}

/* The sum of 64 bits of each row's SHA-256, which the server adds up as a DECIMAL. If a row's form passes
 * max_allowed_packet it is NULL, and a UUID in its place makes the digest differ from any other. */
static bool add_digest(DbSql *sql, Db *db, const DbSql *query, const GArray *columns)
{
    db_sql_add(sql, "SELECT COUNT(*), SUM(CAST(CONV(LEFT(SHA2(IFNULL(CONCAT_WS(_binary ','");
    for (size_t i = 0; i < columns->len; i++)
        add_canonical(sql, db, DB_COLUMN(columns, i));
    db_sql_add(sql, "), CONCAT(UUID())), 256), 16), 16, 10) AS UNSIGNED)) FROM (");
    db_sql_add_sql(sql, query);
    db_sql_add(sql, "\n) digested");
    return true;
}

static const char *product_of(const Db *db G_GNUC_UNUSED)
{
    return "mysql";
}

const Driver mysql_driver = {
    .product = product_of,
    .connect = connect_db,
    .close = close_db,
    .cancel = cancel,
    .add_value = add_value,
    .run = run,
    .describe = mysql_db_describe,
    .read = mysql_db_read,
    .find_table = mysql_db_find_table,
    .ask_catalogue = mysql_db_ask_catalogue,
    .begin = mysql_db_begin,
    .begin_together = mysql_db_begin_together,
    .add_in_utc = add_in_utc,
    .add_sample = add_sample,
    .add_digest = add_digest,
};
