/* Which of a pivot's dates lie in a line or a cell. */
#pragma once

#include "pivot/layout.h"

typedef struct {
    const Value *values;
    size_t depth;
} PathSoFar;

/* Whether the date agrees with those of the path's fields that come from the cube's date. */
bool period_holds(const Layout *layout, Side side, PathSoFar path, Date date);

/* Whether a change would set a cell's whole period against one that starts before the data does. */
bool period_is_cut_short(const Layout *layout, const Figure *figure, const PathSoFar paths[N_SIDES]);
