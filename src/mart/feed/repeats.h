/* Finds rows that have come back under another date. */
#pragma once

#include "mart/feed/loader.h"
#include "mart/part.h"

/* A new array of those of `lost`, which have a date each, that have at least half of their rows among those
 * of `gained` less those of `replaced`. Rows are compared by what their feed supplied but for `date`, and
 * timestamps by their time of day. */
GPtrArray *repeats_find(Loader *loader, const Schema *schema, const char *date, const GPtrArray *lost,
                        const GPtrArray *gained, const GPtrArray *replaced, GError **error);
