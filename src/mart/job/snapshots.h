/* What a refresh does for the feeds of replicas, beyond loading their snapshots as it would files. */
#pragma once

#include "mart/job/job.h"

/* Tells of the recent dates that are missing, and of those that a replica has yet to end. */
void snapshots_note(const Job *job);

/* Deletes the snapshots that every feed of the model has loaded, once none of their cubes looks back on them
 * or can undo them. */
bool snapshots_sweep(const Job *job, GError **error);
