#include "model/names.h"
#include "model/sections.h"

#include <string.h>

#define MINUTE INT64_C(60)
#define HOUR (60 * MINUTE)
#define MOST_RETRIES 100
#define MOST_TIMES 1440

/* GLib would also take a path, or a POSIX rule, in which UTC+3 lies west of Greenwich. */
static bool is_zone_name(const char *name)
{
    return g_regex_match_simple("^([A-Za-z_-]+|[A-Za-z]+(/[\\w+-]+)+)\\z", name, 0, 0);
}

bool read_timezone(const Node *map, GTimeZone **zone, GError **error)
{
    const Node *node = node_get(map, "timezone");
    const char *name = node_text(node, error);
    if (!name)
        return !node;
    GTimeZone *named = is_zone_name(name) ? g_time_zone_new_identifier(name) : NULL;
    if (!named) {
        mistake(error, node->line, "unknown time zone %s", quoted(name).text);
        return error_hint(error, "write a name from the tz database, such as Europe/Berlin or UTC");
    }
    g_time_zone_unref(*zone);
    *zone = named;
    return true;
}

static int two_digits(const char *text)
{
    return g_ascii_digit_value(text[0]) * 10 + g_ascii_digit_value(text[1]);
}

static bool read_time(const Node *node, void *data, GError **error)
{
    GArray *times = data;
    const char *text = node_text(node, error);
    if (!text)
        return false;
    if (!g_regex_match_simple("^([01]?\\d|2[0-3])(:[0-5]\\d){1,2}\\z", text, 0, 0)) {
        mistake(error, node->line, "%s is not a time of day", quoted(text).text);
        return error_hint(error, "write it from \"00:00\" to \"23:59\", or a list of such times");
    }
    if (times->len == MOST_TIMES)
        return mistake(error, node->line, "a schedule takes at most %d times", MOST_TIMES);
    const char *minutes = strchr(text, ':') + 1;
    int time = (int)(g_ascii_strtoll(text, NULL, 10) * HOUR + two_digits(minutes) * MINUTE) +
               (minutes[2] ? two_digits(minutes + 3) : 0);
    guint place = 0;
    while (place < times->len && g_array_index(times, int, place) < time)
        place++;
    g_array_insert_val(times, place, time);
    return true;
}

static bool read_retries(const Node *node, int64_t *retries, GError **error)
{
    return !node ||
           (node->text && g_ascii_string_to_signed(node->text, 10, 0, MOST_RETRIES, retries, NULL)) ||
           mistake(error, node->line, "\"retries\" takes a number from 0 to %d", MOST_RETRIES);
}

static bool read_overdue(const Node *map, int64_t *seconds, GError **error)
{
    const Node *node = node_get(map, "overdue_after");
    if (!node || g_strcmp0(node->text, "never") != 0)
        return node_duration(map, "overdue_after", seconds, error);
    *seconds = NEVER;
    return true;
}

bool read_schedule(Schedule *schedule, const Node *owner, const char *key, GTimeZone *zone, GError **error)
{
    *schedule = (Schedule){g_time_zone_ref(zone),     g_array_new(false, false, sizeof(int)),
                           .poll = 5 * MINUTE,        .retries = 3,
                           .retry_after = 2 * MINUTE, .overdue_after = 6 * HOUR};
    if (!read_timezone(owner, &schedule->zone, error))
        return false;
    const Node *node = node_get(owner, key);
    if (!node || node->kind != NODE_MAP)
        return node_each_item(node, read_time, schedule->times, error);
    return node_check_keys(node, WORDS("at", "timezone", "poll", "retries", "retry_after", "overdue_after"),
                           error) &&
           node_each_item(node_get(node, "at"), read_time, schedule->times, error) &&
           read_timezone(node, &schedule->zone, error) &&
           node_duration(node, "poll", &schedule->poll, error) &&
           read_retries(node_get(node, "retries"), &schedule->retries, error) &&
           node_duration(node, "retry_after", &schedule->retry_after, error) &&
           read_overdue(node, &schedule->overdue_after, error);
}

bool read_alerts(AlertSettings *alerts, const Node *node, GError **error)
{
    *alerts = (AlertSettings){.timeout = 20, .retry_after = MINUTE};
    if (!node)
        return true;
    if (!node_check_secret_keys(node, WORDS("webhook", "command", "timeout", "retry_after"), error) ||
        !node_copy_text(node, "webhook", &alerts->webhook, error) ||
        !node_copy_text(node, "command", &alerts->command, error) ||
        !node_duration(node, "timeout", &alerts->timeout, error) ||
        !node_duration(node, "retry_after", &alerts->retry_after, error))
        return false;
    if (alerts->webhook && !g_regex_match_simple("^(https?://|\\$\\{)", alerts->webhook, 0, 0))
        return mistake(error, node_get(node, "webhook")->line,
                       "\"webhook\" must start with https://, http:// or ${NAME}");
    return alerts_are_set(alerts) || mistake(error, node->line, "\"alerts\" needs a webhook or a command");
}

void schedule_clear(Schedule *schedule)
{
    g_clear_pointer(&schedule->zone, g_time_zone_unref);
    g_clear_pointer(&schedule->times, g_array_unref);
}

void alert_settings_clear(AlertSettings *alerts)
{
    g_free(alerts->webhook);
    g_free(alerts->command);
}
