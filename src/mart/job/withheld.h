/* Events that a date would gain or lose, but may not, because it is closed or its change was undone. If they
 * moved to or from another date, that one must wait too: else they would count twice, or not at all. Both
 * calls do nothing for snapshots. `before` and `after` are one date's parts. */
#pragma once

#include "mart/job/job.h"

bool withheld_note(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, GError **error);

/* Fails with DAYBOOK_ERROR_INPUT if the change is the other half of one that was noted. */
bool withheld_check(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, GError **error);

/* A stored date that has some of the events that other dates gain. */
typedef struct {
    Date date;
    Date gained_until; /* the last of those other dates */
    int64_t unique;    /* how many such events it has that no other stored date has */
} Match;

/* An array of Match among the parts `stored`. Here `before` and `after` may be of several dates. */
GArray *withheld_find_gained(Job *job, const GPtrArray *before, const GPtrArray *after,
                             const GPtrArray *stored, GError **error);
