/* What the catalog can tell a person. `cube` is a name, or NULL for every cube. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"
#include "query/table.h"

/* For each cube, a row of what is loaded, and then one for each thing that needs attention. */
Table *report_status(Catalog *catalog, const Model *model, const char *cube, GError **error);

/* The last `limit` batches, oldest first. A limit of 0 gives all. */
Table *report_log(Catalog *catalog, const char *cube, int64_t limit, GError **error);
