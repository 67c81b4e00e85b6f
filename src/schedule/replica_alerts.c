#include "schedule/replica_alerts.h"

#include "mart/catalog_sql.h"
#include "schedule/duty.h"
#include "schedule/monitor.h"

/* Its duties only record, in `served`, when a failure was first seen. */
#define TASK_FAILING "failing"

typedef struct {
    Catalog *catalog;
    const ReplicaSetting *setting;
    const char *label;
} Review;

/* A NULL message says that the problem has gone. */
static bool set_alert(const Review *review, const char *kind, const char *subject, const char *message,
                      GError **error)
{
    if (!message)
        return catalog_run(review->catalog, "DELETE FROM alerts WHERE (cube, kind, subject) = (?, ?, ?)",
                           BIND(TEXT(review->label), TEXT(kind), TEXT(subject)), error);
    return catalog_run(review->catalog,
                       "INSERT INTO alerts (cube, kind, subject, message) SELECT ?1, ?2, ?3, ?3 || ': ' || ?4"
                       " WHERE NOT EXISTS (SELECT 1 FROM alerts WHERE (cube, kind, subject) = (?1, ?2, ?3))",
                       BIND(TEXT(review->label), TEXT(kind), TEXT(subject), TEXT(message)), error);
}

/* The same, for a problem that may pass by itself. */
static bool set_failing(const Review *review, const char *subject, const char *message, GError **error)
{
    g_autofree char *key = g_strjoin(" ", review->setting->name, subject, NULL);
    int64_t now = instant_now();
    Duty duty;
    if (!duty_load(review->catalog, TASK_FAILING, key, &duty, error))
        return false;
    if (!message != !duty.served) {
        duty.served = message ? now : 0;
        if (!duty_store(review->catalog, TASK_FAILING, key, &duty, error))
            return false;
    }
    return (message && now - duty.served < review->setting->alert_after) ||
           set_alert(review, "failing", subject, message, error);
}

/* A stream that fails again and again looks well for a moment each time. */
static bool has_recovered(const Review *review, const json_t *stream)
{
    int64_t failed = monitor_count(json_object_get(stream, "error"), "time");
    return (monitor_is(stream, "streaming") || monitor_is(stream, "copying") || monitor_is(stream, "idle")) &&
           (monitor_count(stream, "caught_up") > failed ||
            failed / G_USEC_PER_SEC + review->setting->alert_after < instant_now());
}

static bool review_stream(const Review *review, const json_t *stream, GError **error)
{
    g_autofree char *subject = g_strdup_printf("stream %" G_GINT64_FORMAT, monitor_count(stream, "stream"));
    if (!monitor_is(stream, "retrying") && !monitor_is(stream, "failed"))
        return !has_recovered(review, stream) || set_failing(review, subject, NULL, error);
    g_autofree char *sentence = monitor_sentence(json_object_get(stream, "error"));
    return set_failing(review, subject, sentence, error);
}

static bool review_table(const Review *review, const json_t *table, GError **error)
{
    const char *name = monitor_text(table, "table");
    const json_t *run = json_object_get(table, "reconciled");
    bool is_different = g_strcmp0(monitor_text(run, "outcome"), "different") == 0;
    const char *failure = monitor_text(run, "error");
    g_autofree char *stop =
        monitor_is(table, "stopped") ? monitor_sentence(json_object_get(table, "error")) : NULL;
    g_autofree char *differences = is_different
                                       ? g_strdup_printf("%s; `daybook reconcile %s` names the rows",
                                                         monitor_text(run, "summary"), review->setting->name)
                                       : NULL;
    /* A table that is being tried again, or could not be compared, has not been found well. */
    return ((!stop && !monitor_is(table, "streaming")) || set_alert(review, "stopped", name, stop, error)) &&
           (failure || set_alert(review, "different", name, differences, error)) &&
           set_alert(review, "unreconciled", name, failure, error);
}

bool replica_alerts_review(Catalog *catalog, const Model *model, const ReplicaSetting *setting,
                           const char *ended, GError **error)
{
    if (!alerts_are_set(&model->alerts))
        return true;
    json_auto_t *replica = monitor_read(catalog, model, setting->name, error);
    g_autoptr(Transaction) transaction = replica ? catalog_begin_write(catalog, error) : NULL;
    if (!transaction)
        return false;
    g_autofree char *label = monitor_label(setting->name);
    const Review review = {catalog, setting, label};
    json_auto_t *tables = replica_tables(replica);
    bool is_running = monitor_is(replica, "running"), is_well = false;
    size_t i;
    const json_t *part;
    json_array_foreach(json_object_get(replica, "streams"), i, part)
    {
        is_well |= has_recovered(&review, part);
        if (is_running && !review_stream(&review, part, error))
            return false;
    }
    json_array_foreach(tables, i, part)
    {
        if (!review_table(&review, part, error))
            return false;
    }
    return (!(is_well || (ended && !is_running)) ||
            set_failing(&review, NOT_RUNNING, is_well ? NULL : ended, error)) &&
           transaction_commit(transaction, error);
}

bool replica_alerts_after_reconciling(Catalog *catalog, const Model *model, const char *replica,
                                      const char *failure, GError **error)
{
    g_autofree char *label = monitor_label(replica);
    return !alerts_are_set(&model->alerts) ||
           set_alert(&(Review){catalog, .label = label}, "unreconciled", "all tables", failure, error);
}
