/* The order of a segment's rows. Its first columns become runs, so that groups are spans of rows and a filter
 * on them skips whole blocks. */
#pragma once

#include "cube/build/rows.h"

/* Whether the model puts a column in the order: by `cluster`, or else as a level of a hierarchy. */
bool cluster_is_stated(const CubeModel *model, size_t column);

/* Sorts some of the rows: by date, by the stated columns, and then by others, those with the fewest values
 * first, for as long as runs are left to split. */
void cluster_sort(const CubeModel *model, const Rows *rows, uint32_t *items, size_t n);
