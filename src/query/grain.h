/* What a query may do where some dates are gone: use what stands in for them exactly, or be refused. The
 * three steps are those of date_rules_apply. */
#pragma once

#include "query/query.h"

/* How a query reads its cells' dates, at their own or another. */
typedef struct {
    bool last, all;
} DateUse;

/* Takes the dates before Horizons.years out of `allowed` if the query names no first date, and else adds
 * those that `tests` allow. */
bool grain_choose_dates(Query *query, const Coverage *coverage, const Condition *tests, DateUse use,
                        GArray *allowed, GError **error);

/* Gives each cell a last date that has rows, and drops the cells that can have none. */
bool grain_settle_cells(Query *query, const Coverage *coverage, const Condition *tests, DateUse use,
                        GError **error);

/* Once the query has all its dates. */
bool grain_check(Query *query, const Coverage *coverage, GError **error);
