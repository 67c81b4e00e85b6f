/* The dates on which a feed delivers. */
#pragma once

#include "base/date.h"

#include <glib.h>

#define CALENDAR_EVERY_DAY 0x7fU

typedef struct {
    unsigned days;    /* a bit for each day of the week, the lowest for Monday. Never 0 */
    GArray *holidays; /* of Date, ascending */
    Date from, until; /* inclusive; DATE_MIN and DATE_MAX where none is stated */
} FeedCalendar;

/* Whether the date is within `from` and `until`. Outside them a feed gives nothing. */
bool calendar_spans(const FeedCalendar *calendar, Date date);
bool calendar_is_due(const FeedCalendar *calendar, Date date);
bool calendar_has_days_off(const FeedCalendar *calendar);

/* For a day off within the span, the last date before it that is due. Else, or with none, NO_DATE. */
Date calendar_due_before(const FeedCalendar *calendar, Date day_off);
