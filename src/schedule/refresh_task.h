/* The server's refreshes: at the schedule's times, as retries and polls after those, and on request. */
#pragma once

#include "schedule/task.h"

typedef struct RefreshTask RefreshTask;

RefreshTask *refresh_task_new(void);
/* These two are for one thread, which the children do not outlive. */
bool refresh_task_tick(RefreshTask *task, const Tick *tick, GError **error);
void refresh_task_free(RefreshTask *task);

/* For any thread. It replaces a request for the cube that has not yet started. */
void refresh_task_request(RefreshTask *task, const char *cube, const char *const *options);
