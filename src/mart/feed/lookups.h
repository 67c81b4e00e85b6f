/* A cube's lookups as they are today, as tables in the loader's DuckDB. Each version that a part was joined
 * with is kept in AREA_LOOKUPS, so that a correction can be joined with it again. */
#pragma once

#include "base/stop.h"
#include "mart/feed/loader.h"
#include "mart/part.h"

typedef struct Lookups Lookups;

/* The arguments must outlive the result. Fails with DAYBOOK_ERROR_INPUT on a bad cell or a duplicate key. */
Lookups *lookups_load(Loader *loader, const Model *model, const CubeModel *cube, Schema *schema, Stop *stop,
                      GError **error);
void lookups_free(Lookups *lookups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lookups, lookups_free)

/* Fails with DAYBOOK_ERROR_INPUT if one from a database has no rows, and had some when the part was joined.
 */
bool lookups_check_not_emptied(const Lookups *lookups, const Part *part, GError **error);

/* The joins that add every looked-up slot to a relation of the others, and MATCHED_COLUMN for each lookup. */
const char *lookups_joins(const Lookups *lookups);

/* Part.lookups for rows that were just joined, for the caller to free. */
char *lookups_describe(const Lookups *lookups, const DateTally *tally);

/* Whether the part has all the looked-up slots, from today's versions. */
bool lookups_are_current(const Lookups *lookups, const Part *part);

/* A staged copy of the part that is joined anew. It keeps the values of `first`, the parts that its date
 * already has: a key gets what it has there, or else what their version of the lookup says, or else today's.
 * With no such parts, it gets today's values. */
Part *lookups_rejoin(Lookups *lookups, Part *part, const GPtrArray *first, GError **error);

/* The same for a copy that is carried forward to `date`: it is joined by that date, and its flows are zero.
 */
Part *lookups_carry(Lookups *lookups, Part *part, Date date, const GPtrArray *first, GError **error);
