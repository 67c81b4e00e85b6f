/* A job's side of its writer's lock: it shows other processes how far the job is, and hears their request to
 * cancel it. Any thread may use it. */
#pragma once

#include "base/stop.h"
#include "mart/lock.h"
#include "mart/run.h"

#include <jansson.h>

typedef struct Beacon Beacon;

/* With a NULL `stop` the job cannot be cancelled; else a stop is recorded as the end of its run. The
 * arguments must outlive the beacon. */
Beacon *beacon_new(const char *home, const char *cube, JobKind job, const Lock *lock, Stop *stop);
void beacon_free(Beacon *beacon);

/* `published` counts the rows of the whole job, which are shown while the stage counts none of its own. */
void beacon_stage(Beacon *beacon, const char *stage, size_t done, size_t total, int64_t published);
void beacon_rows(Beacon *beacon, int64_t fetched, int64_t expected);

/* What the beacon of a cube's job shows, in any process, or NULL if no job is running:
 * {"cube", "job", "started", "stage", "done", "total", "rows", "expected", "rate", "seconds_left"}.
 * What is not known is null. */
json_t *beacon_read(const char *home, const char *cube);
