/* Builds DuckDB SQL in a GString. Names and values go in through these calls, never through printf. */
#pragma once

#include "base/value.h"

void sql_name(GString *sql, const char *name);
void sql_text(GString *sql, const char *text);
/* The SQL type that holds a column of this type. Bands and parts of dates are their Value.number. */
void sql_type(GString *sql, Type type);
/* A literal of that type. */
void sql_value(GString *sql, Type type, const Value *value);
