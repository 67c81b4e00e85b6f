/* The reasons for which sound rows are not published yet. Each fails with DAYBOOK_ERROR_INPUT. */
#pragma once

#include "mart/job/job.h"

/* Says that the date waits for the feed. Returns false. */
bool hold_report_late(const Job *job, const Feed *feed, Date date, GError **error);

/* A new date waits for every feed that is due, or is carried forward to it. `parts` are those that it would
 * have. */
bool hold_check_delivered(const Job *job, Date date, const GPtrArray *parts, GError **error);

/* A feed that has suddenly shrunk is held. */
bool hold_check_size(const Job *job, Date date, const GPtrArray *before, const GPtrArray *after,
                     GError **error);

/* With no key, a file that gives the same rows as another is held. `before` and `after` are the date's parts.
 */
bool hold_check_copy(const Job *job, const Part *staged, const GPtrArray *before, const GPtrArray *after,
                     GError **error);

/* Says that a new file of events with no key repeats `shared` rows of one that has gone. Returns false. */
bool hold_lookalike(const Part *gone, const Part *heir, int64_t shared, GError **error);

/* Rows that were loaded outside their feed's `from` and `until` are removed from `parts` only with --accept.
 */
bool hold_check_span(const Job *job, GPtrArray *parts, GError **error);
