/* The routes that watch, start and cancel jobs. */
#include "mart/catalog_sql.h"
#include "mart/job/beacon.h"
#include "mart/lifecycle/lifecycle.h"
#include "mart/retry.h"
#include "schedule/outlook.h"
#include "server/site.h"

#include <string.h>

static json_t *describe_next(Turn next)
{
    return next.time == NEVER
               ? json_null()
               : json_pack("{ssss}", "time", instant_text(next.time).text, "kind", turn_name(next.kind));
}

static json_t *describe_last(const Run *run)
{
    return !run->number
               ? json_null()
               : json_pack("{sIssssssss}", "number", (json_int_t)run->number, "started",
                           instant_text(run->started).text, "finished", instant_text(run->finished).text,
                           "outcome", run_outcome_name(run->outcome), "detail", run->detail);
}

Reply answer_jobs(const Visit *visit)
{
    const Model *model = visit->model;
    g_autoptr(GError) error = NULL;
    g_auto(Lease) reader = accounts_reader(gate_accounts(visit->gate));
    json_auto_t *jobs = json_array();
    json_auto_t *cubes = json_array();
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        json_t *job = beacon_read(model->home, cube->name);
        if (job)
            json_array_append_new(jobs, job);
        g_auto(Outlook) outlook = {0};
        if (!outlook_read(reader.catalog, model, cube, &outlook, &error))
            return reply_error(error);
        json_array_append_new(cubes,
                              json_pack("{sssosososo}", "cube", cube->name, "next",
                                        describe_next(outlook.next), "last", describe_last(&outlook.last),
                                        "last_archive", describe_last(&outlook.last_archive), "last_restore",
                                        describe_last(&outlook.last_restore)));
    }
    return reply_document(MHD_HTTP_OK, json_pack("{sOsO}", "jobs", jobs, "cubes", cubes));
}

static bool find_cube(const Model *model, const char *name, const CubeModel **cube, GError **error)
{
    *cube = name ? model_cube(model, name, error) : NULL;
    return *cube || !name;
}

static bool add_date(GStrvBuilder *options, const char *option, const char *text, GError **error)
{
    if (!text)
        return true;
    g_strv_builder_add_many(options, option, text, NULL);
    if (date_parse(text, strlen(text), &(Date){0}))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "\"%s\" is not a date", option + strlen("--"));
    return error_hint(error, "write YYYY-MM-DD");
}

/* `last`, unless NULL, is one more option. */
static char **range_options(const char *from, const char *to, const char *last, GError **error)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    if (!add_date(options, "--from", from, error) || !add_date(options, "--to", to, error))
        return NULL;
    if (from && to && strcmp(from, to) > 0) {
        error_set(error, DAYBOOK_ERROR_USAGE, "\"from\" is after \"to\"");
        return NULL;
    }
    g_strv_builder_add_many(options, last, NULL);
    return g_strv_builder_end(options);
}

static Reply refuse_busy(const CubeModel *cube, const json_t *running)
{
    const char *job = json_string_value(json_object_get(running, "job"));
    g_autofree char *message =
        g_strdup_printf("%s %s of %s is running", g_str_equal(job, "archive") ? "an" : "a", job, cube->name);
    return reply_refusal(MHD_HTTP_CONFLICT, message, "wait for it to end, or cancel it");
}

/* Starts it for one cube, or with NULL for each. It takes over `detail`, which is audited. */
static Reply start_job(const Visit *visit, const CubeModel *only, JobKind job, char **options,
                       AuditAction action, json_t *detail)
{
    const Model *model = visit->model;
    json_auto_t *audited = detail;
    json_auto_t *names = json_array();
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        if (only && cube != only)
            continue;
        json_auto_t *running = beacon_read(model->home, cube->name);
        if (running)
            return refuse_busy(cube, running);
        json_array_append_new(names, json_string(cube->name));
    }
    g_autoptr(GError) error = NULL;
    if (!gate_record(visit->gate, visit->visitor, action, only ? only->name : NULL, json_incref(audited),
                     &error))
        return reply_error(error);
    for (size_t i = 0; i < json_array_size(names); i++)
        scheduler_request(visit->site->scheduler, json_string_value(json_array_get(names, i)), job,
                          (const char *const *)options);
    return reply_document(MHD_HTTP_ACCEPTED, json_pack("{sO}", "cubes", names));
}

Reply answer_start_job(const Visit *visit)
{
    const Model *model = visit->model;
    g_autoptr(GError) error = NULL;
    const char *name = NULL, *from = NULL, *to = NULL;
    int accept = false;
    json_auto_t *body = request_read_body(
        visit->request, "{\"cube\": TEXT, \"from\": DATE, \"to\": DATE, \"accept\": BOOLEAN}", &error,
        "{s?ss?ss?ss?b}", "cube", &name, "from", &from, "to", &to, "accept", &accept);
    const CubeModel *only = NULL;
    g_auto(GStrv) options = body && find_cube(model, name, &only, &error)
                                ? range_options(from, to, accept ? "--accept" : NULL, &error)
                                : NULL;
    return options ? start_job(visit, only, JOB_REFRESH, options, AUDIT_REFRESH_STARTED,
                               json_pack("{ss*ss*sb}", "from", from, "to", to, "accept", accept))
                   : reply_error(error);
}

static const CubeModel *find_kept_cube(const Model *model, const char *name, GError **error)
{
    if (!name) {
        error_set(error, DAYBOOK_ERROR_USAGE, "\"cube\" is missing");
        return NULL;
    }
    const CubeModel *cube = model_cube(model, name, error);
    return cube && lifecycle_check_kept(cube, error) ? cube : NULL;
}

Reply answer_archive(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    const char *name = NULL;
    json_auto_t *body = request_read_body(visit->request, "{\"cube\": TEXT}", &error, "{ss}", "cube", &name);
    const CubeModel *cube = body ? find_kept_cube(visit->model, name, &error) : NULL;
    return cube ? start_job(visit, cube, JOB_ARCHIVE, (char *[]){NULL}, AUDIT_ARCHIVE_STARTED, json_object())
                : reply_error(error);
}

/* The job would refuse it too, but only after the reply. */
static bool check_restore(const Visit *visit, const CubeModel *cube, const char *from, const char *to,
                          json_int_t days, GError **error)
{
    if (days < 0 || days > MOST_DAYS_HELD)
        return error_set(error, DAYBOOK_ERROR_USAGE, "\"days\" takes a number from 0 to %d", MOST_DAYS_HELD);
    g_auto(Lease) reader = accounts_reader(gate_accounts(visit->gate));
    int64_t has_dates;
    return catalog_integer(reader.catalog,
                           "SELECT EXISTS (SELECT 1 FROM parts WHERE cube = ? AND died IS NULL"
                           " AND date BETWEEN unixepoch(?) / 86400 AND unixepoch(?) / 86400)",
                           BIND(TEXT(cube->name), TEXT(from), TEXT(to)), &has_dates, error) &&
           (has_dates ||
            error_set(error, DAYBOOK_ERROR_USAGE, "%s has no date from %s to %s", cube->name, from, to));
}

Reply answer_restore(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    const char *name = NULL, *from = NULL, *to = NULL;
    json_int_t days = 0;
    json_auto_t *body =
        request_read_body(visit->request, "{\"cube\": TEXT, \"from\": DATE, \"to\": DATE, \"days\": NUMBER}",
                          &error, "{sssssss?I}", "cube", &name, "from", &from, "to", &to, "days", &days);
    const CubeModel *cube = body ? find_kept_cube(visit->model, name, &error) : NULL;
    if (!cube)
        return reply_error(error);
    days = json_object_get(body, "days") ? days : cube->keep->restore_days;
    g_autofree char *hold = g_strdup_printf("--days=%lld", days);
    g_auto(GStrv) options = range_options(from, to, hold, &error);
    return options && check_restore(visit, cube, from, to, days, &error)
               ? start_job(visit, cube, JOB_RESTORE, options, AUDIT_RESTORE_STARTED,
                           json_pack("{sssssI}", "from", from, "to", to, "days", days))
               : reply_error(error);
}

Reply answer_release(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    const char *from = request_parameter(visit->request, "from"),
               *to = request_parameter(visit->request, "to");
    const CubeModel *cube = find_kept_cube(visit->model, request_parameter(visit->request, "cube"), &error);
    g_auto(GStrv) options = cube ? range_options(from, to, "--release", &error) : NULL;
    return options ? start_job(visit, cube, JOB_RESTORE, options, AUDIT_RESTORE_RELEASED,
                               json_pack("{ss*ss*}", "from", from, "to", to))
                   : reply_error(error);
}

Reply answer_retry(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Catalog) catalog = catalog_open(visit->model->home, &error);
    g_auto(Retry) retry = {0};
    return catalog && retry_plan(catalog, visit->model, visit->argument, &retry, &error)
               ? start_job(visit, retry.cube, retry.job, retry.options, AUDIT_BATCH_RETRIED,
                           json_pack("{sIss}", "batch",
                                     (json_int_t)g_ascii_strtoll(visit->argument, NULL, 10), "job",
                                     job_kind_name(retry.job)))
               : reply_error(error);
}

Reply answer_cancel_job(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    const char *name = NULL;
    json_auto_t *body = request_read_body(visit->request, "{\"cube\": TEXT}", &error, "{s?s}", "cube", &name);
    const CubeModel *only;
    if (!body || !find_cube(visit->model, name, &only, &error) ||
        !gate_record(visit->gate, visit->visitor, AUDIT_REFRESH_CANCELLED, name, json_object(), &error))
        return reply_error(error);
    g_autoptr(GPtrArray) stopped = runs_cancel(visit->model, only, &error);
    if (!stopped)
        return reply_error(error);
    json_t *names = json_array();
    for (guint i = 0; i < stopped->len; i++)
        json_array_append_new(names, json_string(stopped->pdata[i]));
    return reply_document(MHD_HTTP_OK, json_pack("{so}", "cubes", names));
}
