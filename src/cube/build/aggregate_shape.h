/* The sets of fields that a segment may be aggregated by. */
#pragma once

#include "cube/store/store.h"

typedef struct {
    GPtrArray *fields; /* of const Field *, at most one for each column */
    size_t groups;     /* that it makes, or at most makes until it is built */
    bool by_date;
} AggregateShape;

/* A GArray of AggregateShape that owns their fields. */
GArray *shapes_new(void);
/* Puts those with the fewest groups first. */
void shapes_sort(GArray *shapes);

static inline AggregateShape *shapes_at(const GArray *shapes, size_t index)
{
    return &g_array_index(shapes, AggregateShape, index);
}

/* Adds a shape for each field that may have no more than `most` values: the levels above it in its hierarchy,
 * which usually come free, and then the field. */
void shapes_add_singles(GArray *shapes, const Cube *cube, size_t most);
/* Adds the shape that has the fields of both, unless that is one of them or cannot be held. Says whether it
 * did. */
bool shapes_add_product(GArray *shapes, AggregateShape a, AggregateShape b);
/* Whether any of the shapes has all the fields of this one. */
bool shapes_cover(const GArray *shapes, const AggregateShape *shape);
