/* What would keep a queue from being filled or read. */
#include "replica/capture/queue/queue.h"

/* `table` may be NULL. */
static bool add_faults(const Queue *queue, const QueueTable *table, const char *query, GPtrArray *findings,
                       GError **error)
{
    if (!query)
        return true;
    const char *name = table ? table->of->shape->name : NULL;
    const char *parts = table && table->of->shape->parts->len ? "1" : "0";
    g_autoptr(GPtrArray) rows =
        queue_ask(queue->db, queue_fill(queue, table, query, "parts", parts, NULL), error);
    for (guint i = 0; rows && i < rows->len; i++)
        findings_add(findings, name, g_strdup(DB_ANSWER(rows, i, 1)), "%s%s%s", name ? name : "",
                     name ? " " : "", DB_ANSWER(rows, i, 0))
            ->is_warning = g_str_equal(DB_ANSWER(rows, i, 2), "1");
    return rows != NULL;
}

static bool check_null_keys(const Queue *queue, const QueueTable *table, GPtrArray *findings, GError **error)
{
    const Shape *shape = table->of->shape;
    bool is_required = true;
    for (guint i = 0; i < shape->key->len; i++)
        is_required &= SHAPE_DETAIL(shape, SHAPE_KEY(shape, i))->is_required;
    if (is_required)
        return true;
    g_autofree char *nulls = queue_each_key(queue, table, "{key} IS NULL", " OR ");
    g_autofree char *from = queue_fill(queue, table, "FROM {table} WHERE {nulls}", "nulls", nulls, NULL);
    g_autoptr(GPtrArray) rows = queue_ask(queue->db, g_strconcat("SELECT COUNT(*) ", from, NULL), error);
    if (rows && !g_str_equal(DB_ANSWER(rows, 0, 0), "0"))
        findings_add(findings, shape->name, g_strconcat("give a key to each row of SELECT * ", from, NULL),
                     "%s has rows whose key is NULL", shape->name);
    return rows != NULL;
}

static bool check_triggers(const Queue *queue, CaptureCheck *check, GError **error)
{
    const QueueDialect *dialect = queue->dialect;
    g_autofree TriggerState *states = queue_trigger_states(queue, error);
    if (!states || !add_faults(queue, NULL, dialect->faults, check->findings, error) ||
        (dialect->check && !dialect->check(queue, check->findings, error)))
        return false;
    for (size_t i = 0; i < queue->spec->count; i++) {
        check->is_noted[i] &= states[i] != TRIGGERS_MISSING;
        if (queue->tables[i].relation &&
            !add_faults(queue, &queue->tables[i], dialect->table_faults, check->findings, error))
            return false;
    }
    return true;
}

static void refuse_triggers(const Db *db, GPtrArray *findings)
{
    if (g_str_equal(db_product(db), "openedge"))
        findings_add(
            findings, NULL,
            g_strdup(
                "give each table a policy of OpenEdge's change data capture, and set `queue: PUB.CDC_*`"),
            "OpenEdge's SQL triggers do not fire for ABL programs, so their changes would be missed");
    else
        findings_add(findings, NULL,
                     g_strdup("have the database fill a change table, and name that as `queue`"),
                     "daybook cannot write triggers for the kind of database that %s is", db->database->name);
}

static bool is_refused(const GPtrArray *findings, const Shape *shape)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (!finding->is_warning && g_strcmp0(finding->table, shape->name) == 0)
            return true;
    }
    return false;
}

bool queue_check(Db *db, const CaptureSpec *spec, CaptureCheck *check, GError **error)
{
    g_autoptr(Queue) queue = queue_open(db, spec, check->findings, error);
    if (!queue || (queue_has_triggers(queue) && !check_triggers(queue, check, error)))
        return false;
    if (!spec->setting->queue && !queue_has_triggers(queue))
        refuse_triggers(db, check->findings);
    for (size_t i = 0; i < spec->count; i++) {
        const QueueTable *table = &queue->tables[i];
        if (table->relation && table->of->is_read && !is_refused(check->findings, table->of->shape) &&
            !check_null_keys(queue, table, check->findings, error))
            return false;
    }
    /* Changes may have been missed between one queue and the next. */
    check->origin = g_strdup(spec->setting->queue ? spec->setting->queue : "triggers");
    return true;
}
