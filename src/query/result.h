/* An engine's answer to a query. It borrows from the model, and from nothing else that it does not hold. */
#pragma once

#include "base/budget.h"
#include "query/query.h"
#include "query/table.h"

typedef struct {
    GPtrArray *tables; /* of Table, one for each grouping: its fields, then the measures */
    size_t n_measures;
    int64_t count;   /* the first table's rows before offset and limit */
    GArray *dates;   /* of Date */
    GArray *marks;   /* of DateMark, for those dates; NULL until the engine sets it */
    size_t scanned;  /* bytes of the cube, counting whole strips; 0 unless the query skips aggregates */
    int64_t version; /* of the data */
    bool shows_version;
    bool is_coarse;           /* as in Query */
    Horizons horizons;        /* the engine sets them */
    Definitions *definitions; /* the query's own, or NULL */
    double ms;
    bool is_cached;     /* it was worked out for an earlier request */
    bool is_restricted; /* the user's rights left some rows out */
    bool is_detail;     /* it lists single rows, or groups or filters by what identifies them */
    bool is_narrowed;   /* it leaves out rows that the user's plain totals include */
} Result;

/* A result with its columns and dates, and no rows yet. */
Result *result_new(const Query *query);
/* Another result with the same tables, which nobody may change from now on. */
Result *result_share(const Result *result);
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

/* Adds `count` rows to one of the tables, as table_add_rows does, within QUERY_MAX_CELLS and the budget. */
Value *result_add_rows(Result *result, size_t table, size_t count, Budget *budget, GError **error);
/* Fails as that would, for an engine that wants to know before it does the work. */
bool result_has_room(const Result *result, size_t table, size_t count, GError **error);
