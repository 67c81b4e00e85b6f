/* Deletes the files that no reader can still need. For the holder of the cube's writer lock. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

/* Parts and segments that were replaced, unless a reader holds a version that sees them or an undo may need
 * them, and those that a killed job left behind. */
bool collect_replaced(Catalog *catalog, const char *cube, GError **error);

/* Those, the parts that were kept for longer than `undo_for`, and what only a running job could need: its
 * staged files, and lookups that no part was joined with. */
bool collect_all(Catalog *catalog, const CubeModel *model, GError **error);
