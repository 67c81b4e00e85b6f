/* Small conversions between the spellings of DbKind and what drivers send and receive. */
#pragma once

#include "sources/row_batch.h"

/* Whether it is a number as SQL writes it: -12.50, 1e+300. */
bool db_value_is_number(const char *text);
/* The bytes of a DB_BINARY's spelling, or NULL if it is not one. */
GString *db_value_bytes(const char *text);

/* Puts bytes that the column cannot hold, as a DB_ODD with the spelling of DB_BINARY. */
void row_batch_put_odd_bytes(RowBatch *batch, size_t column, const void *bytes, size_t length);
/* row_batch_put_spelled, for a database that does not promise UTF-8. */
void row_batch_put_unchecked(RowBatch *batch, size_t column, const char *text, size_t length);

/* Gives a column the kind that holds DECIMAL(precision, scale). */
void db_column_set_decimal(DbColumn *column, int precision, int scale);
