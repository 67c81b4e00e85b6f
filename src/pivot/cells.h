/* The measures where some members of both sides cross. Each comes from a query of its own depth, and those of
 * the others from their own rows: nothing is added up or subtracted here. */
#pragma once

#include "pivot/outline.h"

typedef struct Cells Cells;

/* `members` holds a GArray of uint32_t for each side, which may repeat some. It borrows the outlines. */
Cells *cells_fetch(Inquiry *inquiry, Outline *const outlines[N_SIDES], GArray *const members[N_SIDES],
                   GError **error);
void cells_free(Cells *cells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cells, cells_free)

/* A value for each of the layout's measures, or NULL if the cell has no rows. */
const Value *cells_at(const Cells *cells, const uint32_t members[N_SIDES]);
