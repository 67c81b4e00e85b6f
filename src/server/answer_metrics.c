/* GET /metrics. It names no user and no member. */
#include "schedule/monitor.h"
#include "schedule/outlook.h"
#include "server/replica_metrics.h"
#include "server/site.h"

#include <unistd.h>

static void write_queue(GString *out, Queue *queue)
{
    QueueCounts counts = queue_counts(queue);
    metrics_write_one(out, "queries_running", "Queries at work.", (double)counts.running);
    metrics_write_one(out, "queries_waiting", "Queries in the queue.", (double)counts.waiting);
    metrics_write_one(out, "query_memory_bytes", "Memory that queries hold.", (double)counts.bytes);
    metrics_write_one(out, "queries_refused_total", "Queries that found the server full.",
                      (double)counts.refused);
    metrics_write_one(out, "queries_cancelled_total", "Queries whose client left.", (double)counts.cancelled);
    metrics_write_one(out, "queries_timed_out_total", "Queries past their time.", (double)counts.timed_out);
    metrics_write_one(out, "queries_too_large_total", "Queries past their memory.", (double)counts.too_large);
}

static void write_memory(GString *out)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/statm", &text, NULL, NULL))
        return;
    g_auto(GStrv) pages = g_strsplit(text, " ", -1);
    double resident = g_ascii_strtod(pages[1], NULL) * getpagesize();
    double mapped = g_ascii_strtod(pages[2], NULL) * getpagesize();
    metrics_write_one(out, "memory_own_bytes", "Resident memory, without mapped files.", resident - mapped);
    metrics_write_one(out, "memory_mapped_bytes", "Resident pages of mapped files.", mapped);
}

static int64_t count_dates(const MartView *view, const CubeModel *cube)
{
    return mart_view_dates(view, cube)->len;
}

static int64_t newest_date(const MartView *view, const CubeModel *cube)
{
    const GArray *dates = mart_view_dates(view, cube);
    return dates->len ? g_array_index(dates, Date, dates->len - 1) * (MICROS_PER_DAY / G_USEC_PER_SEC) : 0;
}

static int64_t needs_refresh(const MartView *view, const CubeModel *cube)
{
    return !mart_view_check_current(view, cube, NULL);
}

static void write_of_cube(GString *out, const char *name, const CubeModel *cube, int64_t value)
{
    g_string_append_printf(out, "daybook_%s{cube=\"%s\"} %" G_GINT64_FORMAT "\n", name, cube->name, value);
}

static void write_cubes(GString *out, const Model *model, const MartView *view)
{
    static const struct {
        const char *name, *help;
        int64_t (*value)(const MartView *view, const CubeModel *cube);
    } families[] = {
        {"loaded_dates", "How many dates are loaded.", count_dates},
        {"newest_date_seconds", "The start of the newest loaded date in UTC, or 0.", newest_date},
        {"needs_refresh", "1 if the model has changed so that the cube cannot answer.", needs_refresh},
    };
    for (size_t f = 0; f < G_N_ELEMENTS(families); f++) {
        metrics_describe(out, families[f].name, families[f].help);
        for (guint i = 0; i < model->cubes->len; i++) {
            const CubeModel *cube = model->cubes->pdata[i];
            write_of_cube(out, families[f].name, cube, families[f].value(view, cube));
        }
    }
}

static int64_t next_run(const Outlook *outlook)
{
    return outlook->next.time == NEVER ? 0 : outlook->next.time;
}

static int64_t last_run(const Outlook *outlook)
{
    return outlook->last.finished;
}

static int64_t has_failed(const Outlook *outlook)
{
    return outlook->last.outcome == RUN_FAILED;
}

static int64_t count_overdue(const Outlook *outlook)
{
    return outlook->overdue->len;
}

static int64_t count_undelivered(const Outlook *outlook)
{
    return outlook->outbox.count;
}

static int64_t count_archived(const Outlook *outlook)
{
    return outlook->archived_dates;
}

static int64_t size_archived(const Outlook *outlook)
{
    return outlook->archived_bytes;
}

static int64_t last_archive(const Outlook *outlook)
{
    return outlook->last_archive.finished;
}

static int64_t has_archive_failed(const Outlook *outlook)
{
    return outlook->last_archive.outcome == RUN_FAILED;
}

static bool write_outlooks(GString *out, const Model *model, Gate *gate, GError **error)
{
    static const struct {
        const char *name, *help;
        int64_t (*value)(const Outlook *outlook);
    } families[] = {
        {"next_run_seconds", "When the next refresh is due, or 0.", next_run},
        {"last_run_seconds", "When the last refresh ended, or 0.", last_run},
        {"last_run_failed", "1 if the last refresh failed.", has_failed},
        {"overdue_dates", "How many dates should have been loaded by now.", count_overdue},
        {"alerts_undelivered", "Alerts that are still to be sent.", count_undelivered},
        {"archived_dates", "How many dates the history store has.", count_archived},
        {"archived_bytes", "The size of their files.", size_archived},
        {"last_archive_seconds", "When the last archive ended, or 0.", last_archive},
        {"last_archive_failed", "1 if the last archive failed.", has_archive_failed},
    };
    g_auto(Lease) reader = accounts_reader(gate_accounts(gate));
    g_autoptr(GArray) outlooks = g_array_new(false, true, sizeof(Outlook));
    g_array_set_clear_func(g_array_set_size(outlooks, model->cubes->len), (GDestroyNotify)outlook_clear);
    for (guint i = 0; i < outlooks->len; i++)
        if (!outlook_read(reader.catalog, model, model->cubes->pdata[i], &g_array_index(outlooks, Outlook, i),
                          error))
            return false;
    for (size_t f = 0; f < G_N_ELEMENTS(families); f++) {
        metrics_describe(out, families[f].name, families[f].help);
        for (guint i = 0; i < outlooks->len; i++)
            write_of_cube(out, families[f].name, model->cubes->pdata[i],
                          families[f].value(&g_array_index(outlooks, Outlook, i)));
    }
    return true;
}

static bool write_replicas(GString *out, const Model *model, Gate *gate, GError **error)
{
    g_auto(Lease) reader = accounts_reader(gate_accounts(gate));
    json_auto_t *replicas = monitor_read_all(reader.catalog, model, error);
    replica_metrics_write(out, replicas);
    return replicas != NULL;
}

static bool may_read_metrics(const Model *model, const User *user)
{
    const char *role = model->server.metrics_role;
    return user_is_admin(user) || (role && g_strv_contains((const char **)user->roles, role));
}

Reply answer_metrics(const Visit *visit)
{
    if (!may_read_metrics(visit->model, visit->visitor->user))
        return reply_refusal(MHD_HTTP_FORBIDDEN, "your roles do not allow you to read the metrics",
                             "they are for administrators, and the role that `metrics_role` names");
    g_autoptr(GError) error = NULL;
    g_autoptr(MartView) view = engine_view(visit->engine, &error);
    if (!view)
        return reply_error(error);
    const Site *site = visit->site;
    g_autoptr(GError) fault = editions_fault(site->editions);
    g_autoptr(GString) out = g_string_new(NULL);
    metrics_write(site->metrics, out);
    write_queue(out, site->queue);
    write_memory(out);
    write_cubes(out, visit->model, view);
    if (!write_outlooks(out, visit->model, visit->gate, &error) ||
        !write_replicas(out, visit->model, visit->gate, &error))
        return reply_error(error);
    metrics_write_one(out, "model_broken", "1 while daybook.yaml is broken, and an older model serves.",
                      fault != NULL);
    metrics_write_one(out, "connections", "Open connections.", (double)connections_count(site->connections));
    if (site->front->tls)
        metrics_write_one(out, "certificate_expiry_seconds", "When the certificate in use expires.",
                          (double)tls_expiry(site->front->tls));
    return reply_text(MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", g_steal_pointer(&out));
}
