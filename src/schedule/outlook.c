#include "schedule/outlook.h"

#include "mart/catalog_sql.h"
#include "mart/gaps.h"
#include "mart/lock.h"
#include "mart/report.h"
#include "model/timetable.h"
#include "schedule/due.h"
#include "schedule/monitor_status.h"

static bool count_archived(Catalog *catalog, const char *cube, Outlook *outlook, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        catalog, "SELECT count(DISTINCT date), sum(bytes) FROM copies WHERE cube = ? AND state = 'live'",
        BIND(TEXT(cube)));
    if (rows_next(&rows)) {
        outlook->archived_dates = rows_integer(&rows, 0);
        outlook->archived_bytes = rows_integer(&rows, 1);
    }
    return rows_finish(&rows, error);
}

bool outlook_read(Catalog *catalog, const Model *model, const CubeModel *cube, Outlook *outlook,
                  GError **error)
{
    int64_t now = instant_now();
    Duty duty;
    *outlook = (Outlook){.next.time = NEVER, .overdue = dates_overdue(catalog, model, cube, now, error)};
    if (!outlook->overdue || !duty_load(catalog, TASK_REFRESH, cube->name, &duty, error))
        return false;
    if (cube->schedule.times->len)
        outlook->next = duty_next(&duty, &cube->schedule, now);
    return run_load_last(catalog, cube->name, JOB_REFRESH, &outlook->last, error) &&
           run_load_last(catalog, cube->name, JOB_ARCHIVE, &outlook->last_archive, error) &&
           run_load_last(catalog, cube->name, JOB_RESTORE, &outlook->last_restore, error) &&
           count_archived(catalog, cube->name, outlook, error) &&
           outbox_read(catalog, model, cube->name, now, &outlook->outbox, error);
}

void outlook_clear(Outlook *outlook)
{
    run_clear(&outlook->last);
    run_clear(&outlook->last_archive);
    run_clear(&outlook->last_restore);
    g_clear_pointer(&outlook->overdue, g_array_unref);
    outbox_clear(&outlook->outbox);
}

static void add_overdue(Table *table, const CubeModel *cube, const GArray *dates)
{
    const Date *days = (const Date *)dates->data;
    for (guint first = 0, end = 1; end <= dates->len; end++) {
        if (end < dates->len && days[end] == days[end - 1] + 1)
            continue;
        report_add_note(table, cube->name, "overdue", days + first, end - first,
                        "should have been loaded by now");
        first = end;
    }
}

static void add_missing(Table *table, const Model *model, const CubeModel *cube)
{
    g_autoptr(GArray) gaps = gaps_find(model, cube);
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        g_autoptr(GArray) dates = g_array_new(false, false, sizeof(Date));
        for (Date date = gap->first; date <= gap->last; date++)
            g_array_append_val(dates, date);
        report_add_note(table, cube->name, "missing", (const Date *)dates->data, dates->len, gap->why);
    }
}

static void add_undelivered(Table *table, const char *name, const Outbox *outbox)
{
    g_autofree char *detail = g_strdup_printf("%" G_GINT64_FORMAT " %s to be sent again: %s", outbox->count,
                                              outbox->count == 1 ? "alert is" : "alerts are", outbox->fault);
    report_add_note(table, name, "undelivered", NULL, 0, detail);
}

static void add_next_run(Table *table, const Model *model, const CubeModel *cube, const Outlook *outlook)
{
    GTimeZone *zone = cube->schedule.zone;
    g_autofree char *time = zone_text(zone, outlook->next.time);
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_printf(detail, "next %s %s %s",
                    outlook->next.kind == TURN_SCHEDULED ? "run" : turn_name(outlook->next.kind),
                    outlook->next.time > instant_now() ? "at" : "due since", time);
    if (model->is_backup)
        g_string_append(detail, ", but not in a backup");
    else if (!lock_schedule_is_held(model->home))
        g_string_append(detail, ", once `daybook serve` is running");
    if (outlook->last.number) {
        g_autofree char *finished = zone_text(zone, outlook->last.finished);
        g_string_append_printf(detail, "; last run: %s, %s", run_outcome_name(outlook->last.outcome),
                               finished);
    }
    report_add_note(table, cube->name, "scheduled", NULL, 0, detail->str);
}

static bool add_replica(Table *table, Catalog *catalog, const Model *model, const char *name, GError **error)
{
    json_auto_t *replica = monitor_read(catalog, model, name, error);
    g_autofree char *label = monitor_label(name);
    g_auto(Outbox) outbox = {0};
    if (!replica || !outbox_read(catalog, model, label, instant_now(), &outbox, error))
        return false;
    monitor_add_status(table, model, replica);
    if (outbox.fault)
        add_undelivered(table, label, &outbox);
    return true;
}

Table *outlook_status(Catalog *catalog, const Model *model, const char *cube, GError **error)
{
    g_autoptr(Table) table = report_status_table();
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *each = model->cubes->pdata[i];
        if (cube && !g_str_equal(cube, each->name))
            continue;
        g_auto(Outlook) outlook = {0};
        if (!report_add_status(table, catalog, model, each, error) ||
            !outlook_read(catalog, model, each, &outlook, error))
            return NULL;
        add_missing(table, model, each);
        add_overdue(table, each, outlook.overdue);
        if (outlook.outbox.fault)
            add_undelivered(table, each->name, &outlook.outbox);
        if (outlook.next.time != NEVER)
            add_next_run(table, model, each, &outlook);
    }
    if (!cube && !report_add_unnamed(table, catalog, model, error))
        return NULL;
    g_auto(GStrv) replicas = monitor_names(model);
    for (char **name = replicas; *name; name++)
        if ((!cube || g_str_equal(cube, *name)) && !add_replica(table, catalog, model, *name, error))
            return NULL;
    return g_steal_pointer(&table);
}
