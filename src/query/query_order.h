/* Gives each of a query's groupings its order. */
#pragma once

#include "query/query.h"

/* `names` is the request's `order`, or NULL. */
bool query_order_apply(Query *query, const json_t *names, GError **error);
/* Adds keys until rows that tie look the same. A list is not ordered by a key that the user may not see. */
void query_order_break_ties(Query *query);
