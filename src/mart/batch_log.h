/* Writes the batch log. */
#pragma once

#include "base/date.h"
#include "mart/catalog.h"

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
} BatchEntry;

/* Commits a batch that has not completed, and so stays on record if the job is killed. */
bool batch_log_begin(Catalog *catalog, const BatchEntry *entry, int64_t *id, GError **error);
/* Inside the transaction that publishes it. `retries` counts the requests that it repeated; the log adds the
 * earlier batches of the same job and dates that did not complete. */
bool batch_log_complete(Catalog *catalog, int64_t id, const char *outcome, int64_t rows, unsigned retries,
                        GError **error);
bool batch_log_fail(Catalog *catalog, int64_t id, const GError *failure, unsigned retries, GError **error);
