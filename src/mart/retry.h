/* How to run a batch again that did not complete. */
#pragma once

#include "mart/run.h"

typedef struct {
    const CubeModel *cube;
    JobKind job;
    char **options; /* of the job's command */
} Retry;

void retry_clear(Retry *retry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Retry, retry_clear)

/* `batch` is its number, as the user wrote it. One that cannot be run again fails with DAYBOOK_ERROR_USAGE.
 */
bool retry_plan(Catalog *catalog, const Model *model, const char *batch, Retry *retry, GError **error);
