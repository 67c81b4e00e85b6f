/* What SQLite says of its tables. */
#include "sources/drivers/sqlite_db.h"

/* Each row is a column of an index: its name, whether it is the primary key and is unique, the column and its
 * collation. The key that is another name for the rowid has no index of its own. */
static const char INDEXES[] =
    "SELECT l.name, l.origin = 'pk', l.\"unique\", c.name, c.coll, c.seqno "
    "FROM pragma_index_list(?1) l, pragma_index_xinfo(l.name) c WHERE c.key AND NOT l.partial "
    "UNION ALL SELECT '', 1, 1, name, NULL, 0 FROM pragma_table_info(?1) "
    "WHERE pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk') ORDER BY 1, 6";

enum {
    INDEX_NAME,
    IS_PRIMARY,
    IS_UNIQUE,
    COLUMN,
    COLLATION,
    POSITION
};

static const char *text_of(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

/* A comparison uses the column's own collation, so an index in another cannot serve it. */
static bool is_usable(const Db *db, const char *table, sqlite3_stmt *row)
{
    const char *own = NULL;
    return text_of(row, COLUMN) &&
           sqlite3_table_column_metadata(sqlite_db_handle(db), NULL, table, text_of(row, COLUMN), NULL, &own,
                                         NULL, NULL, NULL) == SQLITE_OK &&
           (!text_of(row, COLLATION) || g_ascii_strcasecmp(own, text_of(row, COLLATION)) == 0);
}

/* Reads the index that begins at the statement's row, and returns the status of the step past it. */
static int read_index(const Db *db, const char *name, sqlite3_stmt *rows, DbTable *table)
{
    DbIndex index = {.is_primary = sqlite3_column_int(rows, IS_PRIMARY),
                     .is_unique = sqlite3_column_int(rows, IS_UNIQUE)};
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();
    bool all_usable = true;
    int status = 0;
    do {
        all_usable = all_usable && is_usable(db, name, rows);
        if (all_usable)
            g_strv_builder_add(columns, text_of(rows, COLUMN));
    } while ((status = sqlite3_step(rows)) == SQLITE_ROW && sqlite3_column_int(rows, POSITION) > 0);
    if (all_usable) {
        index.columns = g_strv_builder_end(columns);
        db_table_add_index(table, index);
    }
    return status;
}

static bool read_indexes(const Db *db, const char *name, DbTable *table, GError **error)
{
    g_autoptr(SqliteDbStatement) rows = NULL;
    if (sqlite3_prepare_v2(sqlite_db_handle(db), INDEXES, -1, &rows, NULL) != SQLITE_OK)
        return sqlite_db_fail(db, error);
    sqlite3_bind_text(rows, 1, name, -1, SQLITE_STATIC);
    int status = sqlite3_step(rows);
    while (status == SQLITE_ROW)
        status = read_index(db, name, rows, table);
    return status == SQLITE_DONE || sqlite_db_fail(db, error);
}

/* A table is stored in the order of its rowid. `all` selects its columns. Where one of them stands for the
 * rowid, or has that name, the result's column is named after it. */
static void add_rowid(const Db *db, const char *name, sqlite3_stmt *all, DbTable *table)
{
    g_autoptr(DbSql) sql = db_sql_new("SELECT rowid FROM ");
    db_sql_add(sql, table->name);
    g_autoptr(SqliteDbStatement) rowid = sqlite_db_prepare(db, sql, NULL);
    bool is_table = sqlite3_table_column_metadata(sqlite_db_handle(db), NULL, name, NULL, NULL, NULL, NULL,
                                                  NULL, NULL) == SQLITE_OK;
    if (!rowid || !is_table)
        return;
    for (int i = 0; i < sqlite3_column_count(all); i++)
        if (g_ascii_strcasecmp(sqlite3_column_name(all, i), sqlite3_column_name(rowid, 0)) == 0)
            return;
    table->hidden = g_strdupv((char *[]){"rowid", NULL});
    db_table_add_index(table, (DbIndex){g_strdupv(table->hidden), .is_unique = true});
}

bool sqlite_db_find_table(Db *db, const char *name, DbTable *table, GError **error)
{
    g_auto(GStrv) parts = db_split_name(name);
    table->name = db_quote_path(db, parts);
    g_autoptr(DbSql) select = db_sql_new("SELECT * FROM ");
    db_sql_add(select, table->name);
    g_autoptr(SqliteDbStatement) found = sqlite_db_prepare(db, select, error);
    if (!found)
        return false;
    const char *bare = parts[g_strv_length(parts) - 1];
    add_rowid(db, bare, found, table);
    return read_indexes(db, bare, table, error);
}
