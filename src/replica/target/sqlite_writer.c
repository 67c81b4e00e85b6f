/* Writes to SQLite, so that each value reads back with the spelling that it came with. */
#include "replica/target/target_private.h"

#include "sources/drivers/sqlite_db.h"
#include "sources/drivers/values.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

/* Another stream holds the lock for as long as a source's transaction takes to apply. */
enum {
    NAP_MICROS = 1000,
    MOST_NAPS = 30 * 60 * 1000
};

/* Closing a descriptor drops the locks that the process has on its file, so SQLite itself makes it. It is
 * still empty when it becomes private, and SQLite gives its journals the same permissions. */
bool sqlite_target_make(const Database *database, GError **error)
{
    g_autofree char *path = sqlite_db_path(database);
    sqlite3 *handle = NULL;
    bool is_there =
        sqlite3_open_v2(path, &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL) == SQLITE_OK ||
        db_fail(&(Db){.database = database}, error, DAYBOOK_ERROR_FAILED, "cannot make %s: %s", path,
                g_strerror(sqlite3_system_errno(handle)));
    sqlite3_close(handle);
    return is_there && (!database->is_private || chmod(path, 0600) == 0 || errno == EPERM ||
                        error_from_errno(error, "write", path));
}

/* SQLite's own handler naps for so long that it would miss the gaps between a copy's transactions. */
static int nap(G_GNUC_UNUSED void *data, int naps)
{
    g_usleep(NAP_MICROS);
    return naps < MOST_NAPS;
}

void sqlite_target_wait_long(Target *target)
{
    sqlite3_busy_handler(sqlite_db_handle(target->db), nap, NULL);
}

static bool has_text_affinity(const char *type)
{
    return !strcasestr(type, "INT") &&
           (strcasestr(type, "CHAR") || strcasestr(type, "CLOB") || strcasestr(type, "TEXT"));
}

/* SQLite's own reading of a number's text can be off in the last bit. */
static StoredValue stored_number(const char *text)
{
    StoredValue value = {.class = STORED_INTEGER};
    if (g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &value.integer, NULL))
        return value;
    return (StoredValue){STORED_REAL, .real = g_ascii_strtod(text, NULL)};
}

/* A value from another SQLite gets back the storage class that it had there. */
static StoredValue stored_again(const LaidColumn *laid, bool is_odd, GString *text)
{
    bool is_whole = strlen(text->str) == text->len;
    g_autoptr(GString) bytes = is_odd && is_whole ? db_value_bytes(text->str) : NULL;
    if (bytes)
        g_string_append_len(g_string_truncate(text, 0), bytes->str, (gssize)bytes->len);
    else if (is_whole && db_value_is_number(text->str) && !has_text_affinity(laid->type))
        return stored_number(text->str);
    return (StoredValue){bytes ? STORED_BLOB : STORED_TEXT, .bytes = text->str, .length = text->len};
}

StoredValue sqlite_stored_value(const Layout *layout, const RowBatch *batch, size_t column, size_t row,
                                GString *scratch)
{
    const DbColumn *described = DB_COLUMN(batch->columns, column);
    DbKind kind = described->kind;
    DbCell cell = batch->cells[row_batch_at(column, row)];
    bool is_odd = batch->states[row_batch_at(column, row)] == DB_ODD;
    if (!is_odd && (kind == DB_INTEGER || kind == DB_BOOLEAN))
        return (StoredValue){STORED_INTEGER, .integer = cell.number};
    if (!is_odd && (kind == DB_BINARY || (kind == DB_TEXT && !layout->columns[column].is_kept)))
        return (StoredValue){kind == DB_TEXT ? STORED_TEXT : STORED_BLOB,
                             .bytes = batch->heap + cell.text.offset, .length = cell.text.length};
    /* It would make NULL of NaN, which is therefore stored as text. */
    bool is_real = !is_odd && kind == DB_FLOAT && !isnan(cell.real);
    if (is_real && described->precision != DB_SINGLE)
        return (StoredValue){STORED_REAL, .real = cell.real};
    row_batch_spell(batch, column, row, g_string_truncate(scratch, 0));
    if (is_real)
        return (StoredValue){STORED_REAL, .real = g_ascii_strtod(scratch->str, NULL)};
    if (layout->is_same_product)
        return stored_again(&layout->columns[column], is_odd, scratch);
    return (StoredValue){STORED_TEXT, .bytes = scratch->str, .length = scratch->len};
}

char *writing_statement(const Writing *writing)
{
    const Layout *layout = writing->layout;
    g_autoptr(GString) marks = g_string_new(NULL);
    for (guint i = 0; i < layout->count; i++) {
        if (writing->kind != WRITE_DELETE)
            g_string_append(marks, i ? ", ?" : "?");
        else if (layout->columns[i].is_key)
            g_string_append_printf(marks, "%s%s = ?", marks->len ? " AND " : "", layout->columns[i].quoted);
    }
    if (writing->kind == WRITE_DELETE)
        return PATTERN("DELETE FROM $1 WHERE $2", writing->into, marks->str);
    g_autofree char *tail = writing->kind == WRITE_UPSERT ? layout_upsert(layout) : g_strdup("");
    return PATTERN("INSERT INTO $1 ($2) VALUES ($3)$4", writing->into, layout->column_list, marks->str, tail);
}

static int bind_stored(sqlite3_stmt *statement, int place, StoredValue value)
{
    switch (value.class) {
    case STORED_INTEGER:
        return sqlite3_bind_int64(statement, place, value.integer);
    case STORED_REAL:
        return sqlite3_bind_double(statement, place, value.real);
    case STORED_TEXT:
        return sqlite3_bind_text64(statement, place, value.bytes, value.length, SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    default:
        return sqlite3_bind_blob64(statement, place, value.bytes, value.length, SQLITE_TRANSIENT);
    }
}

static bool write_row(const Writing *writing, sqlite3_stmt *statement, const RowBatch *batch, size_t row,
                      GString *scratch)
{
    const Layout *layout = writing->layout;
    int place = 0;
    for (size_t column = 0; column < layout->count; column++) {
        if (writing->kind == WRITE_DELETE && !layout->columns[column].is_key)
            continue;
        int status =
            batch->states[row_batch_at(column, row)] == DB_NULL
                ? sqlite3_bind_null(statement, ++place)
                : bind_stored(statement, ++place, sqlite_stored_value(layout, batch, column, row, scratch));
        if (status != SQLITE_OK)
            return false;
    }
    return sqlite3_step(statement) == SQLITE_DONE && sqlite3_reset(statement) == SQLITE_OK;
}

bool sqlite_write(const Writing *writing, const RowBatch *batch, GError **error)
{
    Db *db = writing->target->db;
    g_autofree char *sql = writing_statement(writing);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(SqliteDbStatement) statement = NULL;
    if (sqlite3_prepare_v2(sqlite_db_handle(db), sql, -1, &statement, NULL) != SQLITE_OK)
        return sqlite_db_fail(db, error);
    for (size_t row = 0; row < batch->rows; row++)
        if (!write_row(writing, statement, batch, row, scratch))
            return sqlite_db_fail(db, error);
    return true;
}
