/* Finds the rows whose derived values cannot be had, once a load has failed. */
#pragma once

#include "mart/feed/faults.h"
#include "mart/feed/loader.h"
#include "mart/part.h"

#define MISFIT_HINT                                                                                          \
    "change the column's type, or its SQL: round(x, 2) rounds, and x / nullif(y, 0) is blank where y is 0"

/* Adds a kind for each derived column that has such rows. `known`, unless NULL, is how DuckDB failed on them,
 * which says more about an expression that cannot be computed. */
void misfits_find(Loader *loader, const CubeModel *cube, const GPtrArray *parts, const GError *known,
                  Faults *faults);

/* Puts the whole report in place of `*problem`, which tells of one such row, if there is more to tell. */
void misfits_elaborate(Loader *loader, const CubeModel *cube, const GPtrArray *parts, GError **problem);
