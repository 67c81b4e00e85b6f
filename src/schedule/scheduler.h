/* What `serve` does with nobody watching: it runs the schedule's jobs and the replicas as child processes,
 * and sends alerts. Of several servers on one home, one runs the schedule, and another takes over when it
 * ends. */
#pragma once

#include "mart/run.h"
#include "schedule/task.h"

typedef struct Scheduler Scheduler;

/* The host is called from the scheduler's own threads. */
Scheduler *scheduler_start(SchedulerHost host);
/* Cancels its jobs, and starts no more. The next server makes the scheduled ones again. */
void scheduler_halt(Scheduler *scheduler);
/* Halts it, and waits until they have gone. */
void scheduler_free(Scheduler *scheduler);

/* Has a job started soon, with these options of its command. Any thread may call it. */
void scheduler_request(Scheduler *scheduler, const char *cube, JobKind job, const char *const *options);
