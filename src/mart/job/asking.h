/* Which dates the feeds in databases are asked for, and what becomes of those that they have no rows for.
 * Such a feed has one delivery for each date. */
#pragma once

#include "mart/job/job.h"

/* The dates that need deliveries: all that may be asked for or were loaded, up to yesterday. */
bool asking_find_dates(Job *job, Date *first, Date *last, GError **error);

/* Leaves pending the deliveries that are missing, or due for a recheck. */
void asking_plan(Job *job);

/* Whether fetching the delivery is in vain, because its date cannot be published. */
bool asking_is_in_vain(const Job *job, const Delivery *delivery);

/* Whether a poll leaves a file or a fetch of one new date for later, because another feed has not delivered.
 */
bool asking_puts_off(Job *job, const Delivery *delivery);

/* Whether a feed of events is known to have none on the date, rather than to be late. */
bool asking_found_no_events(const Job *job, const Feed *feed, Date date);

/* At the end: tells of the dates that wait for rows, and records the others that had none. */
bool asking_finish(Job *job, GError **error);
