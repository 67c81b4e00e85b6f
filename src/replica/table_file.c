#include "replica/table_file.h"

#include "base/draft.h"
#include "base/file.h"
#include "sources/extract/duck_block.h"

/* One reading of the table. If it meets a value that the file cannot hold, it goes on only to find the other
 * such columns, so a second is always the last. */
typedef struct {
    GArray *columns;      /* as the file has them; their strings are borrowed */
    const bool *is_loose; /* for each column: it is written as text */
    bool *is_odd;         /* the same, for the next pass */
    RowBatch *written;
    Sink *sink;
    bool is_spoiled;
} Pass;

static void pass_clear(Pass *pass)
{
    sink_free(pass->sink);
    row_batch_free(pass->written);
    g_array_unref(pass->columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static void put_as_text(RowBatch *out, const RowBatch *batch, size_t column, size_t row, GString *text)
{
    g_string_truncate(text, 0);
    row_batch_spell(batch, column, row, text);
    row_batch_put_text(out, column, DB_SET, text->str, text->len);
}

static const RowBatch *loosen(const Pass *pass, const RowBatch *batch)
{
    size_t count = pass->columns->len;
    if (!memchr(pass->is_loose, true, count))
        return batch;
    RowBatch *out = pass->written;
    g_autoptr(GString) text = g_string_new(NULL);
    out->heap_used = 0;
    row_batch_grow(out, batch->heap_used);
    memcpy(out->heap, batch->heap, out->heap_used = batch->heap_used);
    for (out->rows = 0; out->rows < batch->rows; out->rows++)
        for (size_t column = 0; column < count; column++) {
            size_t at = row_batch_at(column, out->rows);
            if (pass->is_loose[column] && batch->states[at] != DB_NULL)
                put_as_text(out, batch, column, out->rows, text);
            else
                row_batch_put(out, column, batch->states[at], batch->cells[at]);
        }
    return out;
}

static bool can_encode(const RowBatch *batch, size_t column)
{
    g_autoptr(GArray) only = g_array_new(false, false, sizeof(DbColumn));
    g_array_append_vals(only, DB_COLUMN(batch->columns, column), 1);
    RowBatch narrow = *batch;
    narrow.columns = only;
    narrow.cells += row_batch_at(column, 0);
    narrow.states += row_batch_at(column, 0);
    g_autoptr(GBytes) block = duck_block_encode(&narrow, NULL);
    return block != NULL;
}

static bool take_rows(const RowBatch *batch, void *data, GError **error)
{
    Pass *pass = data;
    const RowBatch *rows = loosen(pass, batch);
    g_autoptr(GBytes) block = pass->sink->encode(pass->sink, rows, NULL);
    if (block)
        return pass->is_spoiled || pass->sink->write(pass->sink, block, error);
    pass->is_spoiled = true;
    for (size_t column = 0; column < rows->columns->len; column++)
        pass->is_odd[column] = pass->is_odd[column] || !can_encode(rows, column);
    return true;
}

static DbSql *select_all(Target *target, const char *table, const Shape *shape)
{
    DbSql *sql = db_sql_new("SELECT ");
    for (guint i = 0; i < shape->columns->len; i++) {
        db_sql_add(sql, i ? ", " : "");
        db_sql_add_name(sql, target_db(target), DB_COLUMN(shape->columns, i)->name);
    }
    g_autofree char *from = target_quote(target, table);
    db_sql_add(sql, " FROM ");
    db_sql_add(sql, from);
    return sql;
}

static GArray *file_columns(const Shape *shape, const bool *is_loose)
{
    GArray *columns = g_array_new(false, false, sizeof(DbColumn));
    for (guint i = 0; i < shape->columns->len; i++) {
        const DbColumn *column = DB_COLUMN(shape->columns, i);
        g_array_append_vals(columns, is_loose[i] ? &(DbColumn){column->name, .kind = DB_TEXT} : column, 1);
    }
    return columns;
}

/* Publishes the file, or else adds to `is_odd` and sets `is_spoiled`. */
static bool run_pass(Target *target, const char *table, const Shape *shape, const char *path, bool *is_odd,
                     bool *is_spoiled, GError **error)
{
    g_autoptr(Draft) draft = draft_open_private(path, error);
    if (!draft)
        return false;
    g_autofree bool *is_loose = g_memdup2(is_odd, shape->columns->len);
    g_auto(Pass) pass = {file_columns(shape, is_loose), is_loose, is_odd,
                         .sink = parquet_sink_new(draft_own_path(draft), PARQUET_TO_KEEP)};
    pass.written = row_batch_new(pass.columns, NULL, NULL);
    g_autoptr(DbSql) sql = select_all(target, table, shape);
    if (!pass.sink->open(pass.sink, shape->name, pass.columns, false, error) ||
        !db_read(target_db(target), sql, shape->columns, take_rows, &pass, error))
        return false;
    *is_spoiled = pass.is_spoiled;
    return pass.is_spoiled || (pass.sink->close(pass.sink, error) &&
                               file_sync(draft_own_path(draft), error) && draft_publish(draft, error));
}

bool table_file_write(Target *target, const char *table, const Shape *shape, const char *path, GError **error)
{
    g_autofree bool *is_odd = g_new0(bool, shape->columns->len);
    bool is_spoiled = false;
    return run_pass(target, table, shape, path, is_odd, &is_spoiled, error) &&
           (!is_spoiled || run_pass(target, table, shape, path, is_odd, &is_spoiled, error)) &&
           (!is_spoiled ||
            error_set(error, DAYBOOK_ERROR_FAILED, "cannot write the rows of %s", shape->name));
}
