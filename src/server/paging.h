/* What the routes that list records share. */
#pragma once

#include "query/table.h"
#include "server/http.h"

/* Reads the parameters `before`, an id, and `limit`, or gives their defaults. */
bool paging_read(const Request *request, int64_t *before, int64_t *limit, GError **error);

Reply reply_table(const Table *table);
