/* Runs one replica's streams, and keeps them to the model as it is edited. */
#pragma once

#include "replica/stream/stream.h"

typedef struct Runner Runner;

/* `text` is that of daybook.yaml. Fails with DAYBOOK_ERROR_BUSY if another process runs the replica. The
 * options must outlive it. */
Runner *runner_start(const char *folder, const GString *text, const char *name, const StreamOptions *options,
                     Stop *stop, GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

/* Goes on under a new text. After a failure it goes on under the old. */
bool runner_follow(Runner *runner, const GString *text, GError **error);

/* Several times a second: tells other processes how it stands. Returns whether all its streams have ended. */
bool runner_tend(Runner *runner);
/* Once they have: fails as the first of them did. */
bool runner_outcome(const Runner *runner, GError **error);

/* The Finding of all the replica's streams, each once. It changes nothing. */
GPtrArray *replica_check(Charter *charter, bool overwrites, GError **error);
