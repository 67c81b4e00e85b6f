/* Completes a cube's measures once all have been read: checks how formulas use each other, and gives types.
 */
#pragma once

#include "model/model.h"

/* On failure, `*culprit` is the measure at fault. */
bool measures_link(CubeModel *cube, const Measure **culprit, GError **error);
