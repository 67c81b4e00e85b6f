#include "schedule/monitor.h"

#include "model/names.h"
#include "model/node.h"
#include "replica/reconcile/history.h"
#include "replica/report.h"
#include "replica/wishes.h"
#include "schedule/duty.h"

char *monitor_label(const char *replica)
{
    return g_strconcat("replica ", replica, NULL);
}

char *monitor_sentence(const json_t *complaint)
{
    return g_strjoin("; ", monitor_text(complaint, "message"), monitor_text(complaint, "hint"), NULL);
}

bool monitor_is_settling(const json_t *replica)
{
    json_auto_t *parts = replica_tables(replica);
    json_array_extend(parts, json_object_get(replica, "streams"));
    bool is_settling = json_array_size(parts) == 0;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        is_settling |=
            monitor_is(part, "starting") || monitor_is(part, "copying") || monitor_is(part, "catching up");
    }
    return is_settling && monitor_is(replica, "running");
}

static json_t *pick(const json_t *object, const char *const *keys)
{
    json_t *picked = json_object();
    for (; *keys; keys++) {
        json_t *value = json_object_get(object, *keys);
        json_object_set(picked, *keys, value ? value : json_null());
    }
    return picked;
}

static void forget(json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        json_object_set(object, *keys, json_null());
}

/* What a replica's parts are read with. */
typedef struct {
    bool is_running;
    double silence; /* seconds since it last told */
    json_t *reconciled;
    GArray *wishes;
} Circumstances;

static void mark_not_running(json_t *part, const Circumstances *known)
{
    const json_t *lag = json_object_get(part, "lag");
    if (json_is_number(lag))
        json_object_set_new(part, "lag", json_real(json_number_value(lag) + known->silence));
    if (!monitor_is(part, "paused") && !monitor_is(part, "stopped") && !monitor_is(part, "failed"))
        json_object_set_new(part, "state", json_string(NOT_RUNNING));
    forget(part, WORDS("rate"));
}

static const char *last_wish(const GArray *wishes, const char *table)
{
    static const char *const names[] = {
        [WISH_PAUSE] = "pause", [WISH_RESUME] = "resume", [WISH_COPY] = "copy", [WISH_OVERWRITE] = "copy"};
    for (guint i = wishes->len; i-- > 0;)
        if (g_strcmp0(g_array_index(wishes, Wish, i).table, table) == 0)
            return names[g_array_index(wishes, Wish, i).kind];
    return NULL;
}

static json_t *read_table(const json_t *told, const Circumstances *known)
{
    json_t *table = pick(
        told, WORDS("table", "target", "state", "copied", "expected", "applied", "rate", "lag", "error"));
    const char *name = monitor_text(table, "table");
    json_object_update_new(table,
                           json_pack("{sO?ss?}", "reconciled", json_object_get(known->reconciled, name),
                                     "asked", last_wish(known->wishes, name)));
    if (!known->is_running)
        mark_not_running(table, known);
    return table;
}

/* A stream that cannot reach its source learns of no lag, though it grows. */
static void mark_cut_off(json_t *stream)
{
    int64_t caught_up = monitor_count(stream, "caught_up");
    json_object_set_new(stream, "lag",
                        caught_up ? json_integer(MAX(g_get_real_time() - caught_up, 0) / G_USEC_PER_SEC)
                                  : json_null());
    forget(stream, WORDS("backlog", "retained"));
    size_t i;
    json_t *table;
    json_array_foreach(json_object_get(stream, "tables"), i, table)
    {
        if (!monitor_is(table, "paused") && !monitor_is(table, "stopped"))
            json_object_update_new(table, json_pack("{sssOsn}", "state", "waiting", "lag",
                                                    json_object_get(stream, "lag"), "rate"));
    }
}

static json_t *read_stream(const json_t *told, const Circumstances *known)
{
    json_t *stream = pick(told, WORDS("stream", "state", "lag", "rate", "backlog", "retained", "unit",
                                      "caught_up", "applied", "error"));
    json_t *tables = json_array(), *table;
    size_t i;
    json_array_foreach(json_object_get(told, "tables"), i, table)
        json_array_append_new(tables, read_table(table, known));
    json_object_set_new(stream, "tables", tables);
    if (!known->is_running) {
        mark_not_running(stream, known);
        forget(stream, WORDS("backlog", "retained"));
    } else if (monitor_is(stream, "retrying") || monitor_is(stream, "failed")) {
        mark_cut_off(stream);
    }
    return stream;
}

static json_t *warn(const char *state, const char *name, const ReplicaSetting *setting)
{
    if (g_str_equal(state, "running"))
        return json_null();
    if (!setting)
        return json_pack(
            "{ssso}", "message",
            "daybook.yaml no longer has it, but its source still keeps every change for it, which "
            "can fill that disk",
            "hint", json_sprintf("run `daybook replicate %s --remove`, or put it back", name));
    const char *ways = setting->is_served ? "`daybook serve` or " : "";
    if (g_str_equal(state, "not started"))
        return json_pack("{ssso}", "message", "it has copied nothing yet", "hint",
                         json_sprintf("run %s`daybook replicate %s`", ways, name));
    return json_pack(
        "{ssso}", "message",
        "nothing is running it, and until something does its source keeps every change for it, "
        "which can fill that disk",
        "hint",
        json_sprintf("run %s`daybook replicate %s`, or give it up with `daybook replicate %s --remove`", ways,
                     name, name));
}

static bool add_setting(json_t *replica, Catalog *catalog, const ReplicaSetting *setting, GError **error)
{
    forget(replica, WORDS("from", "to", "next_reconciliation"));
    if (!setting)
        return true;
    json_object_update_new(replica, json_pack("{ssss}", "from", setting->from->name, "to",
                                              setting->to ? setting->to->name : "mart"));
    Duty duty;
    if (setting->reconcile.times->len == 0)
        return true;
    if (!duty_load(catalog, TASK_RECONCILE, setting->name, &duty, error))
        return false;
    json_object_set_new(
        replica, "next_reconciliation",
        json_integer(duty_next(&duty, &setting->reconcile, instant_now()).time * G_USEC_PER_SEC));
    return true;
}

json_t *monitor_read(Catalog *catalog, const Model *model, const char *name, GError **error)
{
    json_auto_t *reconciled = reconciliations_last(catalog, name, error);
    if (!reconciled)
        return NULL;
    json_auto_t *report = replica_report(model->home, name);
    g_autoptr(GArray) wishes = wishes_read(model->home, name);
    g_auto(GStrv) started = replicas_known(model->home);
    const Circumstances known = {json_is_true(json_object_get(report, "running")),
                                 (double)MAX(g_get_real_time() - monitor_count(report, "told"), 0) /
                                     G_USEC_PER_SEC,
                                 reconciled, wishes};
    const ReplicaSetting *setting = name_find(model->replicas, name);
    const char *state = !setting                                        ? "dropped"
                        : known.is_running                              ? "running"
                        : g_strv_contains((const char **)started, name) ? NOT_RUNNING
                                                                        : "not started";
    json_t *streams = json_array(), *stream;
    size_t i;
    json_array_foreach(json_object_get(report, "streams"), i, stream)
        json_array_append_new(streams, read_stream(stream, &known));
    json_auto_t *replica =
        json_pack("{sssssbsO?soso}", "name", name, "state", state, "running", known.is_running, "told",
                  json_object_get(report, "told"), "warning", warn(state, name, setting), "streams", streams);
    return add_setting(replica, catalog, setting, error) ? json_incref(replica) : NULL;
}

char **monitor_names(const Model *model)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; i < model->replicas->len; i++)
        g_strv_builder_add(names, ((const ReplicaSetting *)model->replicas->pdata[i])->name);
    g_auto(GStrv) known = replicas_known(model->home);
    for (char **name = known; *name; name++)
        if (!name_find(model->replicas, *name))
            g_strv_builder_add(names, *name);
    return g_strv_builder_end(names);
}

json_t *monitor_read_all(Catalog *catalog, const Model *model, GError **error)
{
    json_auto_t *replicas = json_array();
    g_auto(GStrv) names = monitor_names(model);
    for (char **name = names; *name; name++)
        if (json_array_append_new(replicas, monitor_read(catalog, model, *name, error)) != 0)
            return NULL;
    return json_incref(replicas);
}
