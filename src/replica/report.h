/* How a replica stands, as the process that runs it tells every other. */
#pragma once

#include "mart/lock.h"

#include <jansson.h>

/* What was last told, or an object with only "name" and "running" if nothing was. Times are microseconds
 * since 1970 by this machine's clock, and what is not known is null.
 *
 *     {"name": "core", "running": true, "told": TIME,
 *      "streams": [{
 *          "stream": 1, "state": "starting" | "copying" | "streaming" | "idle" | "retrying" | "failed",
 *          "lag": SECONDS, "rate": CHANGES_A_SECOND, "backlog": N, "retained": N,
 *          "unit": "bytes" | "changes", "caught_up": TIME, "applied": CHANGES_SINCE_IT_STARTED,
 *          "error": {"message", "hint", "time": TIME},
 *          "tables": [{
 *              "table": "bank.loans", "target": "staging.loans",
 *              "state": "waiting" | "copying" | "catching up" | "streaming" | "paused" | "stopped",
 *              "copied": ROWS, "expected": ROWS, "applied": N, "rate": N, "lag": SECONDS,
 *              "error": {"message", "hint", "time"}}]}]}
 *
 * All that committed before "caught_up" is in the target, for the tables that are streaming. A stream's
 * "error" is its last, which may be over. "idle" means that all its tables are paused or stopped. */
json_t *replica_report(const char *home, const char *name);

/* The names of the replicas that have been run and not removed, whether or not the model still has them. */
char **replicas_known(const char *home);

/* Waits until every stream has applied what had committed by now. False if nothing runs the replica, or if
 * that takes longer. */
bool replica_await(const char *home, const char *name, int seconds);

/* The "tables" of all a report's streams, as one array. */
json_t *replica_tables(const json_t *report);
/* The sum of their "applied". */
int64_t replica_applied(const json_t *report);
/* Fails with the error of a table that is reported as stopped. */
bool replica_check_unstopped(const char *home, const char *name, GError **error);

/* The right to run the replica. Fails with DAYBOOK_ERROR_BUSY if another process has it. */
Lock *replica_lock(const char *home, const char *name, GError **error);
/* For its holder. Takes over the array, which may be NULL. It is no loss if this fails. */
void replica_tell(const char *home, const char *name, json_t *streams);
