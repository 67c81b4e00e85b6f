#include "schedule/monitor_status.h"

#include "mart/report.h"
#include "model/names.h"
#include "model/timetable.h"

static bool has_number(const json_t *object, const char *key)
{
    return json_is_number(json_object_get(object, key));
}

static GString *next_fact(GString *text, const char *separator)
{
    return g_string_append(text, text->len ? separator : "");
}

static void append_time(GString *text, GTimeZone *zone, const json_t *object, const char *key)
{
    g_autofree char *time = zone_text(zone, monitor_count(object, key) / G_USEC_PER_SEC);
    g_string_append(text, time);
}

static void append_pace(GString *text, const json_t *part)
{
    static const struct {
        double below, seconds;
        const char *name;
    } units[] = {{100, 1, "s"}, {6000, 60, "min"}, {172800, 3600, "h"}, {G_MAXDOUBLE, 86400, "days"}};
    double lag = json_number_value(json_object_get(part, "lag"));
    size_t unit = 0;
    while (lag >= units[unit].below)
        unit++;
    if (has_number(part, "lag"))
        g_string_append_printf(next_fact(text, ", "), "lag %.*f %s", lag < 10, lag / units[unit].seconds,
                               units[unit].name);
    if (has_number(part, "rate"))
        g_string_append_printf(next_fact(text, ", "), "%.0f changes/s",
                               json_number_value(json_object_get(part, "rate")));
}

static void append_amount(GString *text, const json_t *stream, const char *key)
{
    if (!has_number(stream, key))
        return;
    int64_t amount = monitor_count(stream, key);
    g_autofree char *figure = g_strcmp0(monitor_text(stream, "unit"), "bytes") == 0
                                  ? g_format_size((guint64)amount)
                                  : g_strdup_printf("%" G_GINT64_FORMAT " changes", amount);
    g_string_append_printf(next_fact(text, ", "), "%s %s", key, figure);
    g_string_replace(text, "\u00a0", " ", 0);
}

static void append_error(GString *text, GTimeZone *zone, const json_t *part, bool lasts)
{
    const json_t *error = json_object_get(part, "error");
    if (!json_is_object(error))
        return;
    g_autofree char *sentence = lasts ? monitor_sentence(error) : g_strdup(monitor_text(error, "message"));
    g_string_append(next_fact(text, "; "), lasts ? "error" : "last error");
    if (has_number(error, "time"))
        append_time(g_string_append(text, " at "), zone, error, "time");
    g_string_append_printf(text, ": %s", sentence);
}

static void add_row(Table *table, const json_t *replica, const char *part_name, const json_t *part,
                    const GString *detail)
{
    g_autofree char *label = monitor_label(monitor_text(replica, "name"));
    g_autofree char *name = g_strjoin(", ", label, part_name, NULL);
    report_add_note(table, name, monitor_text(part, "state"), NULL, 0, detail->str);
}

static void add_table(Table *table, GTimeZone *zone, const json_t *replica, const json_t *part)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (monitor_text(part, "target"))
        g_string_printf(text, "to %s", monitor_text(part, "target"));
    if (monitor_is(part, "copying")) {
        g_string_append_printf(next_fact(text, ", "), "%" G_GINT64_FORMAT, monitor_count(part, "copied"));
        if (monitor_count(part, "expected") > monitor_count(part, "copied"))
            g_string_append_printf(text, " of about %" G_GINT64_FORMAT, monitor_count(part, "expected"));
        g_string_append(text, " rows copied");
    } else {
        append_pace(text, part);
    }
    if (monitor_text(part, "asked"))
        g_string_append_printf(next_fact(text, "; "), "asked to %s", monitor_text(part, "asked"));
    append_error(text, zone, part, monitor_is(part, "stopped"));
    const json_t *run = json_object_get(part, "reconciled");
    if (json_is_object(run)) {
        append_time(g_string_append(next_fact(text, "; "),
                                    monitor_text(run, "error") ? "not reconciled at " : "reconciled at "),
                    zone, run, "time");
        g_string_append_printf(text, ": %s",
                               monitor_text(run, monitor_text(run, "error") ? "error" : "summary"));
    }
    add_row(table, replica, monitor_text(part, "table"), part, text);
}

static void add_stream(Table *table, GTimeZone *zone, const json_t *replica, const json_t *stream)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_pace(text, stream);
    append_amount(text, stream, "backlog");
    append_amount(text, stream, "retained");
    append_error(text, zone, stream, monitor_is(stream, "retrying") || monitor_is(stream, "failed"));
    g_autofree char *name = g_strdup_printf("stream %" G_GINT64_FORMAT, monitor_count(stream, "stream"));
    add_row(table, replica, name, stream, text);
    size_t i;
    const json_t *part;
    json_array_foreach(json_object_get(stream, "tables"), i, part) add_table(table, zone, replica, part);
}

void monitor_add_status(Table *table, const Model *model, const json_t *replica)
{
    const ReplicaSetting *setting = name_find(model->replicas, monitor_text(replica, "name"));
    GTimeZone *zone = setting ? setting->reconcile.zone : model->zone;
    g_autoptr(GString) text = g_string_new(NULL);
    if (setting)
        g_string_printf(text, "from %s to %s", monitor_text(replica, "from"), monitor_text(replica, "to"));
    if (has_number(replica, "next_reconciliation"))
        append_time(g_string_append(text, "; next reconciliation at "), zone, replica, "next_reconciliation");
    if (!monitor_is(replica, "running")) {
        g_autofree char *warning = monitor_sentence(json_object_get(replica, "warning"));
        if (has_number(replica, "told"))
            append_time(g_string_append(next_fact(text, "; "), "last ran at "), zone, replica, "told");
        g_string_append(next_fact(text, "; "), warning);
    }
    add_row(table, replica, NULL, replica, text);
    size_t i;
    const json_t *stream;
    if (setting)
        json_array_foreach(json_object_get(replica, "streams"), i, stream)
            add_stream(table, zone, replica, stream);
}
