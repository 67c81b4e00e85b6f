/* The rows of a query on the catalog, as a table. */
#pragma once

#include "mart/catalog_sql.h"
#include "query/table.h"

/* `kinds` has one entry for each column: text, an integer, or a timestamp, which is shown in local time. */
Table *listing(Catalog *catalog, const char *sql, const Binding *values, const TypeKind *kinds,
               GError **error);
