/* Narrows and orders the children of one parent. */
#pragma once

#include "pivot/ranking.h"

typedef struct {
    const Table *table; /* the level's members, in their own order */
    size_t depth;
    const GPtrArray
        *rankings; /* for each of the shelf's keeps and then for its sort; NULL where the level has none */
} Siblings;

/* The entries' items are ascending rows of the table, and parents must come in order. Returns how many stay.
 * With no sort stated, a top keeps its own order. */
size_t arrange(const Shelf *shelf, const Siblings *siblings, SortEntry *entries, size_t n,
               bool *wants_others);
