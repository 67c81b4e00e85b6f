/* What MySQL says of its tables. */
#include "sources/drivers/mysql_db.h"

/* The value of a row's column with this name, or NULL. MySQL and MariaDB each have some of their own. */
static const char *named(MYSQL_RES *result, MYSQL_ROW row, const char *name)
{
    for (unsigned i = 0; i < mysql_num_fields(result); i++)
        if (g_str_equal(mysql_fetch_field_direct(result, i)->name, name))
            return row[i];
    return NULL;
}

static bool says(MYSQL_RES *result, MYSQL_ROW row, const char *name, const char *value)
{
    return g_strcmp0(named(result, row, name), value) == 0;
}

/* Reads the rows of SHOW INDEX for the index that begins at `row`, and returns the row after them. */
static MYSQL_ROW read_index(MYSQL_RES *result, MYSQL_ROW row, DbTable *table)
{
    DbIndex index = {.is_primary = says(result, row, "Key_name", "PRIMARY"),
                     .is_unique = says(result, row, "Non_unique", "0")};
    bool is_usable = says(result, row, "Index_type", "BTREE") && !says(result, row, "Ignored", "YES") &&
                     !says(result, row, "Visible", "NO");
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();
    do {
        const char *column = named(result, row, "Column_name"); /* NULL for an expression */
        is_usable = is_usable && column;
        if (column)
            g_strv_builder_add(columns, column);
        row = mysql_fetch_row(result);
    } while (row && !says(result, row, "Seq_in_index", "1"));
    if (is_usable) {
        index.columns = g_strv_builder_end(columns);
        db_table_add_index(table, index);
    }
    return row;
}

static bool find_invisible(const Db *db, DbTable *table, GError **error)
{
    g_autofree char *show =
        g_strconcat("SHOW COLUMNS FROM ", table->name, " WHERE Extra LIKE '%INVISIBLE%'", NULL);
    g_autoptr(MYSQL_RES) result = mysql_db_ask(db, show, error);
    if (!result)
        return false;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (MYSQL_ROW row; (row = mysql_fetch_row(result));)
        g_strv_builder_add(names, row[0]);
    table->hidden = g_strv_builder_end(names);
    return true;
}

bool mysql_db_find_table(Db *db, const char *name, DbTable *table, GError **error)
{
    g_auto(GStrv) parts = db_split_name(name);
    table->name = db_quote_path(db, parts);
    g_autofree char *show = g_strconcat("SHOW INDEX FROM ", table->name, NULL);
    g_autoptr(MYSQL_RES) result = mysql_db_ask(db, show, error);
    if (!result)
        return false;
    for (MYSQL_ROW row = mysql_fetch_row(result); row;)
        row = read_index(result, row, table);
    return find_invisible(db, table, error);
}

/* Finds a view, or a table without transactions, among those of a schema that meet the condition. The schema
 * is the connection's own if it is NULL. A view has no engine. */
static MYSQL_RES *find_unversioned(Db *db, const char *schema, const char *table, GError **error)
{
    g_autoptr(DbSql) sql =
        db_sql_new("SELECT TABLE_NAME, ENGINE FROM information_schema.TABLES WHERE TABLE_SCHEMA = ");
    if (schema)
        db_sql_add_value(sql, db, DB_TEXT, schema);
    else
        db_sql_add(sql, "DATABASE()");
    db_sql_add(sql, table ? " AND TABLE_NAME = " : " AND ENGINE IS NOT NULL");
    if (table)
        db_sql_add_value(sql, db, DB_TEXT, table);
    db_sql_add(sql, " AND IFNULL(ENGINE, '') NOT IN "
                    "(SELECT ENGINE FROM information_schema.ENGINES WHERE TRANSACTIONS = 'YES') LIMIT 1");
    return mysql_db_ask(db, sql->text->str, error);
}

/* With no `table`, any in the schema may be read. So may any through a view. */
static bool check_engine(Db *db, const char *schema, const char *table, GError **error)
{
    g_autoptr(MYSQL_RES) result = find_unversioned(db, schema, table, error);
    MYSQL_ROW row = result ? mysql_fetch_row(result) : NULL;
    if (!row)
        return result != NULL;
    if (!row[1])
        return check_engine(db, schema, NULL, error);
    db_fail(db, error, DAYBOOK_ERROR_DENIED, "the table %s is stored by %s, which has no snapshots", row[0],
            row[1]);
    return error_hint(
        error, "if nothing writes to it meanwhile%s, use --no-snapshot, or `snapshot: false` on the source",
        table ? "" : ", or it is not read");
}

bool mysql_db_check_engines(Db *db, char *const *tables, GError **error)
{
    if (!tables)
        return check_engine(db, NULL, NULL, error);
    for (; *tables; tables++) {
        g_auto(GStrv) parts = db_split_name(*tables);
        if (!check_engine(db, parts[1] ? parts[0] : NULL, parts[1] ? parts[1] : parts[0], error))
            return false;
    }
    return true;
}
