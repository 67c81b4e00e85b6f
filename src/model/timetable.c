#include "model/timetable.h"

#define DAY INT64_C(86400)
#define LONGEST_PAUSE 3600

static int64_t offset_at(GTimeZone *zone, int64_t instant)
{
    return g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, instant));
}

Date zone_date(GTimeZone *zone, int64_t instant)
{
    return date_of_timestamp((instant + offset_at(zone, instant)) * G_USEC_PER_SEC);
}

/* Clocks change at most once in two days, so only the offsets of a day before and after can apply. */
int64_t zone_instant(GTimeZone *zone, Date date, int seconds)
{
    int64_t shown = date * DAY + seconds;
    int64_t before = offset_at(zone, shown - DAY), after = offset_at(zone, shown + DAY);
    if (offset_at(zone, shown - before) == before)
        return shown - before;
    int64_t low = shown - after, high = shown - before;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (offset_at(zone, middle) == after)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

char *zone_text(GTimeZone *zone, int64_t instant)
{
    g_autoptr(GDateTime) universal = g_date_time_new_from_unix_utc(instant);
    g_autoptr(GDateTime) local = g_date_time_to_timezone(universal, zone);
    return g_date_time_format(local, "%F %T %Z");
}

static int64_t instant_of(const Schedule *schedule, Date date, guint index)
{
    return zone_instant(schedule->zone, date, g_array_index(schedule->times, int, index));
}

/* Clocks that go back over midnight show a day that they have already left. */
int64_t timetable_latest(const Schedule *schedule, int64_t instant)
{
    for (Date date = zone_date(schedule->zone, instant) + 1;; date--)
        for (guint i = schedule->times->len; i-- > 0;)
            if (instant_of(schedule, date, i) <= instant)
                return instant_of(schedule, date, i);
}

int64_t timetable_next(const Schedule *schedule, int64_t instant)
{
    for (Date date = zone_date(schedule->zone, instant);; date++)
        for (guint i = 0; i < schedule->times->len; i++)
            if (instant_of(schedule, date, i) > instant)
                return instant_of(schedule, date, i);
}

Date timetable_last_overdue(const Schedule *schedule, int64_t now)
{
    int first = schedule->times->len ? g_array_index(schedule->times, int, 0) : 0;
    int64_t asked = now - schedule->overdue_after;
    Date day = zone_date(schedule->zone, asked) + 1;
    while (zone_instant(schedule->zone, day, first) > asked)
        day--;
    return day - 1;
}

int64_t back_off(int64_t first, int64_t failures)
{
    int64_t pause = first;
    for (int64_t i = 1; i < failures && pause < LONGEST_PAUSE; i++)
        pause = MIN(2 * pause, LONGEST_PAUSE);
    return pause;
}
