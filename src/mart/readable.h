/* Parts that DuckDB can read by path, wherever they are kept. */
#pragma once

#include "mart/part.h"

typedef struct {
    GPtrArray *parts; /* by date */
    HistoryStore *store;
    HistoryLease *lease;
} Readable;

/* Those that are away are leased from the history store. The budget may be NULL. */
Readable *readable_new(const Model *model, const CubeModel *cube, const GPtrArray *parts, Budget *budget,
                       GError **error);
void readable_free(Readable *readable);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Readable, readable_free)

/* For the cube's writer: if the part is away, puts its file at its path in the mart. It lasts there until the
 * collector runs, unless the part has returned by then. */
bool part_fetch(HistoryStore *store, const Part *part, GError **error);
