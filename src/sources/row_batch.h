/* Rows on their way out of a database, column by column. A driver fills one, and it delivers itself when
 * full.
 */
#pragma once

#include "base/error.h"
#include "base/value.h"

#include <string.h>

/* Each comment says what a cell holds, and how it is spelled. */
typedef enum {
    DB_TEXT,      /* text, in UTF-8. Also whatever has no kind here: times, JSON, arrays, UUIDs, bits */
    DB_BINARY,    /* text, of any bytes; \x00ff */
    DB_NUMBER,    /* text: an exact number of over DECIMAL_DIGITS digits or of no fixed scale; -12.50 */
    DB_BOOLEAN,   /* number, 0 or 1; true */
    DB_INTEGER,   /* number */
    DB_DECIMAL,   /* number: the amount times 10^scale; -12.50 */
    DB_FLOAT,     /* real; 0.1, 1e+300, NaN, Infinity, -Infinity */
    DB_DATE,      /* number: days since 1970; 2026-12-30 */
    DB_TIMESTAMP, /* number: microseconds since 1970, with no zone; 2026-12-30 08:15:00.250000 */
    DB_INSTANT,   /* the same, in UTC; 2026-12-30 08:15:00+00 */
} DbKind;

static inline bool db_kind_is_text(DbKind kind)
{
    return kind == DB_TEXT || kind == DB_BINARY || kind == DB_NUMBER;
}

static inline bool db_kind_is_exact(DbKind kind)
{
    return kind == DB_INTEGER || kind == DB_DECIMAL || kind == DB_NUMBER;
}

static inline bool db_kind_has_time(DbKind kind)
{
    return kind == DB_TIMESTAMP || kind == DB_INSTANT;
}

static inline bool db_kind_has_date(DbKind kind)
{
    return kind == DB_DATE || db_kind_has_time(kind);
}

typedef struct {
    char *name;
    DbKind kind;
    /* Of DB_DECIMAL and DB_NUMBER, with 0 <= scale <= precision. The precision is 0 where the scale is not
     * fixed. A DB_FLOAT has the precision DB_SINGLE if it is four bytes wide in the database. */
    int precision, scale;
    /* Whether ORDER BY, and comparisons with a value that was read from it, follow one and the same order.
     * Otherwise ranges of it could overlap. */
    bool can_split;
    /* Where a query's column comes straight from a table: a name that find_table takes, and the column's name
     * there. Else NULL. */
    char *table, *origin;
    uint32_t native; /* the driver's own */
} DbColumn;

#define DB_SINGLE 24

/* An array of DbColumn, which frees their strings. */
GArray *db_columns_new(void);
#define DB_COLUMN(columns, index) (&g_array_index(columns, DbColumn, index))
/* The position of the column with this name, or else of the only one that has it in another case; or -1. */
int db_columns_find(const GArray *columns, const char *name);
int db_columns_find_exactly(const GArray *columns, const char *name);
/* db_columns_find, but it fails with DAYBOOK_ERROR_QUERY and the nearest name. */
int db_columns_need(const GArray *columns, const char *name, GError **error);
/* Whether one of the names, which may be NULL, finds the column at that position. */
bool db_column_is_among(const GArray *columns, guint at, char *const *names);

typedef union {
    int64_t number;
    double real;
    struct {
        uint32_t offset, length; /* in RowBatch.heap */
    } text;
} DbCell;

typedef enum {
    DB_SET,
    DB_NULL,
    DB_ODD, /* its kind cannot hold it, so the cell has its text: a decimal's NaN, infinity, 0000-00-00 */
} DbState;

enum {
    /* It fits a chunk of DuckDB's, and keeps a row's cells out of one set of the processor's cache. */
    ROW_BATCH_ROWS = 2040,
    ROW_BATCH_HEAP = 1 << 20, /* a batch is full once its texts pass this */
};

typedef struct RowBatch RowBatch;
typedef bool RowReceiver(const RowBatch *batch, void *data, GError **error);

struct RowBatch {
    const GArray *columns; /* of DbColumn */
    size_t rows;
    DbCell *cells;   /* these two by row_batch_at */
    uint8_t *states; /* of DbState */
    char *heap;      /* 16 bytes past the end of any text can be read */
    size_t heap_used, heap_size;
    RowReceiver *receive;
    void *data;
};

/* The columns must outlive it. */
RowBatch *row_batch_new(const GArray *columns, RowReceiver *receive, void *data);
void row_batch_free(RowBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowBatch, row_batch_free)

static inline size_t row_batch_at(size_t column, size_t row)
{
    return column * ROW_BATCH_ROWS + row;
}

/* Delivers the rows that it has, if any, and is then empty. */
bool row_batch_flush(RowBatch *batch, GError **error);

/* A driver puts one value into each column, and ends the row. */

static inline bool row_batch_end_row(RowBatch *batch, GError **error)
{
    return (++batch->rows < ROW_BATCH_ROWS && batch->heap_used < ROW_BATCH_HEAP) ||
           row_batch_flush(batch, error);
}

static inline void row_batch_put(RowBatch *batch, size_t column, DbState state, DbCell cell)
{
    size_t at = row_batch_at(column, batch->rows);
    batch->states[at] = (uint8_t)state;
    batch->cells[at] = cell;
}

static inline void row_batch_put_null(RowBatch *batch, size_t column)
{
    row_batch_put(batch, column, DB_NULL, (DbCell){0});
}

static inline void row_batch_put_number(RowBatch *batch, size_t column, int64_t number)
{
    row_batch_put(batch, column, DB_SET, (DbCell){.number = number});
}

static inline void row_batch_put_real(RowBatch *batch, size_t column, double real)
{
    row_batch_put(batch, column, DB_SET, (DbCell){.real = real});
}

/* Makes room for `length` more bytes of text. A row's texts must stay under 4 GB. */
void row_batch_grow(RowBatch *batch, size_t length);

/* `state` is DB_SET, or DB_ODD. */
static inline void row_batch_put_text(RowBatch *batch, size_t column, DbState state, const void *text,
                                      size_t length)
{
    if (batch->heap_size - batch->heap_used < length)
        row_batch_grow(batch, length);
    memcpy(batch->heap + batch->heap_used, text, length);
    row_batch_put(batch, column, state, (DbCell){.text = {(uint32_t)batch->heap_used, (uint32_t)length}});
    batch->heap_used += length;
}

/* Reads a value as databases spell it: see DbKind, but binary is its own bytes, a boolean may also be 0, 1, t
 * or f, and an instant needs no +00. Whatever the column's kind cannot hold exactly becomes DB_ODD. */
void row_batch_put_spelled(RowBatch *batch, size_t column, const char *text, size_t length);

/* Appends a cell's spelling, as DbKind shows it. NULL has none. */
void row_batch_spell(const RowBatch *batch, size_t column, size_t row, GString *out);
