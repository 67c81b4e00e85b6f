#include "replica/stream/unsent.h"

enum {
    ROWS_AT_ONCE = 64
};

typedef struct {
    const Shape *shape;
    const UnsentRow *rows;
    size_t count, n_found;
    GArray *columns; /* of guint: those that any of the rows lacks */
    Spelled *cells;
} Reader;

static void find_columns(Reader *reader)
{
    g_autofree bool *is_lacked = g_new0(bool, reader->shape->columns->len);
    for (size_t i = 0; i < reader->count; i++) {
        row_unpack(*reader->rows[i].row, reader->shape, reader->cells);
        for (guint k = 0; k < reader->shape->columns->len; k++)
            is_lacked[k] |= reader->cells[k].state == SPELLED_UNCHANGED;
    }
    for (guint k = 0; k < reader->shape->columns->len; k++)
        if (is_lacked[k])
            g_array_append_val(reader->columns, k);
}

/* The batch gives each value the spelling under which it was written. */
static void add_key_test(DbSql *sql, Db *db, const Reader *reader, const PackedRow *key, RowBatch *batch)
{
    row_unpack_key(key, reader->shape, reader->cells);
    for (guint i = 0; i < reader->shape->key->len; i++) {
        guint place = SHAPE_KEY(reader->shape, i);
        const DbColumn *column = DB_COLUMN(reader->shape->columns, place);
        g_autoptr(GString) text = g_string_new(NULL);
        row_batch_put_spelled(batch, place, reader->cells[place].text, reader->cells[place].length);
        row_batch_spell(batch, place, 0, text);
        db_sql_add(sql, i ? " AND " : " WHERE ");
        db_sql_add_name(sql, db, column->name);
        db_sql_add(sql, " = ");
        bool is_kept_as_text = (column->kind == DB_DECIMAL || column->kind == DB_NUMBER) &&
                               g_str_equal(db_product(db), "sqlite");
        db_sql_add_value(sql, db, is_kept_as_text ? DB_TEXT : column->kind, text->str);
    }
}

static DbSql *select_rows(Target *target, const char *table, const Reader *reader)
{
    Db *db = target_db(target);
    g_autofree char *quoted = target_quote(target, table);
    g_autoptr(RowBatch) batch = row_batch_new(reader->shape->columns, NULL, NULL);
    DbSql *sql = db_sql_new("");
    for (size_t i = 0; i < reader->count; i++) {
        g_string_append_printf(sql->text, "%sSELECT %zu", i ? " UNION ALL " : "", i);
        for (guint k = 0; k < reader->columns->len; k++) {
            db_sql_add(sql, ", ");
            db_sql_add_name(
                sql, db, DB_COLUMN(reader->shape->columns, g_array_index(reader->columns, guint, k))->name);
        }
        g_string_append_printf(sql->text, " FROM %s", quoted);
        add_key_test(sql, db, reader, reader->rows[i].origin, batch);
    }
    return sql;
}

static Spelled cell_of(const RowBatch *batch, size_t column, size_t row, GStringChunk *texts)
{
    size_t at = row_batch_at(column, row);
    if (batch->states[at] == DB_NULL)
        return (Spelled){.state = SPELLED_NULL};
    if (DB_COLUMN(batch->columns, column)->kind == DB_BINARY)
        return (Spelled){batch->heap + batch->cells[at].text.offset, batch->cells[at].text.length,
                         SPELLED_SET};
    g_autoptr(GString) text = g_string_new(NULL);
    row_batch_spell(batch, column, row, text);
    return (Spelled){g_string_chunk_insert_len(texts, text->str, (gssize)text->len), (uint32_t)text->len,
                     SPELLED_SET};
}

static bool take_rows(const RowBatch *batch, void *data, G_GNUC_UNUSED GError **error)
{
    Reader *reader = data;
    for (size_t row = 0; row < batch->rows; row++) {
        g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
        size_t index = g_ascii_strtoull(cell_of(batch, 0, row, texts).text, NULL, 10);
        g_autofree PackedRow *lacking = *reader->rows[index].row;
        row_unpack(lacking, reader->shape, reader->cells);
        for (guint k = 0; k < reader->columns->len; k++) {
            Spelled *cell = &reader->cells[g_array_index(reader->columns, guint, k)];
            if (cell->state == SPELLED_UNCHANGED)
                *cell = cell_of(batch, k + 1, row, texts);
        }
        *reader->rows[index].row = row_pack(reader->shape, reader->cells);
        reader->n_found++;
    }
    return true;
}

static bool read_some(Target *target, const char *table, Reader *reader, GError **error)
{
    find_columns(reader);
    g_autoptr(DbSql) sql = select_rows(target, table, reader);
    g_autoptr(GArray) columns = db_describe(target_db(target), sql, error);
    if (!columns || !db_read(target_db(target), sql, columns, take_rows, reader, error))
        return false;
    return reader->n_found == reader->count ||
           error_set(error, DAYBOOK_ERROR_INPUT, "%s lacks a row that the source has updated only in part",
                     table);
}

bool unsent_read(Target *target, const char *table, const Shape *shape, const UnsentRow *rows, size_t count,
                 GError **error)
{
    g_autofree Spelled *cells = g_new(Spelled, shape->columns->len);
    for (size_t first = 0; first < count; first += ROWS_AT_ONCE) {
        g_autoptr(GArray) columns = g_array_new(false, false, sizeof(guint));
        Reader reader = {shape, rows + first, MIN(count - first, ROWS_AT_ONCE), 0, columns, cells};
        if (!read_some(target, table, &reader, error))
            return false;
    }
    return true;
}
