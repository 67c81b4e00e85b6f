/* A job's way to its feeds' databases. What cannot be reached, or run, is tried once and told of once. */
#pragma once

#include "mart/job/job.h"
#include "sources/db.h"

/* It lasts as long as the job. Fails with DAYBOOK_ERROR_MODEL. */
const Database *access_database(Job *job, const SourceSetting *source, GError **error);

/* Stops what is still to be read of the feed; or of every feed that needs `unreachable`, unless that is NULL.
 * The journal is told, and only a mistake in the model fails the call. */
bool access_give_up(Job *job, const Feed *feed, const SourceSetting *unreachable, const GError *failure,
                    GError **error);
bool access_has_given_up(const Job *job, const Feed *feed);

/* A connection to the source of a feed's `ready`, opened when it is first needed. */
typedef struct {
    Job *job;
    const Feed *feed;
    Db *db;
    Db *borrowed; /* or NULL: a connection to the feed's own source, to be used if that is the one */
} ReadyAsker;

void ready_asker_clear(ReadyAsker *asker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReadyAsker, ready_asker_clear)

/* A feed with no `ready` is always ready, and none is asked on a day off. If the query fails, the feed is
 * given up, and is not ready. */
bool access_ask_ready(ReadyAsker *asker, Date date, bool *is_ready, GError **error);

/* Keeps the date as it is, because the feed is not ready. */
void access_wait(Job *job, const Feed *feed, Date date);
