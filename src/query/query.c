#include "query/query.h"

#include "model/condition_parse.h"
#include "model/names.h"
#include "query/date_rules.h"
#include "query/query_order.h"
#include "query/query_rights.h"
#include "query/request_json.h"

static void date_cell_clear(DateCell *cell)
{
    g_array_unref(cell->dates);
    g_clear_pointer(&cell->then, g_array_unref);
}

static void grouping_free(Grouping *grouping)
{
    g_ptr_array_unref(grouping->fields);
    g_array_unref(grouping->order);
    g_array_unref(grouping->cells);
    g_free(grouping);
}

static Grouping *add_grouping(Query *query)
{
    Grouping *grouping = g_new(Grouping, 1);
    *grouping = (Grouping){g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(OrderKey)),
                           g_array_new(FALSE, FALSE, sizeof(DateCell))};
    g_array_set_clear_func(grouping->cells, (GDestroyNotify)date_cell_clear);
    g_ptr_array_add(query->groupings, grouping);
    return grouping;
}

static Query *query_new(const Rights *rights, const GArray *loaded)
{
    Query *query = g_new(Query, 1);
    *query = (Query){.cube = rights->cube,
                     .scope = scope_new(rights->cube, rights->shown, loaded),
                     .groupings = g_ptr_array_new_with_free_func((GDestroyNotify)grouping_free),
                     .measures = g_ptr_array_new(),
                     .limit = QUERY_NO_LIMIT,
                     .dates = g_array_new(FALSE, FALSE, sizeof(Date))};
    query->other_dates = query->scope->other_dates;
    return query;
}

void query_free(Query *query)
{
    if (!query)
        return;
    g_ptr_array_unref(query->groupings);
    g_ptr_array_unref(query->measures);
    condition_free(query->where);
    condition_free(query->having);
    condition_free(query->deciders);
    g_array_unref(query->dates);
    g_clear_pointer(&query->gone, g_array_unref);
    scope_free(query->scope);
    g_free(query);
}

static bool check_keys(const json_t *request, GError **error)
{
    static const char *const keys[] = {"cube",   "by",      "measures", "list",  "where", "having", "totals",
                                       "order",  "offset",  "limit",    "dates", "store", "skip",   "define",
                                       "detail", "version", "behind",   "units", NULL};
    if (!json_is_object(request)) {
        error_set(error, DAYBOOK_ERROR_QUERY, "a query must be a JSON object");
        return error_hint(error, "give it `cube`, and `by` and `measures`, or `list`");
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)request, key, value)
    {
        if (name_choose("query key", key, keys, error) < 0)
            return false;
    }
    return true;
}

const CubeModel *query_cube(const Model *model, const json_t *request, GError **error)
{
    if (!json_is_object(request) && !check_keys(request, error))
        return NULL;
    const json_t *name = request_get(request, "cube");
    if (model->cubes->len == 0) {
        error_set(error, DAYBOOK_ERROR_QUERY, "daybook.yaml has no cubes");
        return NULL;
    }
    const CubeModel *first = model->cubes->pdata[0];
    if (json_is_string(name))
        return model_cube(model, json_string_value(name), error);
    if (!name && model->cubes->len == 1)
        return first;
    error_set(error, DAYBOOK_ERROR_QUERY, "the query must name its cube");
    error_hint(error, "write it like \"cube\": \"%s\"", first->name);
    return NULL;
}

/* Checks for a list of texts, or NULL. */
static bool check_names(const json_t *list, const char *key, size_t most, GError **error)
{
    if (json_array_size(list) > most)
        return error_set(error, DAYBOOK_ERROR_LIMIT, "\"%s\" has more than %zu names", key, most);
    bool valid = !list || json_is_array(list);
    for (size_t i = 0; i < json_array_size(list); i++)
        valid &= json_is_string(json_array_get(list, i));
    if (valid)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes %s of names", key,
              g_str_equal(key, "totals") ? "a list of lists" : "a list");
    return error_hint(error, "put each name in quotes, and square brackets around even one");
}

static bool add_once(GPtrArray *items, const void *item, const char *key, const char *name, GError **error)
{
    if (g_ptr_array_find(items, item, NULL))
        return error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" names %s twice", key, quoted(name).text);
    g_ptr_array_add(items, (void *)item);
    return true;
}

static Grouping *read_grouping(Query *query, const json_t *names, const char *key, GError **error)
{
    if (!check_names(names, key, query->is_list ? QUERY_MAX_NAMES : QUERY_MAX_BY, error))
        return NULL;
    Grouping *grouping = add_grouping(query);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const Field *field = scope_field(query->scope, json_string_value(json_array_get(names, i)), error);
        if (!field || !add_once(grouping->fields, field, key, field->name, error))
            return NULL;
    }
    return grouping;
}

static bool read_measure_names(Query *query, const json_t *names, GError **error)
{
    if (!check_names(names, "measures", QUERY_MAX_NAMES, error))
        return false;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const Measure *measure =
            scope_measure(query->scope, json_string_value(json_array_get(names, i)), error);
        if (!measure || !add_once(query->measures, measure, "measures", measure->name, error))
            return false;
    }
    return true;
}

static bool read_totals(Query *query, const json_t *totals, const Grouping *rows, GError **error)
{
    if (totals && !json_is_array(totals))
        return check_names(totals, "totals", 0, error);
    if (json_array_size(totals) > QUERY_MAX_TOTALS)
        return error_set(error, DAYBOOK_ERROR_LIMIT, "\"totals\" has more than %d entries", QUERY_MAX_TOTALS);
    for (size_t i = 0; i < json_array_size(totals); i++) {
        const Grouping *total = read_grouping(query, json_array_get(totals, i), "totals", error);
        if (!total)
            return false;
        for (guint j = 0; j < total->fields->len; j++) {
            const Field *field = total->fields->pdata[j];
            if (g_ptr_array_find(rows->fields, field, NULL))
                continue;
            error_set(error, DAYBOOK_ERROR_QUERY, "\"totals\" names %s, which is not in \"by\"",
                      quoted(field->name).text);
            return error_hint(error, "a total keeps some of the fields of `by`; [] is the grand total");
        }
    }
    return true;
}

static bool read_pivot(Query *query, const json_t *request, GError **error)
{
    const Grouping *rows = read_grouping(query, request_get(request, "by"), "by", error);
    if (!rows || !read_measure_names(query, request_get(request, "measures"), error))
        return false;
    if (!rows->fields->len && !query->measures->len) {
        error_set(error, DAYBOOK_ERROR_QUERY, "the query asks for nothing");
        return error_hint(error, "give it `measures`, `by` or `list`");
    }
    ConditionParser parser = {.cube = query->cube, .scope = query->scope, .use = CONDITION_FOR_HAVING};
    const json_t *having = request_get(request, "having");
    query->having = having ? condition_parse(&parser, having, error) : NULL;
    return (!having || query->having) && read_totals(query, request_get(request, "totals"), rows, error);
}

static bool read_list(Query *query, const json_t *request, GError **error)
{
    static const char *const pivot_keys[] = {"by", "measures", "having", "totals"};
    for (size_t i = 0; i < G_N_ELEMENTS(pivot_keys); i++) {
        const json_t *value = request_get(request, pivot_keys[i]);
        if (!value || (json_is_array(value) && !json_array_size(value)))
            continue;
        error_set(error, DAYBOOK_ERROR_QUERY, "a query with \"list\" cannot have \"%s\"", pivot_keys[i]);
        return error_hint(error, "`list` gives single rows; to open a cell, put its members in `where`");
    }
    query->is_list = true;
    const Grouping *rows = read_grouping(query, request_get(request, "list"), "list", error);
    return rows && (rows->fields->len || error_set(error, DAYBOOK_ERROR_QUERY, "\"list\" names no field"));
}

static bool read_where(Query *query, const json_t *where, Condition *date_tests, GError **error)
{
    ConditionParser parser = {
        .cube = query->cube, .scope = query->scope, .use = CONDITION_FOR_WHERE, .date_tests = date_tests};
    query->where = where ? condition_parse(&parser, where, error) : condition_new_group(CONDITION_ALL);
    return query->where != NULL;
}

static bool read_count(const json_t *request, const char *key, int64_t *count, GError **error)
{
    const json_t *value = request_get(request, key);
    if (!value)
        return true;
    *count = json_integer_value(value);
    return (json_is_integer(value) && *count >= 0 && *count < power_of_ten(DECIMAL_DIGITS)) ||
           error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes a whole number from 0, of at most %d digits",
                     key, DECIMAL_DIGITS);
}

static int read_choice(const json_t *value, const char *what, const char *const *choices, GError **error)
{
    if (json_is_string(value))
        return name_choose(what, json_string_value(value), choices, error);
    error_set(error, DAYBOOK_ERROR_QUERY, "a %s is a text, such as \"%s\"", what, choices[0]);
    return -1;
}

static bool read_skip(Query *query, const json_t *skip, GError **error)
{
    static const char *const choices[] = {"cache", "aggregates", NULL};
    if (!check_names(skip, "skip", QUERY_MAX_NAMES, error))
        return false;
    for (size_t i = 0; i < json_array_size(skip); i++) {
        int chosen = read_choice(json_array_get(skip, i), "value of \"skip\"", choices, error);
        if (chosen < 0)
            return false;
        *(chosen ? &query->skip_aggregates : &query->skip_cache) = true;
    }
    return true;
}

static bool check_dates(const Query *query, const json_t *dates, GError **error)
{
    static const char *const choices[] = {"all", NULL};
    if (!dates)
        return true;
    if (read_choice(dates, "value of \"dates\"", choices, error) < 0)
        return error_hint(error, "`dates` only takes \"all\"; choose dates with %s in `where`",
                          quoted(query->cube->date->name).text);
    if (!query->measures->len || query->cube->kind == CUBE_EVENTS)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "\"dates\": \"all\" cannot go with measures");
    return error_hint(error, "put %s in `by`, or use a measure with `over_time`",
                      quoted(query->cube->date->name).text);
}

static bool read_units(Query *query, const json_t *request, GError **error)
{
    bool is_wanted = false;
    if (!request_flag(request, "units", &is_wanted, error))
        return false;
    for (guint i = 0, n = query->measures->len; is_wanted && i < n; i++)
        g_ptr_array_add(query->measures, (void *)scope_unit(query->scope, query->measures->pdata[i]));
    return true;
}

Query *query_parse(const Rights *rights, const json_t *request, const GArray *loaded, GError **error)
{
    Coverage whole = coverage_of_dates(loaded);
    return query_parse_within(rights, request, &whole, error);
}

static GArray *gone_among(const GArray *dates, const Coverage *coverage)
{
    GArray *gone = g_array_new(FALSE, FALSE, sizeof(Date));
    for (guint i = 0; i < dates->len; i++)
        if (coverage_is_gone(coverage, g_array_index(dates, Date, i)))
            g_array_append_val(gone, g_array_index(dates, Date, i));
    return gone;
}

Query *query_parse_within(const Rights *rights, const json_t *request, const Coverage *coverage,
                          GError **error)
{
    /* Another date that has expired is refused as archived, where one that was never loaded would read as
     * such. */
    g_autoptr(GArray) loaded = coverage_all_dates(coverage);
    g_autoptr(Query) query = query_new(rights, loaded);
    g_autoptr(Condition) date_tests = condition_new_group(CONDITION_ALL);
    const json_t *order = request_get(request, "order"), *dates = request_get(request, "dates");

    bool valid =
        rights_check_grant(rights, error) && check_keys(request, error) &&
        store_of_request(request, &(StoreKind){0}, error) &&
        (!request_get(request, "define") ||
         scope_define(query->scope, request_get(request, "define"), error)) &&
        (request_get(request, "list") ? read_list(query, request, error)
                                      : read_pivot(query, request, error)) &&
        read_where(query, request_get(request, "where"), date_tests, error) &&
        check_names(order, "order", QUERY_MAX_NAMES, error) && query_order_apply(query, order, error) &&
        read_units(query, request, error) && request_flag(request, "detail", &query->is_detail, error) &&
        request_flag(request, "version", &query->wants_version, error) &&
        query_rights_apply(query, rights, error) && read_count(request, "offset", &query->offset, error) &&
        read_count(request, "limit", &query->limit, error) &&
        read_skip(query, request_get(request, "skip"), error) && check_dates(query, dates, error) &&
        date_rules_apply(query, date_tests, dates != NULL, coverage, error);
    if (!valid)
        return NULL;
    query_order_break_ties(query);
    if (query->is_coarse)
        query->gone = gone_among(query->dates, coverage);
    return g_steal_pointer(&query);
}
