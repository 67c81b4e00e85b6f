/* What the catalog can tell a person. `cube` is a name, or NULL for every cube. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"
#include "query/table.h"

#include <jansson.h>

/* The columns of `status`, with no rows. */
Table *report_status_table(void);
/* A row of what is loaded, and then one for each thing that needs attention. */
bool report_add_status(Table *table, Catalog *catalog, const CubeModel *cube, GError **error);
/* One more such row, about `count` dates, which may be 0. */
void report_add_note(Table *table, const char *cube, const char *state, const Date *dates, size_t count,
                     const char *detail);

/* The stage, rows, rate and time left of the cube's job, for the caller to free; NULL if none is running. */
char *report_progress(const char *home, const char *cube);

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
