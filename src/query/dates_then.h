/* The dates that a query reads through `@`. */
#pragma once

#include "query/query.h"

/* Fills DateCell.then and adds to Query.dates, once the cells have their own dates and Query.dates has
 * those that are read. `tests` is as for date_rules_apply. */
void dates_then_apply(Query *query, const Condition *tests);
