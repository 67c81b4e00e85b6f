/* Looks up the keys of one snapshot on another date.
 *
 * The other date's values are scattered into an array by each key's number, and gathered from it in this
 * date's order. */
#pragma once

#include "cube/scan/filter.h"

typedef struct Join Join;

/* The values of a state column, in the order that their rows take. */
enum {
    JOIN_THERE,
    JOIN_ABSENT,
    JOIN_MOVED,
    JOIN_UNLOADED,
};

typedef struct {
    Filter *wanted;  /* of this date's rows. Those that fail it may be left with any value */
    Filter *visible; /* of the other date's. A key whose row fails it has moved */
} JoinFilters;

/* `segment` is a place in the manifest. `then` is NULL if the other date is not loaded. The size of the
 * strips that the join reads is added to `bytes`, and those that it makes are charged to `made`. */
Join *join_new(const Cube *cube, size_t segment, const Date *then, JoinFilters filters, size_t *bytes,
               Charge *made, GError **error);
void join_free(Join *join);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Join, join_free)

/* Each of these gives a strip for each part of the segment. Free them, and the array, with g_free. */

/* The field's data on the other date, or a blank. */
Strip **join_field(Join *join, const Field *field, GError **error);
/* Each row's state. */
Strip **join_states(Join *join, GError **error);

/* Bounds on what join_field gives. */
Extremes join_extremes(const Cube *cube, const Field *field);
