/* The one place where rights are applied. They become part of the query's `where`, so every executor, total,
 * list, member search, export and cache obeys them. */
#pragma once

#include "query/query.h"

/* Narrows a query, whose fields, measures, conditions and stated order are read, to the union of the rows of
 * the grants that show every field it touches.  Fails with DAYBOOK_ERROR_DENIED if there is no such grant. */
bool query_rights_apply(Query *query, const Rights *rights, GError **error);

/* The set of the model's fields that a query reads. */
GHashTable *query_touched(const Query *query);
