/* The order of each table of a query's result. */
#pragma once

#include "query/query.h"

/* Fills each grouping's order from `names`, a JSON list of texts or NULL, and from the defaults. */
bool query_order_apply(Query *query, const json_t *names, GError **error);
