/* POST /api/v1/query. */
#include "query/output.h"
#include "server/site.h"

/* Enough for most clicks' replies, so that the buffer seldom moves. */
#define USUAL_REPLY_BYTES 16384

static bool has_gone(void *connection)
{
    return client_has_gone(connection);
}

Budget *site_budget(const Site *site, const Model *model, struct MHD_Connection *connection)
{
    BudgetLimits limits = site->budget;
    if (model->server.query_seconds > 0)
        limits.seconds = model->server.query_seconds;
    if (model->server.query_megabytes > 0)
        limits.bytes = 1 + (size_t)(model->server.query_megabytes * (1 << 20));
    return budget_new(limits, has_gone, connection);
}

Reply answer_query(const Visit *visit)
{
    const Request *request = visit->request;
    Site *site = visit->site;
    g_autoptr(GError) error = NULL;
    g_autoptr(Budget) budget = site_budget(site, visit->model, request->connection);
    Asker asker = {.user = visit->visitor->user, .budget = budget, .queue = site->queue};
    json_auto_t *query = query_read_json(request->body->str, request->body->len, &error);
    g_autoptr(Result) result = query ? engine_query(visit->engine, query, &asker, &error) : NULL;
    if (!result || (result->is_detail && !drills_record(site->drills, visit, query, result, &error)))
        return reply_error(error);

    metrics_count_answer(site->metrics, result->is_cached);
    GString *json = g_string_sized_new(USUAL_REPLY_BYTES);
    output_result(json, result, OUTPUT_JSON);
    return reply_with_header(reply_compressible(request, "application/json", json), "Cache-Status",
                             result->is_cached ? "daybook; hit" : "daybook; fwd=miss");
}
