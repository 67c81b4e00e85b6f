/* A batch of rows as one block of bytes, laid out as DuckDB's vectors are. */
#pragma once

#include "base/duck.h"
#include "sources/row_batch.h"

/* An exact number is a decimal if DuckDB has one that wide, and otherwise text. The caller destroys it. */
duckdb_logical_type duck_block_type(const DbColumn *column);

/* Fails with DAYBOOK_ERROR_INPUT, and names the column and the value, if that type cannot hold one. */
GBytes *duck_block_encode(const RowBatch *batch, GError **error);

size_t duck_block_rows(GBytes *block);
/* The chunk's texts point into the block, which must outlive its use. */
void duck_block_fill(GBytes *block, const GArray *columns, duckdb_data_chunk chunk);
