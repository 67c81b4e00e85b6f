/* What an event keeps when it moves to another date, as a hash: its key, or else all that its feed supplies
 * but the date. The hashes of an archived part are kept in AREA_TRACES, so that the history store is read
 * once and not on every refresh. */
#pragma once

#include "mart/job/job.h"

/* A SELECT of `day` and `event` for each row of the parts, but for those that are lost. */
bool traces_select(Job *job, const GPtrArray *parts, GString *sql, GError **error);
