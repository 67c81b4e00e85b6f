/* Threads that help whoever has work to spread. Any number of callers may share them. */
#pragma once

#include <glib.h>

typedef struct Workers Workers;

Workers *workers_new(void);
void workers_free(Workers *workers);

/* How many threads may work on one call, the caller's included: one for each core. */
size_t workers_count(const Workers *workers);

/* `worker` is below workers_count, and no two tasks of one call run at once with the same. */
typedef void Task(void *data, size_t task, size_t worker);

/* Runs the tasks from 0 to n - 1, starting them in order, and returns when all have ended. The caller works
 * too, so a call never waits for threads that are busy with another. */
void workers_run(Workers *workers, size_t n, Task *task, void *data);
