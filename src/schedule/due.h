/* The dates that a cube should have by now, and lacks. Dates that are held or failed are not among them. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

/* Each gives Dates, ascending. */

/* What a poll may bring: dates that wait for a feed, and those up to yesterday that no feed has delivered. */
GArray *dates_awaited(Catalog *catalog, const CubeModel *cube, int64_t now, GError **error);
/* Those of them whose time has passed. None, for a cube that has neither times nor alerts. */
GArray *dates_overdue(Catalog *catalog, const Model *model, const CubeModel *cube, int64_t now,
                      GError **error);
