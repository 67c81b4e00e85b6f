/* `replicate` when it runs replicas, and not only looks at them or gives them orders. */
#pragma once

#include "replica/runner.h"

/* Prints each on stderr. Returns whether all are mere warnings. */
bool print_findings(const GPtrArray *findings);

/* Runs the replica of that name, or with NULL all. It removes those that the model no longer has. */
bool run_replicas(const char *folder, const char *name, StreamOptions options, Stop *stop, GError **error);
