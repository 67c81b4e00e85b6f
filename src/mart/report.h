/* What the catalog can tell a person. `cube` is a name, or NULL for every cube. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"
#include "query/table.h"

#include <jansson.h>

typedef struct {
    const char *name;
    TypeKind kind;
} Heading;

/* With no rows. */
Table *report_table(const Heading *headings, size_t count);

/* The columns of `status`, with no rows. */
Table *report_status_table(void);
/* Rows of what is in the mart and the history store, and then one for each thing that needs attention. */
bool report_add_status(Table *table, Catalog *catalog, const Model *model, const CubeModel *cube,
                       GError **error);
/* One more such row, about `count` dates, which may be 0. */
void report_add_note(Table *table, const char *cube, const char *state, const Date *dates, size_t count,
                     const char *detail);

/* The stage, rows, rate and time left of the cube's job, for the caller to free; NULL if none is running. */
char *report_progress(const char *home, const char *cube);

/* As the user wrote it. What is NULL or 0 does not filter. */
typedef struct {
    const char *cube, *job, *outcome;
    const char *completed;     /* true or false */
    const char *date;          /* YYYY-MM-DD, among the batch's dates */
    const char *from, *to;     /* a range that its dates meet */
    const char *since, *until; /* its time: a day, minute or second of the local clock, both included */
    const char *text;          /* found in the detail, the error or a table's name, in any case */
    int64_t before;            /* an id */
    int64_t limit;             /* of the newest */
} BatchFilter;

typedef enum {
    LOG_BRIEF, /* oldest first, in local time, with the columns that a terminal has room for */
    LOG_FULL,  /* the same, with every column */
    LOG_WEB,   /* newest first, with every column, and times in ISO 8601, in UTC */
} LogStyle;

/* A filter that makes no sense fails with DAYBOOK_ERROR_USAGE. */
Table *report_log(Catalog *catalog, const BatchFilter *filter, LogStyle style, GError **error);

/* The rest is for the web app. Each takes one cube, and gives times in ISO 8601, in UTC. */

/* {"name", "loaded"}: when it last got rows, or null. */
json_t *report_freshness(Catalog *catalog, const char *cube, GError **error);

/* Each loaded date: its rows, when they were loaded, which store has them, and until when they are restored.
 */
Table *report_dates(Catalog *catalog, const char *cube, GError **error);

/* Adds a row of `status` for each cube that has data and is no longer in the model. */
bool report_add_unnamed(Table *table, Catalog *catalog, const Model *model, GError **error);
