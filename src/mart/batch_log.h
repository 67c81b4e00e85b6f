/* Writes the batch log. */
#pragma once

#include "base/date.h"
#include "mart/catalog.h"

/* What the `archive` or `restore` that a batch is a step of was asked to do. */
typedef struct {
    Date today;
    Date from, to, until; /* NO_DATE, unless it is a restore */
} BatchRequest;

typedef struct {
    const char *cube;
    const char *job;                         /* load, archive, summary, restore or purge, among others */
    const char *source_store, *source_table; /* a store is feed, mart or history. These four may be NULL */
    const char *target_store, *target_table;
    const char *granularity; /* day, month or year */
    const char *operation;   /* insert, update or delete */
    Date first, last;
    int64_t rows;
    const char *description;
    const BatchRequest *request; /* or NULL */
} BatchEntry;

/* Commits a batch that has not completed, and so stays on record if the job is killed. */
bool batch_log_begin(Catalog *catalog, const BatchEntry *entry, int64_t *id, GError **error);
/* Inside the transaction that publishes it. `retries` counts the requests that it repeated; the log adds the
 * earlier batches of the same job and dates that did not complete. */
bool batch_log_complete(Catalog *catalog, int64_t id, const char *outcome, int64_t rows, unsigned retries,
                        GError **error);
bool batch_log_fail(Catalog *catalog, int64_t id, const GError *failure, unsigned retries, GError **error);
/* Marks the cube's running batches as cancelled.  */
bool batch_log_cancel(Catalog *catalog, const char *cube, GError **error);

/* How a batch ended that was never begun in the log. */
typedef struct {
    const char *outcome;
    bool is_completed;
    const char *error;         /* or NULL */
    int64_t version;           /* that it published, or 0 */
    int64_t started, finished; /* in seconds since 1970. A `finished` of 0 is now */
} BatchEnd;

#define BATCH_NO_ROWS (-1)

/* Logs it in one step, inside the caller's transaction. Its dates may be NO_DATE, and `id` may be NULL. */
bool batch_log_add(Catalog *catalog, const BatchEntry *entry, const BatchEnd *end, int64_t *id,
                   GError **error);

/* A load of new rows from the cube's feeds, of which the caller fills in the rest. */
BatchEntry batch_entry_of_load(const char *cube, Date first, Date last, const char *description);

/* Reads a batch's number as a user wrote it. */
bool batch_log_parse_id(const char *text, int64_t *id, GError **error);
/* Fails with DAYBOOK_ERROR_UNKNOWN. */
bool batch_log_refuse_unknown(int64_t id, GError **error);

/* SQL for the outcome of a row of `batches`. One whose process has died is interrupted. */
#define BATCH_OUTCOME "iif(outcome = 'running' AND NOT is_running(id), 'interrupted', outcome)"
/* SQL for whether a row of `batches` made the version that it names. */
#define BATCH_MADE_VERSION "job IN ('load', 'undo')"
/* SQL for whether a row of `undone` is that of a withdrawal. */
#define IS_WITHDRAWN "(SELECT outcome = 'withdrawn' FROM batches WHERE id = batch)"
