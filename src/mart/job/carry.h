/* Carries a snapshot feed's rows forward over its days off, with the new date and with flows at zero.
 *
 * They come from the feed's last due date, or from a day off since on which it had rows of its own. That date
 * need not be published: it may wait for another feed, or lie before the cube's start. */
#pragma once

#include "mart/job/job.h"

/* Changes with whatever decides how rows are carried. Never 0. */
uint64_t carry_checksum(const CubeModel *cube);

/* Whether some feed's rows of the date `since` may be carried as far as `date`. */
bool carry_reaches(const Job *job, Date since, Date date);

/* Offers the staged parts of a date that is not published. */
void carry_offer(Job *job, const GPtrArray *parts);

/* Brings the carried parts among `after`, which a date is to have, up to what `all` now has before that date.
 * New ones keep the lookup values of `first`, as in lookups_rejoin. */
bool carry_update(Job *job, const GPtrArray *all, Date date, const GPtrArray *first, GPtrArray *after,
                  GError **error);

/* Puts on the agenda the loaded dates whose parts no longer fit the calendars, or what they were carried
 * from.
 */
void carry_plan(Job *job);
/* The same for the days off after a date that was just published. */
void carry_plan_after(Job *job, Date date);
