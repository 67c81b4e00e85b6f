/* Answers a query on a Trino cluster, from the history store's files. */
#pragma once

#include "history/history_store.h"
#include "mart/part.h"
#include "query/result.h"

/* Any number of threads may use it. */
typedef struct Trino Trino;

/* Makes no request. The model must have `trino:`, and outlive the result. */
Trino *trino_new(const Model *model);
void trino_free(Trino *trino);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trino, trino_free)

/* `parts` are those of Query.dates, by date. Each has a copy that holds today's derived columns. The
 * statement is cancelled in the cluster when the budget, which may be NULL, stops. */
Result *trino_execute(Trino *trino, const HistoryStore *store, const Query *query, const GPtrArray *parts,
                      Budget *budget, GError **error);

/* Cancels what is running, returns once the cluster has been told, and makes every later query fail. */
void trino_stop(Trino *trino);
