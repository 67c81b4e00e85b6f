#include "loans/reports.h"

#include "loans/kinds.h"
#include "model/names.h"
#include "model/reach.h"
#include "query/query_rights.h"
#include "query/request_json.h"

#define KEYS(...) ((const char *const[]){"report", "cube", "to", __VA_ARGS__, NULL})

#define BOOK_KEYS(...) KEYS("from", "where", "define", "figure", __VA_ARGS__)

typedef struct {
    const char *name;
    bool (*answer)(const Survey *survey, LoanReport *report, GError **error);
    const char *const *keys;
} Kind;

static const Kind kinds[] = {
    {"roll", report_roll, BOOK_KEYS("months")},
    {"bridge", report_bridge, BOOK_KEYS("by", "explain", "par", "limit")},
    {"vintage", report_vintage, BOOK_KEYS("by", "late", "period", "limit")},
    {"managers", report_managers, BOOK_KEYS("by", "late", "par")},
    {"worklist", report_worklist, BOOK_KEYS("change", "offset", "limit")},
    {"find", report_find, KEYS("text", "limit", "where", "define", "store")},
    {"contract", report_contract, KEYS("key", "from", "where", "define", "store")},
    {"borrower", report_borrower, KEYS("key", "from", "where", "define", "store")},
};

bool reports_refuse_key(const char *name, const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i].name, name))
            return !g_strv_contains(kinds[i].keys, key);
    return false;
}

static const Kind *kind_of(const json_t *request, GError **error)
{
    const char *name = "", *names[G_N_ELEMENTS(kinds) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        names[i] = kinds[i].name;
    int chosen =
        request_text(request, "report", &name, error) ? name_choose("report", name, names, error) : -1;
    if (chosen < 0)
        return NULL;
    g_autofree char *what = g_strdup_printf("the report %s", name);
    return request_check_keys(request, what, kinds[chosen].keys, error) ? &kinds[chosen] : NULL;
}

static bool check_figure(const Survey *survey, const Kind *kind, GError **error)
{
    if (survey->behind && !g_strv_contains(kind->keys, "figure"))
        return error_set(error, DAYBOOK_ERROR_QUERY, "\"behind\" cannot take the report %s", kind->name);
    if (survey->behind || !request_get(survey->request, "figure"))
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "a report takes no \"figure\"");
    return error_hint(error, "put this request under a query's `behind`, to list the figure's contracts");
}

static bool check_size(const LoanReport *report, Budget *budget, GError **error)
{
    size_t cells = 0;
    for (guint i = 0; i < report->tables->len; i++)
        cells += g_array_index(report->tables, ReportTable, i).table->cells->len;
    return budget_check(budget, error) && budget_check_cells(budget, cells, error);
}

LoanReport *reports_answer(const Survey *survey, GError **error)
{
    const Kind *kind = kind_of(survey->request, error);
    if (!kind || !check_figure(survey, kind, error))
        return NULL;
    g_autoptr(LoanReport) report = loan_report_new(kind->name, survey->rights->cube);
    bool is_answered = kind->answer(survey, report, error) && check_size(report, survey->budget, error);
    return is_answered ? g_steal_pointer(&report) : NULL;
}

/* Parses the query for the one date that has the figure's rows. */
static Query *parse_on(const Survey *survey, Date date, GError **error)
{
    json_auto_t *request = json_copy((json_t *)survey->request);
    const json_t *where = request_get(request, "where");
    json_object_set_new(
        request, "where",
        json_pack("{ss s[O*]}", survey->rights->cube->date->name, date_text(date).text, "all", where));
    Query *query = query_parse_within(survey->rights, request, survey->coverage, error);
    if (!query)
        survey_hint_restore(error);
    return query;
}

/* The fields that the query itself names. Its rights may test others, hidden ones too. */
static GPtrArray *fields_asked(const Survey *survey, GError **error)
{
    g_autoptr(GArray) dates = coverage_all_dates(survey->coverage);
    g_autoptr(Query) query = query_parse(survey->rights, survey->request, dates, error);
    if (!query)
        return NULL;
    const GArray *cells = ((const Grouping *)query->groupings->pdata[0])->cells;
    if (cells->len && g_array_index(cells, DateCell, 0).then) {
        error_set(error, DAYBOOK_ERROR_QUERY,
                  "a query with \"behind\" cannot read a measure at another date");
        error_hint(error, "list a field at that date instead");
        return NULL;
    }
    g_ptr_array_remove(query->where->children, (void *)g_steal_pointer(&query->visible));
    g_autoptr(GHashTable) touched = query_touched(query);
    return reach_listed(touched);
}

/* The report runs with the rights of a query that touches both its fields and the list's, so the rows tell
 * nothing that one role does not show whole. */
Query *reports_query_behind(const Survey *survey, LoanReport **source, GError **error)
{
    g_autoptr(GPtrArray) fields = fields_asked(survey, error);
    if (!fields)
        return NULL;
    Rights rights = *survey->rights;
    rights.also_shown = fields;
    rights.is_detail = true;
    Survey inner = *survey;
    inner.request = request_get(survey->request, "behind");
    inner.rights = &rights;
    const LoanReport *report = *source = reports_answer(&inner, error);
    if (!report) {
        g_prefix_error(error, "in \"behind\": ");
        return NULL;
    }
    Query *query = parse_on(survey, narrowed_date(*survey->behind), error);
    if (query) {
        query->is_detail = query->skip_cache = true;
        query->is_narrowed |= report->is_narrowed;
    }
    return query;
}
