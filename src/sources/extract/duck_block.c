/* A block is a count of rows; for each column a bitmap of the rows that are set, and their values; and then
 * the texts that are too long for their cells. Until it is used, such a cell has an offset for a pointer. */
#include "sources/extract/duck_block.h"

#include "model/names.h"
#include "sources/spelling.h"

enum {
    WIDEST_DECIMAL = 38,
    INLINE_TEXT = 12,
    ALIGNMENT = 16,
    BITMAP_BYTES = (ROW_BATCH_ROWS + 127) / 128 * ALIGNMENT,
};

static bool is_decimal(const DbColumn *column)
{
    return column->kind == DB_DECIMAL ||
           (column->kind == DB_NUMBER && column->precision && column->precision <= WIDEST_DECIMAL);
}

static bool is_string(const DbColumn *column)
{
    return db_kind_is_text(column->kind) && !is_decimal(column);
}

static bool is_single(const DbColumn *column)
{
    return column->kind == DB_FLOAT && column->precision == DB_SINGLE;
}

duckdb_logical_type duck_block_type(const DbColumn *column)
{
    static const duckdb_type types[] = {
        [DB_TEXT] = DUCKDB_TYPE_VARCHAR,        [DB_BINARY] = DUCKDB_TYPE_BLOB,
        [DB_NUMBER] = DUCKDB_TYPE_VARCHAR,      [DB_BOOLEAN] = DUCKDB_TYPE_BOOLEAN,
        [DB_INTEGER] = DUCKDB_TYPE_BIGINT,      [DB_FLOAT] = DUCKDB_TYPE_DOUBLE,
        [DB_DATE] = DUCKDB_TYPE_DATE,           [DB_TIMESTAMP] = DUCKDB_TYPE_TIMESTAMP,
        [DB_INSTANT] = DUCKDB_TYPE_TIMESTAMP_TZ};
    if (is_decimal(column))
        return duckdb_create_decimal_type((uint8_t)column->precision, (uint8_t)column->scale);
    return duckdb_create_logical_type(is_single(column) ? DUCKDB_TYPE_FLOAT : types[column->kind]);
}

static size_t width_of(const DbColumn *column)
{
    int digits = column->precision;
    if (is_decimal(column))
        return digits <= 4 ? 2 : digits <= 9 ? 4 : digits <= DECIMAL_DIGITS ? 8 : 16;
    if (is_string(column))
        return sizeof(duckdb_string_t);
    return column->kind == DB_BOOLEAN ? 1 : column->kind == DB_DATE || is_single(column) ? 4 : 8;
}

static size_t size_of(const DbColumn *column, size_t rows)
{
    return BITMAP_BYTES + (rows * width_of(column) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

typedef struct {
    const RowBatch *batch;
    char *block;
    size_t used;
    bool is_ascii; /* all of the batch's texts */
} Encoder;

static bool refuse(const RowBatch *batch, size_t column, size_t row, const char *why, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    row_batch_spell(batch, column, row, text);
    g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)text->len);
    return error_set(error, DAYBOOK_ERROR_INPUT, "column %s: %s %s", DB_COLUMN(batch->columns, column)->name,
                     quoted(valid).text, why);
}

static bool refuse_odd(const RowBatch *batch, size_t column, size_t row, GError **error)
{
    static const char *const reasons[] = {[DB_TEXT] = "is not text",
                                          [DB_BINARY] = "is not binary",
                                          [DB_NUMBER] = "does not fit a decimal",
                                          [DB_BOOLEAN] = "is not a boolean",
                                          [DB_INTEGER] = "is not an integer",
                                          [DB_DECIMAL] = "does not fit a decimal",
                                          [DB_FLOAT] = "is not a float",
                                          [DB_DATE] = "is not a calendar date",
                                          [DB_TIMESTAMP] = "does not fit a timestamp",
                                          [DB_INSTANT] = "does not fit a timestamp"};
    return refuse(batch, column, row, reasons[DB_COLUMN(batch->columns, column)->kind], error);
}

/* A column that is text in any case keeps its odd values. */
static bool encode_states(const RowBatch *batch, size_t column, uint64_t *bitmap, GError **error)
{
    const uint8_t *states = batch->states + row_batch_at(column, 0);
    const uint8_t *odd = memchr(states, DB_ODD, batch->rows);
    if (odd && !is_string(DB_COLUMN(batch->columns, column)))
        return refuse_odd(batch, column, (size_t)(odd - states), error);
    memset(bitmap, 0xff, BITMAP_BYTES);
    const uint8_t *first = memchr(states, DB_NULL, batch->rows);
    for (size_t row = first ? (size_t)(first - states) : batch->rows; row < batch->rows; row++)
        bitmap[row / 64] ^= (uint64_t)(states[row] == DB_NULL) << (row % 64);
    return true;
}

static bool encode_strings(Encoder *encoder, size_t column, duckdb_string_t *out, GError **error)
{
    static const uint8_t masks[2 * INLINE_TEXT] = {255, 255, 255, 255, 255, 255,
                                                   255, 255, 255, 255, 255, 255};
    const RowBatch *batch = encoder->batch;
    bool is_checked = !encoder->is_ascii && DB_COLUMN(batch->columns, column)->kind != DB_BINARY;
    for (size_t row = 0; row < batch->rows; row++) {
        DbCell cell = batch->cells[row_batch_at(column, row)];
        const char *text = batch->heap + cell.text.offset;
        uint32_t length = cell.text.length;
        if (is_checked && !spelling_is_utf8(text, length))
            return refuse(batch, column, row, "is not UTF-8", error);
        uint32_t words[4] = {length}, mask[3];
        memcpy(words + 1, text, INLINE_TEXT);
        memcpy(mask, masks + INLINE_TEXT - MIN(length, INLINE_TEXT), INLINE_TEXT);
        for (size_t i = 0; i < G_N_ELEMENTS(mask); i++)
            words[i + 1] &= mask[i];
        if (length > INLINE_TEXT) {
            memcpy(words + 2, &encoder->used, sizeof encoder->used);
            memcpy(encoder->block + encoder->used, text, length);
            encoder->used += length;
        }
        memcpy(&out[row], words, sizeof words);
    }
    return true;
}

static bool encode_wide(const RowBatch *batch, size_t column, char *out, GError **error)
{
    const DbColumn *described = DB_COLUMN(batch->columns, column);
    size_t width = width_of(described);
    for (size_t row = 0; row < batch->rows; row++) {
        DbCell cell = batch->cells[row_batch_at(column, row)];
        Int128 number = 0;
        if (batch->states[row_batch_at(column, row)] == DB_SET &&
            !read_scaled(batch->heap + cell.text.offset, cell.text.length, described->precision,
                         described->scale, &number))
            return refuse_odd(batch, column, row, error);
        memcpy(out + row * width, &number, width);
    }
    return true;
}

#define NARROW(type, member)                                                                                 \
    for (size_t row = 0; row < rows; row++)                                                                  \
    ((type *)out)[row] = (type)cells[row].member

static void encode_numbers(const DbColumn *column, const DbCell *cells, size_t rows, void *out)
{
    size_t width = width_of(column);
    if (is_single(column))
        NARROW(float, real);
    else if (width == 1)
        NARROW(int8_t, number);
    else if (width == 2)
        NARROW(int16_t, number);
    else if (width == 4)
        NARROW(int32_t, number);
    else
        memcpy(out, cells, rows * width);
}

/* PostgreSQL's last thirty years of days do not fit 32 bits, counted from 1970. */
static bool check_dates(const RowBatch *batch, size_t column, GError **error)
{
    for (size_t row = 0; row < batch->rows; row++)
        if (batch->cells[row_batch_at(column, row)].number >= INT32_MAX)
            return refuse(batch, column, row, "is too late for a date", error);
    return true;
}

static bool encode_column(Encoder *encoder, size_t column, void *start, GError **error)
{
    const RowBatch *batch = encoder->batch;
    const DbColumn *described = DB_COLUMN(batch->columns, column);
    void *values = (char *)start + BITMAP_BYTES;
    if (!encode_states(batch, column, start, error))
        return false;
    if (is_string(described))
        return encode_strings(encoder, column, values, error);
    if (described->kind == DB_NUMBER)
        return encode_wide(batch, column, values, error);
    encode_numbers(described, batch->cells + row_batch_at(column, 0), batch->rows, values);
    return described->kind != DB_DATE || check_dates(batch, column, error);
}

static bool is_ascii(const char *text, size_t length)
{
    unsigned char all = 0;
    for (size_t i = 0; i < length; i++)
        all |= (unsigned char)text[i];
    return all < 0x80;
}

GBytes *duck_block_encode(const RowBatch *batch, GError **error)
{
    const GArray *columns = batch->columns;
    size_t fixed = ALIGNMENT;
    for (guint i = 0; i < columns->len; i++)
        fixed += size_of(DB_COLUMN(columns, i), batch->rows);
    g_autofree char *block = g_malloc(fixed + batch->heap_used);
    memcpy(block, &batch->rows, sizeof batch->rows);
    Encoder encoder = {batch, block, fixed, is_ascii(batch->heap, batch->heap_used)};
    char *start = block + ALIGNMENT;
    for (guint i = 0; i < columns->len; i++) {
        if (!encode_column(&encoder, i, start, error))
            return NULL;
        start += size_of(DB_COLUMN(columns, i), batch->rows);
    }
    return g_bytes_new_take(g_steal_pointer(&block), encoder.used);
}

static void point_strings(duckdb_string_t *strings, size_t rows, const char *block)
{
    for (size_t row = 0; row < rows; row++)
        if (strings[row].value.pointer.length > INLINE_TEXT)
            strings[row].value.pointer.ptr = (char *)block + (uintptr_t)strings[row].value.pointer.ptr;
}

static bool is_all_set(const char *bitmap)
{
    return bitmap[0] == '\xff' && memcmp(bitmap, bitmap + 1, BITMAP_BYTES - 1) == 0;
}

size_t duck_block_rows(GBytes *block)
{
    return *(const size_t *)g_bytes_get_data(block, NULL);
}

void duck_block_fill(GBytes *block, const GArray *columns, duckdb_data_chunk chunk)
{
    const char *bytes = g_bytes_get_data(block, NULL), *start = bytes + ALIGNMENT;
    size_t rows = duck_block_rows(block);
    for (guint i = 0; i < columns->len; i++) {
        const DbColumn *column = DB_COLUMN(columns, i);
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
        if (!is_all_set(start)) {
            duckdb_vector_ensure_validity_writable(vector);
            memcpy(duckdb_vector_get_validity(vector), start, BITMAP_BYTES);
        }
        memcpy(duckdb_vector_get_data(vector), start + BITMAP_BYTES, rows * width_of(column));
        if (is_string(column))
            point_strings(duckdb_vector_get_data(vector), rows, bytes);
        start += size_of(column, rows);
    }
    duckdb_data_chunk_set_size(chunk, rows);
}
