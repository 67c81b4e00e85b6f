/* Chooses and builds a segment's aggregates: the model's measures tallied by no field, by each small field,
 * and by as many combinations of those as fit a small share of the segment's size. */
#pragma once

#include "cube/store/store.h"

/* `cube` holds that segment alone. Returns the file's name, for the caller to free. */
char *aggregates_write(const Cube *cube, const char *folder, GError **error);

/* The same for a cube that holds one summary alone, which has these figures. */
char *aggregates_write_of_summary(const Cube *cube, const GPtrArray *figures, const char *folder,
                                  GError **error);

/* A digest of all in the model, beside its columns, that decides which aggregates a segment has. */
char *aggregates_plan(const CubeModel *model);
