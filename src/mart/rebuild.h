/* Builds from the mart whatever the cube has lost. It reads no feed and no lookup, and changes no figure. */
#pragma once

#include "mart/refresh.h"

/* Of the options it takes `stop` and `on_progress`. Fails with DAYBOOK_ERROR_STALE if the model has changed
 * in a way that needs a refresh. */
bool rebuild_cube(const Model *model, const CubeModel *cube, const RefreshOptions *options,
                  RefreshSummary *summary, GError **error);
