/* What the catalog can tell a person. `cube` is a name, or NULL for every cube. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"
#include "query/table.h"

#include <jansson.h>

/* For each cube, a row of what is loaded, and then one for each thing that needs attention. */
Table *report_status(Catalog *catalog, const Model *model, const char *cube, GError **error);

/* The last `limit` batches, oldest first. A limit of 0 gives all. */
Table *report_log(Catalog *catalog, const char *cube, int64_t limit, GError **error);

/* The rest is for the web app. Each takes one cube, and gives times in ISO 8601, in UTC. */

/* {"name", "loaded"}: when it last got rows, or null. */
json_t *report_freshness(Catalog *catalog, const char *cube, GError **error);

/* Each loaded date, with its rows and when they were loaded. */
Table *report_dates(Catalog *catalog, const char *cube, GError **error);

/* A text that is NULL does not filter. */
typedef struct {
    const char *cube, *outcome;
    const char *date; /* YYYY-MM-DD, among the batch's dates */
    const char *text; /* found in the detail, in any case */
    int64_t before;   /* an id */
    int64_t limit;
} BatchFilter;

/* The log's columns, newest first. */
Table *report_batches(Catalog *catalog, const BatchFilter *filter, GError **error);
