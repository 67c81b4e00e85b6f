/* Rows of typed values under named columns: what a query, `sql`, `status` or `log` gives. */
#pragma once

#include "base/budget.h"
#include "base/value.h"

typedef struct {
    const char *name;
    Type type;
    const char *format; /* a measure's, or NULL */
} TableColumn;

typedef struct {
    GArray *columns; /* of TableColumn */
    GArray *cells;   /* of Value, row after row */
    size_t n_rows;
    GStringChunk *strings;
} Table;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* All columns come before the first row. The name is copied; `format` and a band's labels are borrowed. */
void table_add_column(Table *table, const char *name, Type type, const char *format);
/* Returns the cells of `count` new rows, to be filled in before more are added. */
Value *table_add_rows(Table *table, size_t count);
/* A text value that lives as long as the table. `length` may be -1; NULL gives a blank. */
Value table_text(Table *table, const char *text, gssize length);

static inline const Value *table_row(const Table *table, size_t row)
{
    return &g_array_index(table->cells, Value, row * table->columns->len);
}

/* The first column of that name, or NULL; and one row's value in it, which must exist. */
const TableColumn *table_column(const Table *table, const char *name);
const Value *table_cell(const Table *table, size_t row, const char *name);

/* The value, with a copy of its text that lives as long as the table. */
static inline Value table_keep(Table *table, Type type, Value value)
{
    return type.kind == TYPE_TEXT && value.state == VALUE_SET ? table_text(table, value.text, -1) : value;
}

/* The same, but the copy is charged. If that stops the budget, it gives a blank. */
Value table_keep_within(Table *table, Type type, Value value, Budget *budget);
