/* Finds out, without fetching rows, which deliveries of databases are ready and which have changed. */
#pragma once

#include "mart/job/job.h"

/* Leaves pending only those that are to be fetched. */
bool checking_run(Job *job, GError **error);

/* Gives each of these deliveries, all of one feed, its source's stamp of now; or else ANSWER_FAILED. */
bool checking_stamp(Job *job, const GPtrArray *deliveries, GError **error);

/* For one that has been stamped: whether its rows are known to be those that are recorded. */
bool checking_is_unchanged(const Delivery *delivery);
/* Whether they are known not to be. With no digest, both may be false. */
bool checking_has_changed(const Delivery *delivery);
