/* The dates that a cube should have by now, and lacks. Dates that are held or undone are not among them, nor
 * those that a replica will never give. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

/* Each gives Dates, ascending. */

/* What a poll may bring. These are the late dates: those that wait for a feed, or lie before today and have
 * had nothing from any. With none, they are those that failed, which must not slow the polls for others. */
GArray *dates_awaited(Catalog *catalog, const Model *model, const CubeModel *cube, int64_t now,
                      GError **error);
/* The late dates whose time has passed. None, for a cube that has neither times nor alerts. */
GArray *dates_overdue(Catalog *catalog, const Model *model, const CubeModel *cube, int64_t now,
                      GError **error);
