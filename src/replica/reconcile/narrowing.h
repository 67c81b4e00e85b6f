/* Finds the buckets in which two tables differ, from counts and sums of hashes. */
#pragma once

#include "replica/reconcile/sighting.h"

/* Replaces `suspects`, which are all the rows to begin with, by buckets that hold every row that differs.
 * They stay as they are if a side has no hash; otherwise `rows` gets the count of the source's. */
bool narrow_down(Sighting *sighting, Buckets *suspects, int64_t *rows, GError **error);
