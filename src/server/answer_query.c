/* POST /api/v1/query and /api/v1/pivot. */
#include "query/output.h"
#include "server/site.h"

/* Enough for most clicks' replies, so that the buffer seldom moves. */
#define USUAL_REPLY_BYTES 16384

static bool has_gone(void *connection)
{
    return client_has_gone(connection);
}

static Budget *budget_within(BudgetLimits limits, const Model *model, struct MHD_Connection *connection)
{
    if (model->server.query_seconds > 0)
        limits.seconds = model->server.query_seconds;
    if (model->server.query_megabytes > 0)
        limits.bytes = 1 + (size_t)(model->server.query_megabytes * (1 << 20));
    return budget_new(limits, has_gone, connection);
}

Budget *site_budget(const Site *site, const Model *model, struct MHD_Connection *connection)
{
    return budget_within(site->budget, model, connection);
}

Budget *site_pivot_budget(const Site *site, const Model *model, struct MHD_Connection *connection)
{
    return budget_within((BudgetLimits){site->budget.seconds, site->budget.bytes, 0}, model, connection);
}

static Reply reply_answer(const Visit *visit, GString *json, bool is_cached)
{
    metrics_count_answer(visit->site->metrics, is_cached);
    return reply_with_header(reply_compressible(visit->request, "application/json", json), "Cache-Status",
                             is_cached ? "daybook; hit" : "daybook; fwd=miss");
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
    if (!result || (result->is_detail && !record_drill(visit, query, result->dates, result->count, &error)))
        return reply_error(error);

    GString *json = g_string_sized_new(USUAL_REPLY_BYTES);
    output_result(json, result, OUTPUT_JSON);
    return reply_answer(visit, json, result->is_cached);
}

Reply answer_pivot_page(const Visit *visit)
{
    int64_t start = g_get_monotonic_time();
    const Request *request = visit->request;
    Site *site = visit->site;
    g_autoptr(GError) error = NULL;
    g_autoptr(Budget) budget = site_pivot_budget(site, visit->model, request->connection);
    Asker asker = {.user = visit->visitor->user, .budget = budget, .queue = site->queue};
    json_auto_t *asked = query_read_json(request->body->str, request->body->len, &error);
    Span window[N_SIDES];
    g_autoptr(Pivot) pivot =
        asked ? pivot_open_window(visit->engine, visit->edition->outlines, asked, &asker, window, &error)
              : NULL;

    g_autoptr(Page) page = pivot ? pivot_page(pivot, window, &asker, &error) : NULL;
    if (!page || (page->remarks.is_detail &&
                  !record_drill(visit, asked, page->dates, (int64_t)page->counts[SIDE_ROWS], &error)))
        return reply_error(error);

    GString *json = g_string_sized_new(USUAL_REPLY_BYTES);
    page_append_json(json, page, mart_view_version(pivot->pin.view),
                     (double)(g_get_monotonic_time() - start) / 1000);
    return reply_answer(visit, json, !page->remarks.is_fresh);
}
