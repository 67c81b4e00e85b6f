/* A user's own DuckDB SQL, over a view of each cube: its columns, then its bands' labels. CUBE_history and
 * CUBE_both are the same over those stores. */
#pragma once

#include "mart/mart_view.h"
#include "query/table.h"

/* Gives the rows of the last statement. One that could write a file fails with DAYBOOK_ERROR_QUERY. */
Table *user_sql_run(const Model *model, const MartView *view, const char *text, GError **error);
