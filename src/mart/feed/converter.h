/* Lets DuckDB call cell_read, in place of its own casts. */
#pragma once

#include "base/duck.h"
#include "mart/feed/cell.h"

typedef struct {
    GMutex mutex;
    const CellRule *rules; /* by column; the caller sets both before a query */
    Evidence *evidence;
} Converter;

/* The converter must outlive the Duck. */
bool converter_register(Converter *converter, Duck *duck, GError **error);

/* Appends a call that reads the SQL expression `text` by the column's rule. A bad cell gives NULL. */
void converter_append_call(GString *sql, size_t column, Type type, const char *text);
