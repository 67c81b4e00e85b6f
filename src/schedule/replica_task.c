#include "schedule/replica_task.h"

#include "model/names.h"
#include "model/timetable.h"
#include "schedule/child.h"
#include "schedule/duty.h"
#include "schedule/monitor.h"
#include "schedule/replica_alerts.h"

enum {
    LONGEST_PAUSE = 60, /* seconds between two starts. A process that lasts as long has not failed in a row */
    GLANCE_MICROS = 1000000,
    /* A model that is half saved may lack a replica, and what a source has let go of does not come back. */
    DROPPED_MICROS = 3000000,
};

/* What the server does for one replica. Times are by the monotonic clock. */
typedef struct {
    char *name;
    int64_t next_glance;

    Child *replicating;
    int64_t started, next_start, failures;
    char *ended; /* why the last one did, or NULL */
    bool is_elsewhere;
    bool is_dropped; /* from the model, so that `replicating` is to remove it */

    Child *reconciling;
    Turn turn;
    int64_t reconciled_from; /* by the real clock */
    int64_t reconciled_at;   /* or 0 while it runs */
} Charge;

struct ReplicaTask {
    GPtrArray *charges;
};

static void charge_free(Charge *charge)
{
    g_clear_pointer(&charge->replicating, child_free);
    g_clear_pointer(&charge->reconciling, child_free);
    g_free(charge->ended);
    g_free(charge->name);
    g_free(charge);
}

ReplicaTask *replica_task_new(void)
{
    ReplicaTask *task = g_new(ReplicaTask, 1);
    task->charges = g_ptr_array_new_with_free_func((GDestroyNotify)charge_free);
    return task;
}

void replica_task_free(ReplicaTask *task)
{
    g_ptr_array_unref(task->charges);
    g_free(task);
}

G_GNUC_PRINTF(3, 4) static void log_charge(const Tick *tick, const Charge *charge, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *note = g_strdup_printf("replica %s: %s", charge->name, text);
    tick->host->log_note(note);
}

/* Its other lines only show progress. */
static void relay_output(const Tick *tick, const Charge *charge)
{
    for (char *line; (line = child_take_line(charge->replicating)); g_free(line))
        if (g_str_has_prefix(line, "note: "))
            log_charge(tick, charge, "%s", line + strlen("note: "));
        else if (g_regex_match_simple("^(error|warning|hint): ", line, 0, 0))
            log_charge(tick, charge, "%s", line);
}

static char *why_ended(const Child *child)
{
    char *said = child_last_error(child);
    g_autofree char *end = child_describe_end(child);
    return said ? said : g_strconcat("its process ", end, NULL);
}

static void watch_replication(const Tick *tick, Charge *charge)
{
    bool has_ended = child_has_ended(charge->replicating);
    relay_output(tick, charge);
    if (!has_ended)
        return;
    int64_t now = g_get_monotonic_time();
    charge->failures =
        now - charge->started > (int64_t)LONGEST_PAUSE * G_USEC_PER_SEC ? 1 : charge->failures + 1;
    int64_t pause = MIN(back_off(1, charge->failures), LONGEST_PAUSE);
    charge->next_start = now + pause * G_USEC_PER_SEC;
    g_free(charge->ended);
    charge->ended = why_ended(charge->replicating);
    g_autofree char *end = child_describe_end(charge->replicating);
    log_charge(tick, charge, "its process %s, and starts again in %" G_GINT64_FORMAT " s", end, pause);
    g_clear_pointer(&charge->replicating, child_free);
}

static bool start_replication(const Tick *tick, Charge *charge, const json_t *replica, GError **error)
{
    bool was_elsewhere = charge->is_elsewhere;
    charge->is_elsewhere = monitor_is(replica, "running");
    if (charge->is_elsewhere && !was_elsewhere)
        log_charge(tick, charge, "another process runs it");
    if (charge->is_elsewhere || g_get_monotonic_time() < charge->next_start)
        return true;
    charge->started = g_get_monotonic_time();
    charge->replicating = child_start_daybook(tick->model->folder,
                                              (const char *[]){"replicate", "--", charge->name, NULL}, error);
    if (charge->replicating)
        log_charge(tick, charge, "started as process %d", child_pid(charge->replicating));
    return charge->replicating != NULL;
}

/* A copy that is not whole, or that the server is about to bring up to date, would only be found to differ.
 */
static bool can_be_judged(const ReplicaSetting *setting, const json_t *replica)
{
    return monitor_is(replica, "running") ? !monitor_is_settling(replica)
                                          : !setting->is_served && monitor_is(replica, NOT_RUNNING);
}

static bool start_reconciliation(const Tick *tick, Charge *charge, const ReplicaSetting *setting,
                                 const json_t *replica, GError **error)
{
    Duty duty;
    if (setting->reconcile.times->len == 0 || !can_be_judged(setting, replica))
        return true;
    if (!duty_load(tick->catalog, TASK_RECONCILE, charge->name, &duty, error))
        return false;
    charge->turn = duty_next(&duty, &setting->reconcile, tick->now);
    if (charge->turn.time > tick->now)
        return true;
    charge->reconciled_from = g_get_real_time();
    charge->reconciled_at = 0;
    charge->reconciling = child_start_daybook(tick->model->folder,
                                              (const char *[]){"reconcile", "--", charge->name, NULL}, error);
    if (charge->reconciling)
        log_charge(tick, charge, "reconciliation (%s) started", turn_name(charge->turn.kind));
    return charge->reconciling != NULL;
}

/* The child's own output shows rows, which stay out of the server's log. */
static bool conclude_reconciliation(const Tick *tick, Charge *charge, const ReplicaSetting *setting,
                                    const json_t *replica, GError **error)
{
    g_autoptr(Child) child = g_steal_pointer(&charge->reconciling);
    json_auto_t *tables = replica_tables(replica);
    bool has_logged = false, has_failed = false;
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i), *run = json_object_get(table, "reconciled");
        const char *failure = monitor_text(run, "error");
        if (monitor_count(run, "time") < charge->reconciled_from)
            continue;
        log_charge(tick, charge, "reconciliation of %s%s: %s", monitor_text(table, "table"),
                   failure ? " failed" : "", failure ? failure : monitor_text(run, "summary"));
        has_logged = true;
        has_failed |= failure != NULL;
    }
    g_autofree char *failure = !has_logged && child_status(child) != 0 ? why_ended(child) : NULL;
    if (failure)
        log_charge(tick, charge, "reconciliation failed: %s", failure);
    Duty duty;
    if (!duty_load(tick->catalog, TASK_RECONCILE, charge->name, &duty, error))
        return false;
    duty = duty_after(duty, &setting->reconcile, charge->turn, has_failed || failure, false, tick->now);
    return (duty.follow_up == TURN_RETRY ||
            replica_alerts_after_reconciling(tick->catalog, tick->model, charge->name, failure, error)) &&
           duty_store(tick->catalog, TASK_RECONCILE, charge->name, &duty, error);
}

static bool glance(const Tick *tick, Charge *charge, const ReplicaSetting *setting, GError **error)
{
    int64_t now = g_get_monotonic_time();
    charge->next_glance = now + GLANCE_MICROS;
    json_auto_t *replica = monitor_read(tick->catalog, tick->model, charge->name, error);
    bool is_reconciled =
        charge->reconciling && charge->reconciled_at && now > charge->reconciled_at + SETTLE_MICROS;
    return replica &&
           (charge->replicating || !setting->is_served || start_replication(tick, charge, replica, error)) &&
           (!is_reconciled || conclude_reconciliation(tick, charge, setting, replica, error)) &&
           (charge->reconciling || start_reconciliation(tick, charge, setting, replica, error)) &&
           replica_alerts_review(tick->catalog, tick->model, setting,
                                 setting->is_served ? charge->ended : NULL, error);
}

static bool tend(const Tick *tick, Charge *charge, const ReplicaSetting *setting, GError **error)
{
    if (charge->replicating && !setting->is_served) {
        g_clear_pointer(&charge->replicating, child_free);
        log_charge(tick, charge, "stopped, since it has `serve: false`");
    }
    if (charge->replicating)
        watch_replication(tick, charge);
    if (charge->reconciling && !charge->reconciled_at && child_has_ended(charge->reconciling))
        charge->reconciled_at = g_get_monotonic_time();
    return g_get_monotonic_time() < charge->next_glance || glance(tick, charge, setting, error);
}

/* Whatever it was doing stops when the model drops it, or has it again. */
static void turn_about(const Tick *tick, Charge *charge, bool is_dropped)
{
    g_clear_pointer(&charge->replicating, child_free);
    g_clear_pointer(&charge->reconciling, child_free);
    charge->is_dropped = is_dropped;
    charge->failures = 0;
    charge->next_start = g_get_monotonic_time() + (is_dropped ? DROPPED_MICROS : 0);
    if (is_dropped)
        log_charge(tick, charge, "daybook.yaml no longer has it");
}

/* Sets `is_over` once its source keeps nothing for it. */
static bool tend_dropped(const Tick *tick, Charge *charge, bool is_known, bool *is_over, GError **error)
{
    if (charge->replicating && child_has_ended(charge->replicating) &&
        child_status(charge->replicating) == 0) {
        log_charge(tick, charge, "removed, so its source keeps no more changes for it");
        *is_over = true;
    } else if (charge->replicating) {
        watch_replication(tick, charge);
    } else if (!is_known) {
        *is_over = true;
    } else if (g_get_monotonic_time() >= charge->next_start) {
        charge->started = g_get_monotonic_time();
        charge->replicating = child_start_daybook(
            tick->model->folder, (const char *[]){"replicate", "--remove", "--", charge->name, NULL}, error);
        return charge->replicating != NULL;
    }
    return true;
}

bool replica_task_tick(ReplicaTask *task, const Tick *tick, GError **error)
{
    if (!tick->leads)
        return true;
    g_auto(GStrv) names = monitor_names(tick->model);
    for (char **name = names; *name; name++)
        if (!name_find(task->charges, *name))
            g_ptr_array_add(task->charges, g_memdup2(&(Charge){.name = g_strdup(*name)}, sizeof(Charge)));
    for (guint i = task->charges->len; i-- > 0;) {
        Charge *charge = task->charges->pdata[i];
        const ReplicaSetting *setting = name_find(tick->model->replicas, charge->name);
        bool is_over = false, is_known = g_strv_contains((const char **)names, charge->name);
        if (charge->is_dropped != !setting)
            turn_about(tick, charge, !setting);
        if (!(setting ? tend(tick, charge, setting, error)
                      : tend_dropped(tick, charge, is_known, &is_over, error)))
            return false;
        if (is_over)
            g_ptr_array_remove_index(task->charges, i);
    }
    return true;
}
