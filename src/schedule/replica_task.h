/* Keeps `daybook replicate` running for each replica that is served, runs `daybook reconcile` on its
 * schedule, alerts, and removes the replicas that the model has dropped. For the thread that ticks it. */
#pragma once

#include "schedule/task.h"

typedef struct ReplicaTask ReplicaTask;

ReplicaTask *replica_task_new(void);
/* Stops its children. */
void replica_task_free(ReplicaTask *task);

bool replica_task_tick(ReplicaTask *task, const Tick *tick, GError **error);
