/* The groups of one table, as they are on the cells' own dates or on what stands in for them at another. */
#pragma once

#include "query/sql/statement.h"

/* Appends a SELECT with a row for each group that has rows there. Its columns are those of sql_group_columns,
 * `appears`, and vN for each of `measures`, by position, that is read `at` that date, or at none if it is
 * NULL. `measures` starts with the result's own, and only those make a group appear. Unless the dialect
 * unites by name, it has the other vN too, as NULL. */
void sql_reading(GString *sql, const Query *query, const Grouping *grouping, const GPtrArray *measures,
                 const OtherDate *at, const SqlTarget *target);

/* The names of what tells groups apart: the fields as g0, g1, ..., the states of those at other dates, and
 * `cell`, a position in Grouping.cells. The caller frees them. */
GStrv sql_group_columns(const Grouping *grouping);
