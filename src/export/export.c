#include "export/export.h"

#include "loans/report_output.h"
#include "query/request_json.h"

/* Cells in a chunk. Each chunk of a query with `by` groups and sorts all rows again, so it is asked for in
 * one piece if that fits in its budget. */
enum {
    LIST_CELLS = 500000,
    GROUPED_CELLS = 16000000,
    FEWER_GROUPED_CELLS = 2000000,
};

/* How often a later chunk that the queue refuses is asked for, a second apart. */
#define MOST_TRIES 30

static void free_rows(Export *export)
{
    g_clear_pointer(&export->page, page_free);
    if (export->chunk != export->first)
        result_free(export->chunk);
    export->chunk = NULL;
    g_clear_pointer(&export->first, result_free);
    g_clear_pointer(&export->report, loan_report_free);
    export->table = NULL;
}

void export_drop_rows(Export *export)
{
    if (export_is_at_end(export))
        free_rows(export);
}

void export_close(Export *export)
{
    free_rows(export);
    g_clear_pointer(&export->pivot, pivot_close);
    g_clear_pointer(&export->query_plan, plan_free);
    g_clear_pointer(&export->dates, g_array_unref);
    g_clear_pointer(&export->marks, g_array_unref);
    g_clear_pointer(&export->scope, scope_free);
    g_clear_pointer(&export->rights, rights_free);
    pin_clear(&export->pin);
    json_decref(export->request);
    g_free(export);
}

bool export_check_columns(size_t count, GError **error)
{
    if (count <= EXPORT_MAX_COLUMNS)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT, "the export would have %zu columns, and a spreadsheet holds %d",
              count, EXPORT_MAX_COLUMNS);
    return error_hint(error, "move a field from the columns to the rows, or filter it");
}

static bool fetch_page(Export *export, const Asker *asker, GError **error)
{
    const Pivot *pivot = export->pivot;
    size_t columns = pivot->outlines[SIDE_COLUMNS]->lines->len;
    size_t width = columns * MAX(pivot->layout->figures->len, 1);
    if (!export_check_columns(width + MAX(pivot->layout->sides[SIDE_ROWS].deepest, 1), error))
        return false;
    size_t rows = MIN(PAGE_MAX_LINES, PAGE_MAX_FIGURES / MAX(width, 1));
    Page *page =
        pivot_page(export->pivot, (Span[]){{(size_t) export->given, rows}, {0, columns}}, asker, error);
    if (!page)
        return false;
    g_clear_pointer(&export->page, page_free);
    export->page = page;
    export->count = (int64_t)page->counts[SIDE_ROWS];
    export->given += (int64_t)page->spans[SIDE_ROWS].count;
    export->is_narrowed |= page->remarks.is_narrowed;
    export->is_coarse |= page->remarks.is_coarse;
    return true;
}

static int64_t stated(const Export *export, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(export->request, key);
    return json_is_integer(value) ? json_integer_value(value) : otherwise;
}

static json_t *next_query(const Export *export)
{
    const Query *whole = export->plan->query;
    const Grouping *rows = whole->groupings->pdata[0];
    int64_t most = MAX(1, export->chunk_cells / MAX(rows->fields->len + whole->measures->len, 1));
    json_t *query = json_copy(export->request);
    json_object_set_new(query, "limit",
                        json_integer(MIN(most, stated(export, "limit", QUERY_NO_LIMIT) - export->given)));
    if (export->first) {
        json_object_set_new(query, "offset", json_integer(stated(export, "offset", 0) + export->given));
        json_object_del(query, "totals");
    }
    return query;
}

static bool fetch_rows(Export *export, const Asker *asker, GError **error)
{
    json_auto_t *query = next_query(export);
    Result *chunk = engine_query(export->engine, query, asker, error);
    if (!chunk)
        return false;
    if (export->chunk != export->first)
        result_free(export->chunk);
    export->chunk = chunk;
    if (!export->first)
        export->first = chunk;
    export->count =
        CLAMP(chunk->count - stated(export, "offset", 0), 0, stated(export, "limit", QUERY_NO_LIMIT));
    export->given += (int64_t)((const Table *)chunk->tables->pdata[0])->n_rows;
    export->is_narrowed |= chunk->is_narrowed;
    export->is_coarse |= chunk->is_coarse;
    return true;
}

static Budget *new_budget(const Export *export)
{
    return export->recipient.new_budget ? export->recipient.new_budget(export->recipient.data) : NULL;
}

static Asker asker_of(Export *export, Budget *budget)
{
    Asker asker = export->recipient.asker;
    asker.budget = budget;
    asker.pin = &export->pin;
    return asker;
}

static bool fetch_chunk(Export *export, GError **error)
{
    g_autoptr(Budget) budget = new_budget(export);
    Asker asker = asker_of(export, budget);
    if (export->pivot ? fetch_page(export, &asker, error) : fetch_rows(export, &asker, error))
        return true;
    BudgetState state = budget ? budget_state(budget) : BUDGET_GOING;
    if (export->chunk_cells != GROUPED_CELLS || (state != BUDGET_TOO_LARGE && state != BUDGET_CROWDED))
        return false;
    g_clear_pointer(&budget, budget_free);
    g_clear_error(error);
    export->chunk_cells = FEWER_GROUPED_CELLS;
    return fetch_chunk(export, error);
}

static bool plan_request(Export *export, GError **error)
{
    g_autoptr(Budget) budget = new_budget(export);
    Asker asker = asker_of(export, budget);
    if (pivot_is_request(export->request)) {
        export->pivot = pivot_open(export->engine, NULL, export->request, &asker, error);
        export->plan = export->pivot ? export->pivot->layout->plan : NULL;
        return export->plan != NULL;
    }
    export->plan = export->query_plan = engine_plan(export->engine, export->request, &asker, error);
    if (!export->plan)
        return false;
    export->chunk_cells = export->plan->query->is_list ? LIST_CELLS : GROUPED_CELLS;
    return true;
}

static bool take_cube(Export *export, const CubeModel *cube, const MartView *view, GError **error)
{
    StoreKind store;
    if (!store_of_request(export->request, &store, error))
        return false;
    export->cube = cube;
    export->coverage = mart_view_coverage(view, cube, store);
    return true;
}

static bool name_report(Export *export, const json_t *request, GError **error)
{
    const CubeModel *cube = export->cube;
    const json_t *define = request_get(request, "define");
    export->rights = rights_new(engine_model(export->engine), cube, export->recipient.asker.user);
    export->scope = scope_new(cube, export->rights->shown, export->coverage->known);
    return !define || scope_define(export->scope, define, error);
}

static GArray *dates_of_report(const LoanReport *report)
{
    GArray *dates = g_array_new(FALSE, FALSE, sizeof(Date));
    if (report->has_from)
        g_array_append_vals(dates, &report->from, 1);
    return g_array_append_vals(dates, &report->to, 1);
}

bool export_choose_table(Export *export, const char *name, GError **error)
{
    if (!export->report)
        return error_set(error, DAYBOOK_ERROR_QUERY, "only a report has tables to choose from");
    const ReportTable *chosen = report_table_named(export->report, name, error);
    if (chosen) {
        export->table = chosen->table;
        export->count = export->given = (int64_t)chosen->table->n_rows;
    }
    return chosen != NULL;
}

static bool open_report(Export *export, GError **error)
{
    if (g_strcmp0(json_string_value(request_get(export->request, "report")), "worklist") == 0) {
        json_object_del(export->request, "offset");
        json_object_del(export->request, "limit");
    }
    g_autoptr(Budget) budget = new_budget(export);
    Asker asker = asker_of(export, budget);
    export->report = engine_report(export->engine, export->request, &asker, error);
    if (!export->report || !take_cube(export, export->report->cube, export->pin.view, error))
        return false;
    export->dates = dates_of_report(export->report);
    export->marks = g_array_ref(export->report->marks);
    export->is_narrowed = export->report->is_narrowed;
    return export_choose_table(export, NULL, error) && name_report(export, export->request, error);
}

static bool open_rows(Export *export, GError **error)
{
    /* Its chunks would only push out answers that others may ask for again. */
    if (!request_get(export->request, "skip"))
        json_object_set_new(export->request, "skip", json_pack("[s]", "cache"));
    if (!plan_request(export, error) || !fetch_chunk(export, error) ||
        !take_cube(export, export->plan->query->cube, export->plan->view, error))
        return false;
    export->dates =
        export->page ? g_array_ref(export->page->dates) : query_row_dates(export->plan->query, true);
    export->marks = g_array_ref(export->page ? export->page->marks : export->first->marks);
    return !export->plan->source || name_report(export, request_get(export->request, "behind"), error);
}

Export *export_open(Engine *engine, const json_t *request, const Recipient *recipient, GError **error)
{
    g_autoptr(Export) export = g_new(Export, 1);
    *export = (Export){.engine = engine, .request = json_deep_copy(request), .recipient = *recipient};
    bool is_open = request_get(request, "report") ? open_report(export, error) : open_rows(export, error);
    return is_open ? g_steal_pointer(&export) : NULL;
}

bool export_may_go_on(const Export *export, GError **error)
{
    return !export->recipient.may_go_on || export->recipient.may_go_on(export->recipient.data, error);
}

bool export_advance(Export *export, GError **error)
{
    for (int tries = 1; export_may_go_on(export, error); tries++) {
        if (fetch_chunk(export, error))
            return true;
        if (tries == MOST_TRIES || !g_error_matches(*error, DAYBOOK_ERROR, DAYBOOK_ERROR_BUSY))
            return false;
        g_clear_error(error);
        g_usleep(G_USEC_PER_SEC);
    }
    return false;
}

json_t *dates_span_to_json(const GArray *dates)
{
    json_t *span = json_array();
    for (guint i = 0; i < dates->len; i += MAX(dates->len - 1, 1))
        json_array_append_new(span, json_string(date_text(g_array_index(dates, Date, i)).text));
    return span;
}

json_t *request_audit_detail(const json_t *request, const GArray *dates, int64_t rows)
{
    return json_pack("{sOsosI}", "query", request, "dates", dates_span_to_json(dates), "rows",
                     (json_int_t)rows);
}

json_t *report_audit_detail(const json_t *request, const LoanReport *report)
{
    g_autoptr(GArray) dates = dates_of_report(report);
    return request_audit_detail(request, dates,
                                (int64_t)report_table_count(&g_array_index(report->tables, ReportTable, 0)));
}
