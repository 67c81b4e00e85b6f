/* Which fields a cube's summaries are grouped by. */
#pragma once

#include "mart/lifecycle/keeper.h"

/* Of const Field *, which the keeper owns: those of `summary_by`, or else the small ones, and all that roles
 * test. Whether a field is small is decided once, from the newest rows, so that all periods agree. */
const GPtrArray *summary_fields(Keeper *keeper, GError **error);
