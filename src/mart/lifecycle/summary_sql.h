/* DuckDB SQL that makes and reads summaries. Rows pass between these in the shape of CubeSummary.select.
 *
 * A summary's file has a column for each column that one of its fields is of, `rows`, and three for each
 * figure, all named by their lasting ids. */
#pragma once

#include "mart/archive_state.h"
#include "mart/part.h"

typedef struct {
    const CubeModel *cube;
    GPtrArray *fields;  /* of const Field *, with one of the cube's date */
    GPtrArray *figures; /* of const Measure * */
} SummaryShape;

/* Each row of the parts as a group of its own. */
void summary_sql_of_parts(GString *sql, const SummaryShape *shape, const GPtrArray *parts);
/* From a file that has all of the shape. */
void summary_sql_of_file(GString *sql, const SummaryShape *shape, const char *path);
/* A statement that merges the groups of `select` by the shape's fields, into a file. */
void summary_sql_write(GString *sql, const SummaryShape *shape, const char *select, const char *path);
/* One text from a file: its rows, a space, and for each figure 1 if it has no blanks, else 0. */
void summary_sql_describe(GString *sql, const SummaryShape *shape, const char *path);
