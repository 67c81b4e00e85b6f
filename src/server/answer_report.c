/* POST /api/v1/report. */
#include "loans/report_output.h"
#include "server/site.h"

Reply answer_report(const Visit *visit)
{
    const Request *request = visit->request;
    g_autoptr(GError) error = NULL;
    g_autoptr(Budget) budget = site_budget(visit->site, visit->model, request->connection);
    Asker asker = {.user = visit->visitor->user, .budget = budget, .queue = visit->site->queue};
    json_auto_t *asked = query_read_json(request->body->str, request->body->len, &error);
    g_autoptr(LoanReport) report = asked ? engine_report(visit->engine, asked, &asker, &error) : NULL;
    if (!report || !record_report(visit, asked, report, &error))
        return reply_error(error);
    GString *json = g_string_new(NULL);
    report_append_json(json, report);
    return reply_compressible(request, "application/json", json);
}
