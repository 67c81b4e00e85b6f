#include "server/replica_metrics.h"

#include "schedule/monitor.h"
#include "server/metrics.h"

#include <math.h>

typedef enum {
    OF_REPLICA,
    OF_STREAM,
    OF_TABLE,
} Level;

typedef struct {
    Level level;
    const char *name, *help;
    double (*value)(const json_t *part, const char *key); /* NAN if it is not known */
    const char *key;
    const char *label; /* a key of the part that is one more label, or NULL */
} Family;

static double figure(const json_t *part, const char *key)
{
    const json_t *value = json_object_get(part, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static double is_set(const json_t *part, const char *key)
{
    const json_t *value = json_object_get(part, key);
    return !json_is_null(value) && !json_is_false(value);
}

static double time_of(const json_t *part, const char *key)
{
    return floor(figure(json_object_get(part, key), "time") / G_USEC_PER_SEC);
}

static double differences(const json_t *part, const char *key)
{
    const json_t *run = json_object_get(part, key);
    return monitor_text(run, "error") ? NAN
                                      : figure(run, "missing") + figure(run, "extra") +
                                            figure(run, "changed") - figure(run, "repaired");
}

static double is_unproven(const json_t *part, const char *key)
{
    const char *outcome = monitor_text(json_object_get(part, key), "outcome");
    return outcome ? (double)(g_str_equal(outcome, "different") || g_str_equal(outcome, "failed")) : NAN;
}

static const Family FAMILIES[] = {
    {OF_REPLICA, "replica_running", "1 while a process runs the replica.", is_set, "running", NULL},
    {OF_STREAM, "replica_stream_state", "1, with the stream's state.", is_set, "state", "state"},
    {OF_STREAM, "replica_lag_seconds", "How far the target is behind the source.", figure, "lag", NULL},
    {OF_STREAM, "replica_changes_per_second", "How fast changes are applied.", figure, "rate", NULL},
    {OF_STREAM, "replica_changes_total", "Changes applied since the replica started.", figure, "applied",
     NULL},
    {OF_STREAM, "replica_backlog", "What is still to be read from the source.", figure, "backlog", "unit"},
    {OF_STREAM, "replica_retained", "What the source keeps for the stream.", figure, "retained", "unit"},
    {OF_STREAM, "replica_last_error_seconds", "When the stream last failed.", time_of, "error", NULL},
    {OF_TABLE, "replica_table_state", "1, with the table's state.", is_set, "state", "state"},
    {OF_TABLE, "replica_table_lag_seconds", "How far the table is behind.", figure, "lag", NULL},
    {OF_TABLE, "replica_table_changes_total", "Changes applied to the table.", figure, "applied", NULL},
    {OF_TABLE, "replica_table_copied_rows", "Rows that its copy has read.", figure, "copied", NULL},
    {OF_TABLE, "replica_reconciled_seconds", "When it was last reconciled.", time_of, "reconciled", NULL},
    {OF_TABLE, "replica_reconciled_differences", "Rows that then differed.", differences, "reconciled", NULL},
    {OF_TABLE, "replica_reconciliation_bad", "1 if that failed or left differences.", is_unproven,
     "reconciled", NULL},
};

static void append_label(GString *out, const char *name, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_append_printf(out, ",%s=\"%s\"", name, escaped->str);
}

/* The stream, and the table, may be NULL. */
static void write_sample(GString *out, const Family *family, const json_t *replica, const json_t *stream,
                         const json_t *table)
{
    const json_t *part = table ? table : stream ? stream : replica;
    double value = family->value(part, family->key);
    if (isnan(value))
        return;
    g_string_append_printf(out, "daybook_%s{replica=\"%s\"", family->name, monitor_text(replica, "name"));
    if (stream)
        g_string_append_printf(out, ",stream=\"%" G_GINT64_FORMAT "\"", monitor_count(stream, "stream"));
    if (table)
        append_label(out, "table", monitor_text(table, "table"));
    if (family->label)
        append_label(out, family->label, monitor_text(part, family->label));
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(out, "} %s\n", g_ascii_formatd(number, sizeof number, "%.15g", value));
}

static void write_replica(GString *out, const Family *family, const json_t *replica)
{
    if (family->level == OF_REPLICA)
        write_sample(out, family, replica, NULL, NULL);
    const json_t *streams = json_object_get(replica, "streams");
    for (size_t i = 0; i < json_array_size(streams); i++) {
        const json_t *stream = json_array_get(streams, i), *tables = json_object_get(stream, "tables");
        if (family->level == OF_STREAM)
            write_sample(out, family, replica, stream, NULL);
        for (size_t j = 0; family->level == OF_TABLE && j < json_array_size(tables); j++)
            write_sample(out, family, replica, stream, json_array_get(tables, j));
    }
}

void replica_metrics_write(GString *out, const json_t *replicas)
{
    for (size_t f = 0; json_array_size(replicas) && f < G_N_ELEMENTS(FAMILIES); f++) {
        metrics_describe(out, FAMILIES[f].name, FAMILIES[f].help);
        for (size_t i = 0; i < json_array_size(replicas); i++)
            write_replica(out, &FAMILIES[f], json_array_get(replicas, i));
    }
}
