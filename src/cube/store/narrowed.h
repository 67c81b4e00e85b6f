/* A cube in which one date has only some chosen rows, which may come from any dates. */
#pragma once

#include "cube/kernels/mask.h"
#include "cube/store/layer.h"

typedef struct Narrowed {
    Layer layer;
    size_t segment;
    GArray *parts; /* of Part */
} Narrowed;

/* The date starts with no rows. It borrows the cube, which is no layer. */
Narrowed *narrowed_new(const Cube *cube, Date date);
void narrowed_free(Narrowed *narrowed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Narrowed, narrowed_free)

/* Adds those of a part's rows that are under a mask for each of its blocks; with NULL, those that it has. */
void narrowed_add(Narrowed *narrowed, const Part *part, const Mask *masks);

/* No rows can be added after this. */
const Cube *narrowed_cube(Narrowed *narrowed);

static inline Date narrowed_date(const Narrowed *narrowed)
{
    return manifest_entry(narrowed->layer.cube.manifest, narrowed->segment)->first;
}
