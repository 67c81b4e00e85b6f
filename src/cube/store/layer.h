/* A cube over another, for one query: it has the same dates and dictionaries, no aggregates, and segments
 * that are put together in memory, perhaps with more columns. */
#pragma once

#include "cube/store/store.h"

typedef struct {
    const Cube *under;
    Cube cube;
    GPtrArray *memory;
} Layer;

/* It starts without segments. The caller sets the dictionaries and extremes of the extra columns. */
void layer_init(Layer *layer, const Cube *under, size_t n_extra);
void layer_clear(Layer *layer);

/* Frees the memory with the layer, and returns it. */
void *layer_keep(Layer *layer, void *memory);

/* A segment of copies of some parts, which lean on nothing and have room for the extra columns. */
Segment *layer_segment(Layer *layer, const Part *parts, size_t n);

/* A strip whose blocks all have these extremes and zeroed room for codes of `bits`, in one allocation. NULL
 * if the budget stops. */
Strip *strip_in_memory(size_t rows, Extremes extremes, unsigned bits, Charge *charge);

static inline void *strip_room(Strip *strip, size_t block)
{
    return (void *)strip_block(strip, block).codes.data;
}
