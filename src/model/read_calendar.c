/* When rows are expected: a feed's calendar, and a cube's `start`, `look_back` and `undo_for`. */
#include "model/names.h"
#include "model/sections.h"

#include <string.h>

enum {
    USUAL_LOOK_BACK = 15,
    USUAL_UNDO_DAYS = 30,
    MOST_DAYS = 3660,
};

/* A NULL node leaves the date as it is. */
static bool read_date(const Node *node, Date *date, GError **error)
{
    const char *text = node_text(node, error);
    if (!text || date_parse(text, strlen(text), date))
        return text || !node;
    mistake(error, node->line, "%s is not a date", quoted(text).text);
    return error_hint(error, "write it as YYYY-MM-DD");
}

static bool read_day(const Node *node, void *data, GError **error)
{
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    const char *text = node_text(node, error);
    if (!text)
        return false;
    for (unsigned i = 0; i < G_N_ELEMENTS(days); i++) {
        if (strlen(text) >= 3 && g_ascii_strncasecmp(text, days[i], strlen(text)) == 0) {
            ((FeedCalendar *)data)->days |= 1U << i;
            return true;
        }
    }
    mistake(error, node->line, "%s is not a day of the week", quoted(text).text);
    return error_hint(error, "list the days, as in [mon, tue, wed, thu, fri]");
}

static bool read_holiday(const Node *node, void *data, GError **error)
{
    Date date = NO_DATE;
    if (!read_date(node, &date, error))
        return false;
    g_array_append_val(((FeedCalendar *)data)->holidays, date);
    return true;
}

bool read_calendar(FeedCalendar *calendar, const Node *feed, GError **error)
{
    const Node *days = node_get(feed, "days"), *holidays = node_get(feed, "holidays");
    calendar->days = days ? 0 : CALENDAR_EVERY_DAY;
    calendar->from = DATE_MIN;
    calendar->until = DATE_MAX;
    if (!node_each_item(days, read_day, calendar, error) ||
        !(node_is_empty_list(holidays) || node_each_item(holidays, read_holiday, calendar, error)) ||
        !read_date(node_get(feed, "from"), &calendar->from, error) ||
        !read_date(node_get(feed, "until"), &calendar->until, error))
        return false;
    g_array_sort(calendar->holidays, date_compare);

    return calendar->from <= calendar->until ||
           mistake(error, node_get(feed, "until")->line, "\"until\" is before \"from\"");
}

/* A NULL node leaves the count as it is. */
static bool read_day_count(const Node *node, int least, int *days, GError **error)
{
    const char *text = node_text(node, error);
    if (!text)
        return !node;
    g_auto(GStrv) parts = g_regex_split_simple("^(\\d{1,6}) *(days?|weeks?|)$", text, 0, 0);
    bool matches = g_strv_length(parts) > 2;
    *days = matches ? (int)g_ascii_strtoll(parts[1], NULL, 10) * (*parts[2] == 'w' ? 7 : 1) : -1;
    if (*days >= least && *days <= MOST_DAYS)
        return true;
    mistake(error, node->line, "\"%s\" takes %d to %d days, not %s", node->key, least, MOST_DAYS,
            quoted(text).text);
    return error_hint(error, "write it as in `15 days` or `6 weeks`");
}

bool read_dates_asked(CubeModel *cube, const Node *node, GError **error)
{
    cube->start = NO_DATE;
    cube->look_back = USUAL_LOOK_BACK;
    cube->undo_days = USUAL_UNDO_DAYS;
    return read_date(node_get(node, "start"), &cube->start, error) &&
           read_day_count(node_get(node, "look_back"), 1, &cube->look_back, error) &&
           read_day_count(node_get(node, "undo_for"), 0, &cube->undo_days, error);
}
