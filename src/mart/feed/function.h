/* Scalar functions that DuckDB calls for each chunk of rows, from any of its threads. */
#pragma once

#include "base/duck.h"

#include <stdint.h>

typedef struct {
    const char *name;
    duckdb_scalar_function_t run;  /* it sees NULL arguments too */
    void *data;                    /* for duckdb_scalar_function_get_extra_info; it must outlive the Duck */
    const duckdb_type *parameters; /* ending in DUCKDB_TYPE_INVALID */
    duckdb_type rest;              /* of any number of further parameters, or DUCKDB_TYPE_INVALID */
    duckdb_logical_type result;
} Function;

bool function_register(Duck *duck, const Function *function, GError **error);

/* One argument's values for a chunk. */
typedef struct {
    const void *data;
    const uint64_t *validity; /* NULL if all are set */
} Argument;

Argument function_argument(duckdb_data_chunk chunk, idx_t index);

static inline bool argument_is_set(const Argument *argument, idx_t row)
{
    return !argument->validity || (argument->validity[row / 64] >> (row % 64) & 1);
}

/* The text does not end in NUL. */
static inline const char *argument_text(const Argument *argument, idx_t row, size_t *length)
{
    const duckdb_string_t *string = (const duckdb_string_t *)argument->data + row;
    *length = string->value.inlined.length;
    return *length <= sizeof string->value.inlined.inlined ? string->value.inlined.inlined
                                                           : string->value.pointer.ptr;
}
