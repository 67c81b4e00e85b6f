/* DuckDB SQL that reads parts under today's model. It needs no function of daybook's own. */
#pragma once

#include "mart/part.h"

/* A string literal that read_parquet takes for this one file, though it reads patterns. */
void sql_path(GString *sql, const char *path);
/* The call of read_parquet for one of daybook's own files. */
void sql_parquet(GString *sql, const char *path);

/* A SELECT of the slots of `schema`, then LINE_COLUMN, from any number of parts. A column that a part lacks
 * is blank there, and one of another type is converted if it fits. */
void parts_select(const GPtrArray *parts, const Schema *schema, GString *sql);

/* A SELECT of the cube's first `n_columns` columns, no fewer than are stored, each of its sql_type. It fails
 * when it meets a derived value that does not fit its type. */
void parts_select_columns(const GPtrArray *parts, const CubeModel *cube, size_t n_columns, GString *sql);

/* A SELECT of one part's slots, under the names and types that its file has; of the cube's derived columns,
 * for which `derived` has a slot each; and of LINE_COLUMN. */
void part_select_whole(const Part *part, const CubeModel *cube, const Schema *derived, GString *sql);

/* A SELECT of all the cube's columns and of LINE_COLUMN, from one part. */
void part_select_lined(const Part *part, const CubeModel *cube, GString *sql);

/* A SELECT of `line` and `misfit` for each row on which the derived column at that index fails. `misfit` says
 * what does not fit, or is NULL where the column's SQL itself fails. */
void part_select_misfits(const Part *part, const CubeModel *cube, size_t index, GString *sql);
