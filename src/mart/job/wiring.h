/* A feed's `rename` and `set`, as the record of an input keeps them: [{THEIRS: OURS}, {OURS: TEXT}]. */
#pragma once

#include "mart/schema.h"

#include <jansson.h>

json_t *wiring_of_feed(const Feed *feed);

/* The feed's as it would have been for a file of this schema, under that file's names. */
json_t *wiring_for_schema(const Feed *feed, const Schema *stored);

/* Whether a recorded one fills each column that `stored` shares with `wanted` as the feed does today. */
bool wiring_agrees(json_t *recorded, const Feed *feed, const Schema *stored, const Schema *wanted);
