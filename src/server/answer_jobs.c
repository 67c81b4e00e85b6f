/* The routes that watch, start and cancel refreshes. */
#include "mart/job/beacon.h"
#include "schedule/outlook.h"
#include "server/account_routes.h"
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
                              json_pack("{sssoso}", "cube", cube->name, "next", describe_next(outlook.next),
                                        "last", describe_last(&outlook.last)));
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

static char **refresh_options(const char *from, const char *to, bool accept, GError **error)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    if (!add_date(options, "--from", from, error) || !add_date(options, "--to", to, error))
        return NULL;
    if (from && to && strcmp(from, to) > 0) {
        error_set(error, DAYBOOK_ERROR_USAGE, "\"from\" is after \"to\"");
        return NULL;
    }
    if (accept)
        g_strv_builder_add(options, "--accept");
    return g_strv_builder_end(options);
}

static Reply refuse_busy(const CubeModel *cube)
{
    g_autofree char *message = g_strdup_printf("a refresh of %s is running", cube->name);
    return reply_refusal(MHD_HTTP_CONFLICT, message, "wait for it to end, or cancel it");
}

Reply answer_start_job(const Visit *visit)
{
    const Model *model = visit->model;
    g_autoptr(GError) error = NULL;
    const char *name = NULL, *from = NULL, *to = NULL;
    int accept = false;
    json_auto_t *body = account_read_body(
        visit->request, "{\"cube\": TEXT, \"from\": DATE, \"to\": DATE, \"accept\": BOOLEAN}", &error,
        "{s?ss?ss?ss?b}", "cube", &name, "from", &from, "to", &to, "accept", &accept);
    const CubeModel *only = NULL;
    g_auto(GStrv) options =
        body && find_cube(model, name, &only, &error) ? refresh_options(from, to, accept, &error) : NULL;
    if (!options)
        return reply_error(error);

    json_auto_t *names = json_array();
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        if (only && cube != only)
            continue;
        if (lock_writer_is_held(model->home, cube->name))
            return refuse_busy(cube);
        json_array_append_new(names, json_string(cube->name));
    }
    if (!gate_record(visit->gate, visit->visitor, AUDIT_REFRESH_STARTED, name,
                     json_pack("{ss*ss*sb}", "from", from, "to", to, "accept", accept), &error))
        return reply_error(error);
    for (size_t i = 0; i < json_array_size(names); i++)
        scheduler_request_refresh(visit->site->scheduler, json_string_value(json_array_get(names, i)),
                                  (const char *const *)options);
    return reply_document(MHD_HTTP_ACCEPTED, json_pack("{sO}", "cubes", names));
}

Reply answer_cancel_job(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    const char *name = NULL;
    json_auto_t *body = account_read_body(visit->request, "{\"cube\": TEXT}", &error, "{s?s}", "cube", &name);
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
