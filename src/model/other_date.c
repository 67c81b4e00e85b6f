#include "model/other_date.h"

#include "model/names.h"

#include <string.h>

enum {
    LONGEST_FALL_BACK = 5
};

guint dates_through(const GArray *dates, Date day)
{
    guint low = 0, high = dates->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(dates, Date, middle) <= day)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void dates_sort_distinct(GArray *dates)
{
    g_array_sort(dates, date_compare);
    guint kept = 0;
    for (guint i = 0; i < dates->len; i++)
        if (!kept || g_array_index(dates, Date, kept - 1) != g_array_index(dates, Date, i))
            g_array_index(dates, Date, kept++) = g_array_index(dates, Date, i);
    g_array_set_size(dates, kept);
}

bool dates_check_loaded(const GArray *loaded, Date day, const char *cube_name, GError **error)
{
    const Date *nearest = NULL;
    for (guint i = 0; i < loaded->len; i++) {
        const Date *date = &g_array_index(loaded, Date, i);
        if (!nearest || ABS(*date - day) < ABS(*nearest - day))
            nearest = date;
    }
    if (!nearest) {
        error_set(error, DAYBOOK_ERROR_QUERY, "%s is not loaded, nor is any other date of %s",
                  date_text(day).text, cube_name);
        return error_hint(error, "run `daybook refresh`");
    }
    if (*nearest == day)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "%s is not loaded; the nearest loaded date is %s",
              date_text(day).text, date_text(*nearest).text);
    return error_hint(error, "ask for %s", date_text(*nearest).text);
}

Date other_date_step(const OtherDate *step, Date from)
{
    if (!step->months)
        return from + step->days;
    Civil start = date_to_civil(from);
    int month = start.year * 12 + start.month - 1 + step->months;
    Civil end = {month / 12, month % 12 + 1, 1};
    if (!civil_is_valid(end))
        return step->months < 0 ? DATE_MIN - 1 : DATE_MAX + 1;
    int length = days_in_month(end.year, end.month);
    end.day = start.day == days_in_month(start.year, start.month) ? length : MIN(start.day, length);
    return date_from_civil(end);
}

bool other_date_from(const OtherDate *other, Date from, Date *to)
{
    Date target = other->is_step ? other_date_step(other, from) : other->date;
    guint count = dates_through(other->loaded, target);
    if (!count)
        return false;
    Date latest = g_array_index(other->loaded, Date, count - 1);
    /* What lies past the last loaded date is no gap: it has yet to come. */
    bool is_in_gap = other->is_step && count < other->loaded->len;
    bool gets_nowhere = target > from && latest <= from;
    if (latest != target && (!is_in_gap || target - latest > LONGEST_FALL_BACK || gets_nowhere))
        return false;
    *to = latest;
    return true;
}

bool other_date_parse(const char *text, OtherDate *other, GError **error)
{
    if (date_parse(text, strlen(text), &other->date))
        return true;
    size_t digits = *text == '+' || *text == '-' ? strspn(text + 1, "0123456789") : 0;
    const char *unit = digits ? text + 1 + digits : "";
    int64_t count = digits ? g_ascii_strtoll(text, NULL, 10) : 0;
    if (!count || strlen(unit) != 1 || !strchr("dmy", *unit)) {
        error_set(error, DAYBOOK_ERROR_QUERY, "%s is neither a date nor a step", quoted(text).text);
        return error_hint(error, "after the @, write a date such as 2026-11-30, or a step: -7d, +1m, -1y");
    }
    int64_t most = (int64_t)OTHER_DATE_MAX_YEARS * (*unit == 'd' ? 366 : *unit == 'm' ? 12 : 1);
    if (count < -most || count > most) {
        error_set(error, DAYBOOK_ERROR_LIMIT, "a step is longer than %d years", OTHER_DATE_MAX_YEARS);
        return error_hint(error, "after the @, write the date itself");
    }
    other->is_step = true;
    other->days = *unit == 'd' ? (int)count : 0;
    other->months = *unit == 'd' ? 0 : (int)count * (*unit == 'y' ? 12 : 1);
    return true;
}
