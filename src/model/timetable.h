/* The arithmetic of a schedule. Instants are seconds since 1970, and nothing here reads a clock. */
#pragma once

#include "base/date.h"
#include "model/schedule.h"

Date zone_date(GTimeZone *zone, int64_t instant);
/* The first instant at which the zone's clocks show that time of that day or, if they skip it, a later one.
 */
int64_t zone_instant(GTimeZone *zone, Date date, int seconds);
/* "2027-01-02 03:00:00 CET", for the caller to free. */
char *zone_text(GTimeZone *zone, int64_t instant);

/* The last of the schedule's times that is not after `instant`, and the first that is. It must have some. */
int64_t timetable_latest(const Schedule *schedule, int64_t instant);
int64_t timetable_next(const Schedule *schedule, int64_t instant);

/* The newest date that is overdue unless it is loaded. `overdue_after` must not be NEVER. */
Date timetable_last_overdue(const Schedule *schedule, int64_t now);

/* The pause after so many failures in a row: `first`, doubling up to an hour. */
int64_t back_off(int64_t first, int64_t failures);
