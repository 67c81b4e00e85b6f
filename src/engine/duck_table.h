/* Any DuckDB result as a Table. */
#pragma once

#include "base/duck.h"
#include "query/table.h"

/* Numbers and booleans keep their types. Everything else is text, as DuckDB spells it; so is a column of
 * floats that are not all finite. */
Table *duck_table_read(Duck *duck, duckdb_result *rows, GError **error);
