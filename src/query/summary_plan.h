/* What a summary can hold, under names that outlast changes to the model. */
#pragma once

#include "query/coverage.h"

/* Returned by value. It is safe as a name in SQL. */
typedef struct {
    char text[20];
} LastingId;

/* It changes with the field's definition, but not with its label, its place or a rename of its column. */
LastingId lasting_id_of_field(const CubeModel *cube, const Field *field);
/* Of a measure that is no formula, whatever its `over_time`. */
LastingId lasting_id_of_figure(const CubeModel *cube, const Measure *measure);
/* A summary holds this too if none of the values behind that figure was blank. */
LastingId lasting_id_of_fullness(const CubeModel *cube, const Measure *measure);

/* Whether the summary's groups agree on the field. */
bool summary_has_field(const Summary *summary, const CubeModel *cube, const Field *field);
bool summary_has_figure(const Summary *summary, const CubeModel *cube, const Measure *measure);

/* The measures, none of them a formula, that the cube's summaries should hold, for the caller to unref. */
GPtrArray *summary_figures(const CubeModel *cube);

/* Why the summary cannot give those parts of a measure that read all its dates, such as "a distinct count";
 * or NULL if it can. */
const char *summary_obstacle(const Summary *summary, const CubeModel *cube, const Measure *measure);
