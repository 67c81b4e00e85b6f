/* Spells rows into statements, as many in each as the server allows. */
#include "replica/target/target_private.h"

#include "sources/drivers/mysql_db.h"
#include "sources/drivers/postgres.h"
#include "sources/spelling.h"

enum {
    USUAL_BYTES = 1 << 20, /* of a statement */
    MOST_KEYS = 500,       /* in a DELETE. With many more, MySQL gives up on the index */
    MYSQL_DEPRECATED = 1287,
    MYSQL_UNSAFE_FOR_BINLOG = 1592,
};

static void add_quoted(GString *sql, const char *text, size_t length, bool escapes)
{
    size_t start = sql->len;
    char *out = g_string_set_size(sql, start + 2 * length + 2)->str + start;
    *out++ = '\'';
    for (const char *end = text + length; text < end; text++) {
        if (*text == '\'' || (escapes && *text == '\\'))
            *out++ = *text;
        *out++ = *text;
    }
    *out++ = '\'';
    g_string_truncate(sql, (size_t)(out - sql->str));
}

static void add_mysql_value(GString *sql, const LaidColumn *laid, DbKind kind, const char *text,
                            size_t length)
{
    bool is_string = laid->is_open || laid->longest;
    /* In quotes, a wide number would be compared as a double. */
    if (kind == DB_FLOAT || (!is_string && (db_kind_is_exact(kind) || kind == DB_BOOLEAN))) {
        g_string_append_len(sql, text, (gssize)length);
        g_string_append(sql, kind == DB_FLOAT && !memchr(text, 'e', length) ? "e0" : "");
        return;
    }
    g_string_append(sql, kind == DB_BINARY ? "_binary" : laid->is_bits ? "b" : "");
    add_quoted(sql, text, length, true);
}

static void add_value(GString *sql, const Layout *layout, const RowBatch *batch, size_t column, size_t row)
{
    DbKind kind = DB_COLUMN(batch->columns, column)->kind;
    DbState state = batch->states[row_batch_at(column, row)];
    if (state == DB_NULL) {
        g_string_append(sql, "NULL");
        return;
    }
    char room[LAID_ROOM];
    size_t length;
    const char *text = layout_spell(layout, batch, column, row, room, &length);
    if (layout->dialect->product == PRODUCT_MYSQL) {
        add_mysql_value(sql, &layout->columns[column], state == DB_ODD ? DB_TEXT : kind, text, length);
    } else if (kind == DB_BINARY) {
        g_string_append_c(sql, '\'');
        row_batch_spell(batch, column, row, sql);
        g_string_append_c(sql, '\'');
    } else {
        add_quoted(sql, text, length, false);
    }
}

/* A row of VALUES, or what finds its key. */
static void spell_row(GString *sql, const Writing *writing, const RowBatch *batch, size_t row)
{
    const Layout *layout = writing->layout;
    bool is_delete = writing->kind == WRITE_DELETE;
    g_string_assign(sql, "(");
    for (size_t column = 0; column < layout->count; column++) {
        if (is_delete && !layout->columns[column].is_key)
            continue;
        if (sql->len > 1)
            g_string_append(sql, is_delete ? " AND " : ",");
        if (is_delete)
            g_string_append_printf(sql, "%s = ", layout->columns[column].quoted);
        add_value(sql, layout, batch, column, row);
    }
    g_string_append_c(sql, ')');
}

/* Even in strict mode, MySQL rounds a number or drops spaces with only a note. */
static bool check_warnings(Db *db, GError **error)
{
    if (mysql_warning_count(mysql_db_handle(db)) == 0)
        return true;
    g_autoptr(MYSQL_RES) warnings = mysql_db_ask(db, "SHOW WARNINGS", error);
    for (MYSQL_ROW row; warnings && (row = mysql_fetch_row(warnings));) {
        gint64 code = g_ascii_strtoll(row[1], NULL, 10);
        if (code != MYSQL_DEPRECATED && code != MYSQL_UNSAFE_FOR_BINLOG)
            return db_fail(db, error, DAYBOOK_ERROR_INPUT, "%s", row[2]);
    }
    return warnings != NULL;
}

static bool send_statement(const Writing *writing, GString *sql, const char *tail, GError **error)
{
    Db *db = writing->target->db;
    g_string_append(sql, tail);
    if (sql->len > writing->target->longest_statement) {
        db_fail(db, error, DAYBOOK_ERROR_INPUT, "a row of %s takes %zu bytes, and the server allows %zu",
                writing->layout->table, sql->len, writing->target->longest_statement);
        return db->driver == &mysql_driver &&
               error_hint(error, "raise max_allowed_packet, and resume the table");
    }
    if (db->driver == &postgres_driver) {
        g_autoptr(PGresult) result = postgres_query(db, sql->str, NULL, error);
        return result != NULL;
    }
    if (mysql_real_query(mysql_db_handle(db), sql->str, sql->len))
        return mysql_db_fail(db, mysql_db_handle(db), error);
    return writing->kind == WRITE_DELETE || check_warnings(db, error);
}

bool literal_write(const Writing *writing, const RowBatch *batch, GError **error)
{
    const Layout *layout = writing->layout;
    bool is_delete = writing->kind == WRITE_DELETE;
    g_autofree char *head = is_delete
                                ? PATTERN("DELETE FROM $1 WHERE ", writing->into)
                                : PATTERN("INSERT INTO $1 ($2) VALUES ", writing->into, layout->column_list);
    g_autofree char *tail = writing->kind == WRITE_UPSERT ? layout_upsert(layout) : g_strdup("");
    const char *separator = is_delete ? " OR " : ",";
    size_t around = strlen(tail) + strlen(separator),
           most = MIN(writing->target->longest_statement, USUAL_BYTES);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autoptr(GString) spelled = g_string_new(NULL);
    for (size_t row = 0, count = 0; row < batch->rows; row++, count++) {
        spell_row(spelled, writing, batch, row);
        if (count && (sql->len + spelled->len + around > most || (is_delete && count == MOST_KEYS))) {
            if (!send_statement(writing, sql, tail, error))
                return false;
            count = 0;
        }
        if (count)
            g_string_append(sql, separator);
        else
            g_string_assign(sql, head);
        g_string_append_len(sql, spelled->str, (gssize)spelled->len);
    }
    return send_statement(writing, sql, tail, error);
}
