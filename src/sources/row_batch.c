#include "sources/row_batch.h"

#include "model/names.h"
#include "sources/spelling.h"

enum {
    FIRST_HEAP = 1 << 14,
    HEAP_MARGIN = 16,
};

static void db_column_clear(void *data)
{
    DbColumn *column = data;
    g_free(column->name);
    g_free(column->table);
    g_free(column->origin);
}

GArray *db_columns_new(void)
{
    GArray *columns = g_array_new(false, true, sizeof(DbColumn));
    g_array_set_clear_func(columns, db_column_clear);
    return columns;
}

int db_columns_find(const GArray *columns, const char *name)
{
    int found = -1, n_found = 0;
    for (guint i = 0; i < columns->len; i++) {
        if (strcmp(DB_COLUMN(columns, i)->name, name) == 0)
            return (int)i;
        if (g_ascii_strcasecmp(DB_COLUMN(columns, i)->name, name) == 0) {
            found = (int)i;
            n_found++;
        }
    }
    return n_found == 1 ? found : -1;
}

int db_columns_find_exactly(const GArray *columns, const char *name)
{
    int found = db_columns_find(columns, name);
    return found >= 0 && g_str_equal(DB_COLUMN(columns, found)->name, name) ? found : -1;
}

int db_columns_need(const GArray *columns, const char *name, GError **error)
{
    int found = db_columns_find(columns, name);
    if (found >= 0)
        return found;
    g_autofree const char **names = g_new(const char *, columns->len);
    for (guint i = 0; i < columns->len; i++)
        names[i] = DB_COLUMN(columns, i)->name;
    name_unknown(error, "column", name, names, columns->len);
    return -1;
}

bool db_column_is_among(const GArray *columns, guint at, char *const *names)
{
    for (; names && *names; names++)
        if (db_columns_find(columns, *names) == (int)at)
            return true;
    return false;
}

RowBatch *row_batch_new(const GArray *columns, RowReceiver *receive, void *data)
{
    size_t count = row_batch_at(columns->len, 0);
    RowBatch *batch = g_new(RowBatch, 1);
    *batch = (RowBatch){.columns = columns,
                        .cells = g_new(DbCell, count),
                        .states = g_new(uint8_t, count),
                        .heap = g_malloc(FIRST_HEAP + HEAP_MARGIN),
                        .heap_size = FIRST_HEAP,
                        .receive = receive,
                        .data = data};
    return batch;
}

void row_batch_free(RowBatch *batch)
{
    g_free(batch->cells);
    g_free(batch->states);
    g_free(batch->heap);
    g_free(batch);
}

bool row_batch_flush(RowBatch *batch, GError **error)
{
    bool received = batch->rows == 0 || batch->receive(batch, batch->data, error);
    batch->rows = batch->heap_used = 0;
    return received;
}

void row_batch_grow(RowBatch *batch, size_t length)
{
    batch->heap_size = MAX(2 * batch->heap_size, batch->heap_used + length);
    batch->heap = g_realloc(batch->heap, batch->heap_size + HEAP_MARGIN);
}

static bool is_exact_number(const char *text, size_t length)
{
    size_t digits = 0, points = 0;
    for (size_t i = 0; i < length; i++) {
        digits += g_ascii_isdigit(text[i]);
        points += text[i] == '.';
    }
    return digits && points <= 1 && digits + points + (*text == '-') == length;
}

void row_batch_put_spelled(RowBatch *batch, size_t column, const char *text, size_t length)
{
    const DbColumn *described = DB_COLUMN(batch->columns, column);
    DbCell cell;
    if (db_kind_is_text(described->kind))
        row_batch_put_text(batch, column,
                           described->kind != DB_NUMBER || is_exact_number(text, length) ? DB_SET : DB_ODD,
                           text, length);
    else if (read_cell(described, text, length, &cell))
        row_batch_put(batch, column, DB_SET, cell);
    else
        row_batch_put_text(batch, column, DB_ODD, text, length);
}

void row_batch_spell(const RowBatch *batch, size_t column, size_t row, GString *out)
{
    const DbColumn *described = DB_COLUMN(batch->columns, column);
    DbState state = batch->states[row_batch_at(column, row)];
    DbCell cell = batch->cells[row_batch_at(column, row)];
    size_t start = out->len;
    char text[SPELLING_ROOM];
    if (state == DB_SET && described->kind == DB_BINARY) {
        g_string_set_size(out, start + 2 + 2 * (size_t)cell.text.length);
        spell_binary(out->str + start, batch->heap + cell.text.offset, cell.text.length);
    } else if (state == DB_SET && !db_kind_is_text(described->kind)) {
        g_string_append_len(out, text, spell_cell(text, described, cell) - text);
    } else if (state != DB_NULL) {
        g_string_append_len(out, batch->heap + cell.text.offset, cell.text.length);
    }
}
