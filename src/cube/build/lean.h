/* Lays a date's rows over a base: which rows keep their place there, and which columns need not be stored
 * again. */
#pragma once

#include "cube/build/rows.h"

typedef struct {
    uint32_t *sources;  /* for each row of the base, the date's row that stands there, or KEY_MISSING */
    bool *borrowed;     /* for each column */
    uint32_t *overflow; /* the date's other rows */
    size_t n_overflow;
} Lean;

/* Returns NULL if the date has drifted so far from the base that it should become one itself. The base's
 * strips have been verified. */
Lean *lean_on(const Cube *cube, const Part *base, const Rows *rows);
void lean_free(Lean *lean);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lean, lean_free)
