/* Which dates a query reads, and which of them belong to each cell. */
#pragma once

#include "query/query.h"

/* Fills Query.dates and each grouping's cells, once the rest of the query is complete. `tests` is an ALL of
 * the outermost tests of the cube's date. Fails if they name one day of a snapshot cube that is not loaded.
 */
bool date_rules_apply(Query *query, const Condition *tests, bool all_dates, const GArray *loaded,
                      GError **error);
