/* What the nightly run has done for a cube, and will do, as any process can tell it. */
#pragma once

#include "mart/run.h"
#include "query/table.h"
#include "schedule/duty.h"
#include "schedule/outbox.h"

#define TASK_REFRESH "refresh"

typedef struct {
    Turn next; /* its time is NEVER for a cube with no times */
    Run last, last_archive, last_restore;
    int64_t archived_dates, archived_bytes; /* in the history store */
    GArray *overdue;                        /* of Date */
    Outbox outbox;
} Outlook;

bool outlook_read(Catalog *catalog, const Model *model, const CubeModel *cube, Outlook *outlook,
                  GError **error);
void outlook_clear(Outlook *outlook);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outlook, outlook_clear)

/* The rows of `status`, for the cube or replica of that name or with NULL for all: the mart's, the outlook's,
 * and then the monitor's.
 */
Table *outlook_status(Catalog *catalog, const Model *model, const char *cube, GError **error);
