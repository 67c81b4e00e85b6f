#include "model/calendar.h"

#include "base/dates.h"

enum {
    WEEK = 7,
    EPOCH_WEEKDAY = 3, /* 1970 began on a Thursday */
};

bool calendar_spans(const FeedCalendar *calendar, Date date)
{
    return date >= calendar->from && date <= calendar->until;
}

bool calendar_is_due(const FeedCalendar *calendar, Date date)
{
    return calendar_spans(calendar, date) &&
           calendar->days >> (date % WEEK + WEEK + EPOCH_WEEKDAY) % WEEK & 1 &&
           !dates_has(calendar->holidays, date);
}

bool calendar_has_days_off(const FeedCalendar *calendar)
{
    return calendar->days != CALENDAR_EVERY_DAY || calendar->holidays->len;
}

Date calendar_due_before(const FeedCalendar *calendar, Date day_off)
{
    if (calendar_is_due(calendar, day_off))
        return NO_DATE;
    for (Date date = day_off; calendar_spans(calendar, date); date--)
        if (calendar_is_due(calendar, date))
            return date;
    return NO_DATE;
}
