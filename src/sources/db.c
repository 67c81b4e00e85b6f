#include "sources/driver.h"

#include "sources/spelling.h"

static void cancel_db(void *data)
{
    Db *db = data;
    db->driver->cancel(db);
}

Db *db_adopt(Db *db, const Database *database)
{
    if (!db)
        return NULL;
    db->driver = database->driver;
    db->database = database;
    db->hook = stop_add(database->stop, cancel_db, db);
    return db;
}

Db *db_connect(const Database *database, GError **error)
{
    return db_adopt(database->driver->connect(database, error), database);
}

void db_close(Db *db)
{
    stop_remove(db->hook);
    db->driver->close(db);
}

const char *db_product(const Db *db)
{
    return db->driver->product(db);
}

/* Only whole words are taken out, since a short password is also a part of many. */
static void hide_secret(char **text, const char *secret)
{
    g_autofree char *literal = g_regex_escape_string(secret, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![[:alnum:]])%s(?![[:alnum:]])", literal);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *told = *text;
    *text = g_regex_replace_literal(regex, told, -1, 0, "***", 0, NULL);
}

bool db_fail(const Db *db, GError **error, DaybookError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (char **secret = db->database->secrets; *secret; secret++)
        hide_secret(&message, *secret);
    g_autoptr(GRegex) line_break = g_regex_new("\\s*\\n\\s*", G_REGEX_RAW, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(line_break, g_strstrip(message), -1, 0, " ", 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    return error_set(error, code, "%s: %s", db->database->name, valid);
}

bool db_run(Db *db, const DbSql *sql, GError **error)
{
    return db->driver->run(db, sql, error);
}

bool db_run_text(Db *db, const char *text, GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new(text);
    return db_run(db, sql, error);
}

bool db_end_reading(Db *db, GError **error)
{
    return db->driver->end ? db->driver->end(db, error) : db_run_text(db, "ROLLBACK", error);
}

GArray *db_describe(Db *db, const DbSql *sql, GError **error)
{
    g_autoptr(GArray) columns = db_columns_new();
    if (!db->driver->describe(db, sql, columns, error))
        return NULL;
    if (columns->len == 0) {
        db_fail(db, error, DAYBOOK_ERROR_QUERY, "the statement gives no columns");
        error_hint(error, "write a SELECT");
        return NULL;
    }
    return g_steal_pointer(&columns);
}

bool db_read(Db *db, const DbSql *sql, const GArray *columns, RowReceiver *receive, void *data,
             GError **error)
{
    g_autoptr(RowBatch) batch = row_batch_new(columns, receive, data);
    return db->driver->read(db, sql, batch, error) && row_batch_flush(batch, error);
}

static bool keep_rows(const RowBatch *batch, void *rows, G_GNUC_UNUSED GError **error)
{
    for (size_t row = 0; row < batch->rows; row++) {
        GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
        for (guint column = 0; column < batch->columns->len; column++) {
            GString *text = g_string_new(NULL);
            row_batch_spell(batch, column, row, text);
            g_ptr_array_add(cells, g_string_free(text, batch->states[row_batch_at(column, row)] == DB_NULL));
        }
        g_ptr_array_add(rows, cells);
    }
    return true;
}

GPtrArray *db_ask(Db *db, const DbSql *sql, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GArray) columns = db_describe(db, sql, error);
    return columns && db_read(db, sql, columns, keep_rows, rows, error) ? g_steal_pointer(&rows) : NULL;
}

GPtrArray *db_ask_text(Db *db, const char *text, GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new(text);
    return db_ask(db, sql, error);
}

static void db_index_clear(void *data)
{
    g_strfreev(((DbIndex *)data)->columns);
}

static int compare_indexes(const void *a, const void *b)
{
    const DbIndex *x = a, *y = b;
    return x->is_primary != y->is_primary ? y->is_primary - x->is_primary : y->is_unique - x->is_unique;
}

DbTable *db_find_table(Db *db, const char *name, GError **error)
{
    g_autoptr(DbTable) table = g_new0(DbTable, 1);
    table->indexes = g_array_new(false, false, sizeof(DbIndex));
    g_array_set_clear_func(table->indexes, db_index_clear);
    if (!db->driver->find_table(db, name, table, error))
        return NULL;
    g_array_sort(table->indexes, compare_indexes);
    return g_steal_pointer(&table);
}

void db_table_free(DbTable *table)
{
    g_free(table->name);
    g_strfreev(table->hidden);
    g_array_unref(table->indexes);
    g_free(table);
}

void db_table_add_index(DbTable *table, DbIndex index)
{
    g_array_append_val(table->indexes, index);
}

char **db_split_name(const char *name)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    g_autoptr(GString) part = g_string_new(NULL);
    int closing = 0;
    for (const char *at = name; *at; at++) {
        if (closing && *at == closing && at[1] != closing) {
            closing = 0;
        } else if (!closing && part->len == 0 && strchr("\"`[", *at)) {
            closing = *at == '[' ? ']' : *at;
        } else if (!closing && *at == '.') {
            g_strv_builder_add(parts, part->str);
            g_string_truncate(part, 0);
        } else {
            at += *at == closing;
            g_string_append_c(part, *at);
        }
    }
    g_strv_builder_add(parts, part->str);
    return g_strv_builder_end(parts);
}

char *db_spell_part(const char *part)
{
    return strpbrk(part, ".\"`[") ? db_enclose("\"\"", part) : g_strdup(part);
}
