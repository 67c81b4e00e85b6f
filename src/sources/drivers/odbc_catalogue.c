/* What an ODBC driver says of a table. Indexes only guide the split, so a driver that tells of none is no
 * fault. */
#include "sources/drivers/odbc_db.h"

GPtrArray *odbc_catalogue_rows(OdbcStatement *statement, SQLRETURN status)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    SQLSMALLINT c_type = odbc_db_c_type(statement->odbc, &(DbColumn){.kind = DB_TEXT});
    g_autoptr(GString) value = g_string_new("");
    g_autoptr(GString) text = g_string_new("");
    SQLSMALLINT count = 0;
    if (SQL_SUCCEEDED(status))
        SQLNumResultCols(statement->handle, &count);
    while (count && SQL_SUCCEEDED(SQLFetch(statement->handle))) {
        GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
        for (size_t column = 0; column <= ODBC_INDEX_FILTER; column++) {
            bool is_null = false;
            bool is_read = column < (size_t)count &&
                           odbc_statement_get(statement, column, c_type, value, &is_null, NULL) &&
                           (c_type == SQL_C_CHAR || odbc_narrow(value->str, value->len, text));
            g_ptr_array_add(row, g_strdup(!is_read ? "" : c_type == SQL_C_CHAR ? value->str : text->str));
        }
        g_ptr_array_add(rows, row);
    }
    SQLFreeStmt(statement->handle, SQL_CLOSE);
    return rows;
}

static int64_t number_at(const GPtrArray *rows, size_t row, size_t column)
{
    return g_ascii_strtoll(DB_ANSWER(rows, row, column), NULL, 10);
}

static void add_primary_key(const GPtrArray *rows, DbTable *table)
{
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();
    size_t count = 0;
    for (; count < rows->len && number_at(rows, count, ODBC_KEY_POSITION) == (int64_t)count + 1; count++)
        g_strv_builder_add(columns, DB_ANSWER(rows, count, ODBC_KEY_COLUMN));
    if (count)
        db_table_add_index(table,
                           (DbIndex){g_strv_builder_end(columns), .is_primary = true, .is_unique = true});
}

/* Adds the index that begins at `row`, and returns the row after it. */
static size_t add_index(const GPtrArray *rows, size_t row, DbTable *table)
{
    int64_t type = number_at(rows, row, ODBC_INDEX_TYPE);
    bool is_unique = !number_at(rows, row, ODBC_NON_UNIQUE);
    bool is_usable =
        type != SQL_TABLE_STAT && type != SQL_INDEX_HASHED && !*DB_ANSWER(rows, row, ODBC_INDEX_FILTER);
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();
    do
        g_strv_builder_add(columns, DB_ANSWER(rows, row, ODBC_INDEX_COLUMN));
    while (++row < rows->len && number_at(rows, row, ODBC_INDEX_POSITION) > 1);
    if (is_usable)
        db_table_add_index(table, (DbIndex){g_strv_builder_end(columns), .is_unique = is_unique});
    return row;
}

static bool read_indexes(Db *db, char **parts, DbTable *table, GError **error)
{
    g_autoptr(OdbcStatement) statement = odbc_statement_new(db, error);
    if (!statement)
        return false;
    SQLUINTEGER has_schemas = 0;
    SQLGetInfo(statement->odbc->connection, SQL_SCHEMA_USAGE, &has_schemas, sizeof has_schemas, NULL);
    unsigned left = g_strv_length(parts);
    SQLCHAR *name = (SQLCHAR *)parts[--left];
    SQLCHAR *schema = left && has_schemas ? (SQLCHAR *)parts[--left] : NULL;
    SQLCHAR *catalog = left ? (SQLCHAR *)parts[left - 1] : NULL;
    SQLSMALLINT catalog_size = catalog ? SQL_NTS : 0, schema_size = schema ? SQL_NTS : 0;
    g_autoptr(GPtrArray) key =
        odbc_catalogue_rows(statement, SQLPrimaryKeys(statement->handle, catalog, catalog_size, schema,
                                                      schema_size, name, SQL_NTS));
    add_primary_key(key, table);
    g_autoptr(GPtrArray) indexes =
        odbc_catalogue_rows(statement, SQLStatistics(statement->handle, catalog, catalog_size, schema,
                                                     schema_size, name, SQL_NTS, SQL_INDEX_ALL, SQL_QUICK));
    for (size_t row = 0; row < indexes->len;)
        row = add_index(indexes, row, table);
    return true;
}

static bool try_name(Db *db, char **parts, DbTable *table, GError **error)
{
    g_autofree char *name = db_quote_path(db, parts);
    g_autofree char *select = g_strdup_printf("SELECT 1 FROM %s WHERE 1 = 0", name);
    if (!db_run_text(db, select, error))
        return false;
    table->name = g_steal_pointer(&name);
    return true;
}

/* Puts the parts in the case that the database gives to names without quotes. */
static void fold(const Db *db, char **parts)
{
    SQLUSMALLINT folding = SQL_IC_MIXED;
    SQLGetInfo(((const OdbcDb *)db)->connection, SQL_IDENTIFIER_CASE, &folding, sizeof folding, NULL);
    for (; *parts && (folding == SQL_IC_UPPER || folding == SQL_IC_LOWER); parts++)
        for (char *at = *parts; *at; at++)
            *at = folding == SQL_IC_UPPER ? g_ascii_toupper(*at) : g_ascii_tolower(*at);
}

bool odbc_db_find_table(Db *db, const char *name, DbTable *table, GError **error)
{
    g_auto(GStrv) parts = db_split_name(name);
    if (!try_name(db, parts, table, NULL)) {
        if (!strpbrk(name, "\"`["))
            fold(db, parts);
        if (!try_name(db, parts, table, error))
            return false;
    }
    return read_indexes(db, parts, table, error);
}
