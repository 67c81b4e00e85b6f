/* Which of a replica's problems someone is told of. As with a cube's, each alerts once for as long as it
 * lasts. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

/* Forgets the problems that have gone, and queues an alert for each new one. `ended`, unless NULL, says why
 * the server's own process for it is not running. */
bool replica_alerts_review(Catalog *catalog, const Model *model, const ReplicaSetting *setting,
                           const char *ended, GError **error);

/* For a scheduled reconciliation: `failure` says why it judged no table, and NULL that it did. */
bool replica_alerts_after_reconciling(Catalog *catalog, const Model *model, const char *replica,
                                      const char *failure, GError **error);
