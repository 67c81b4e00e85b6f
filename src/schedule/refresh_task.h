/* The server's jobs on cubes: a refresh at each of the schedule's times, retries and polls after it, one
 * archive after it, and any job on request. */
#pragma once

#include "mart/run.h"
#include "schedule/task.h"

typedef struct RefreshTask RefreshTask;

RefreshTask *refresh_task_new(void);
/* These two are for one thread, which the children do not outlive. */
bool refresh_task_tick(RefreshTask *task, const Tick *tick, GError **error);
void refresh_task_free(RefreshTask *task);

/* For any thread. A cube's requests run in turn; one that is the same as another that waits is dropped. */
void refresh_task_request(RefreshTask *task, const char *cube, JobKind job, const char *const *options);
