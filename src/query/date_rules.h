/* Which dates a query reads, and which of them belong to each cell. */
#pragma once

#include "query/query.h"

/* Fills Query.dates and each grouping's cells, once the rest of the query is complete. `tests` is an ALL of
 * the outermost tests of the cube's date. Fails if they name one day of a snapshot cube that is not loaded.
 */
bool date_rules_apply(Query *query, const Condition *tests, bool all_dates, const Coverage *coverage,
                      GError **error);

/* Whether a day, loaded or not, passes those tests. */
bool date_rules_allow(const Condition *tests, Date day);
/* A new array of those of some dates that do. */
GArray *date_rules_allowed(const Condition *tests, const GArray *loaded);
/* Whether they set no first day. */
bool date_rules_are_open(const Condition *tests);

/* A new array of the query's measures, and of those that `having` tests. */
GPtrArray *query_measures_read(const Query *query);

/* The dates that a cell reads at another date or, with NULL, its own. */
static inline DatesThen date_cell_at(const DateCell *cell, const OtherDate *at)
{
    return at ? g_array_index(cell->then, DatesThen, at->index) : (DatesThen){true, cell->last, cell->dates};
}

/* A grouping's fields that are functions of the cube's date. All but the day of the month rise with it, so
 * together they cut the calendar into periods. Within one period, only that day can tell cells apart. */
typedef struct {
    const Field *periods[QUERY_MAX_BY];
    size_t n_periods;
    bool by_day;
} DateFields;

/* Not for a list. */
DateFields date_fields_of(const Grouping *grouping, const CubeModel *cube);
/* Whether it has any. False for a list. */
bool date_fields_any(const Query *query);
bool date_fields_same_period(const DateFields *fields, Date a, Date b);
bool date_fields_same_cell(const DateFields *fields, Date a, Date b);
