/* The day that has not ended, for a refresh that acts as on a later one. */
#pragma once

#include "base/stop.h"
#include "model/model.h"

/* If `today` is still to come, writes the tables that the cube's feeds take from replicas, as the mart's copy
 * now has them. The snapshot of midnight later takes their place. They go to `home`, which if it is not the
 * model's may hold links: those are replaced. */
bool open_day_write(const Model *model, const CubeModel *cube, Date today, const char *home, Stop *stop,
                    GError **error);
