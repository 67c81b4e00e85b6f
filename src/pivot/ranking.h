/* A criterion's figure for each member of one level, read in the members' own order. */
#pragma once

#include "base/sort.h"
#include "pivot/outline.h"

/* Finds paths in a result that is ordered by them. Each path that it is given must not precede the last. */
typedef struct {
    Result *result;
    const GPtrArray *fields;
    size_t depth, row;
} Walker;

/* Whether there is a row with the path's first `depth` values. If so, it is `walker->row`. */
bool walker_seek(Walker *walker, const Value *path);

typedef struct {
    const Layout *layout;
    Side side;
    const Criterion *criterion;
    const Figure *figure;
    Walker own;
    Walker base; /* of a share */
} Ranking;

/* For the children of `parents`. */
Ranking *ranking_new(Inquiry *inquiry, Side side, const Criterion *criterion, const Outline *outline,
                     const GArray *parents, GError **error);
void ranking_free(Ranking *ranking);

/* As walker_seek, members must come in order. */
Value ranking_value(Ranking *ranking, const Value *path);

/* Orders entries, whose items are ascending rows of a table of members, by the figure. Blanks come last, and
 * ties stay in the members' order. */
void ranking_sort(Ranking *ranking, const Table *members, SortEntry *entries, size_t n, bool descending);
/* Orders entries by the keys that they have, and then by their items. */
void entries_sort(SortEntry *entries, size_t n);
