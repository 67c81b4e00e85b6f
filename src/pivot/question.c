#include "pivot/question.h"

#include "model/names.h"
#include "model/value_json.h"
#include "query/request_json.h"

#include <string.h>

void remarks_add(Remarks *remarks, Remarks more)
{
    remarks->is_detail |= more.is_detail;
    remarks->is_narrowed |= more.is_narrowed;
    remarks->is_coarse |= more.is_coarse;
    remarks->is_fresh |= more.is_fresh;
}

json_t *question_new(const Layout *layout)
{
    const json_t *request = layout->request;
    return json_pack("{sss[]s[]s{s[O*]}sO*sO*sO*}", "cube", layout->cube->name, "by", "measures", "where",
                     "all", request_get(request, "where"), "define", request_get(request, "define"), "store",
                     request_get(request, "store"), "skip", request_get(request, "skip"));
}

void question_by(json_t *question, const Field *field)
{
    json_array_append_new(json_object_get(question, "by"), json_string(field->name));
}

void question_by_first(json_t *question, const GPtrArray *fields, size_t depth)
{
    for (size_t level = 0; level < depth; level++)
        question_by(question, fields->pdata[level]);
}

void question_measure(json_t *question, const Measure *measure)
{
    json_array_append_new(json_object_get(question, "measures"), json_string(measure->name));
}

void question_units(json_t *question)
{
    json_object_set_new(question, "units", json_true());
}

bool layout_has_units(const Layout *layout)
{
    for (guint i = 0; i < layout->figures->len; i++)
        if (g_array_index(layout->figures, Figure, i).has_units)
            return true;
    return false;
}

void question_where(json_t *question, const Field *field, json_t *test)
{
    json_array_append_new(json_object_get(json_object_get(question, "where"), "all"),
                          json_pack("{so}", field->name, test));
}

void question_where_path(json_t *question, const GPtrArray *fields, const Value *path, size_t depth)
{
    for (size_t level = 0; level < depth; level++) {
        const Field *field = fields->pdata[level];
        question_where(question, field, value_to_json(field->type, &path[level]));
    }
}

/* A copy of a sound condition, without the tests that choose a query's dates. */
static json_t *without_dates(const Layout *layout, json_t *condition)
{
    json_t *copy = json_object();
    const char *name = NULL;
    json_t *test = NULL;
    json_object_foreach(condition, name, test)
    {
        const Field *field = name_find(layout->plan->query->scope->shown->fields, name);
        if (g_str_equal(name, "all")) {
            json_t *parts = json_array();
            for (size_t i = 0; i < json_array_size(test); i++)
                json_array_append_new(parts, without_dates(layout, json_array_get(test, i)));
            json_object_set_new(copy, name, parts);
        } else if (!field || !layout_is_date(layout, field)) {
            json_object_set(copy, name, test);
        }
    }
    return copy;
}

void question_on_dates(json_t *question, const Layout *layout, const GArray *dates)
{
    json_object_set_new(question, "where", without_dates(layout, json_object_get(question, "where")));
    question_where(question, layout->cube->fields->pdata[layout->cube->date->index], dates_to_json(dates));
    json_object_set_new(question, "dates", json_string("all"));
}

Result *inquiry_ask(Inquiry *inquiry, const json_t *question, GError **error)
{
    Result *result = engine_query(inquiry->engine, question, inquiry->asker, error);
    if (result)
        remarks_add(&inquiry->remarks,
                    (Remarks){result->is_detail, result->is_narrowed, result->is_coarse, !result->is_cached});
    return result;
}

Plan *inquiry_plan(const Inquiry *inquiry, const json_t *question, GError **error)
{
    return engine_plan(inquiry->engine, question, inquiry->asker, error);
}

enum {
    READS_LAST = 1,
    READS_ALL = 2,
    READS_BITS = 2,
};

uint64_t measure_reads(const Measure *measure)
{
    uint64_t reads = (measure_reads_last_date(measure) ? READS_LAST : 0) |
                     (measure_reads_all_dates(measure) ? READS_ALL : 0);
    return reads << (measure->at ? READS_BITS * (measure->at->index + 1) : 0);
}

bool reads_every_date(uint64_t reads)
{
    return reads & READS_ALL;
}

static void add_dates(GArray *dates, const DatesThen *read, uint64_t reads)
{
    if (reads & READS_LAST && read->has_last)
        g_array_append_val(dates, read->last);
    if (reads & READS_ALL)
        g_array_append_vals(dates, read->dates->data, read->dates->len);
}

GArray *query_row_dates(const Query *query, bool own_only)
{
    uint64_t reads = query->measures->len ? 0 : query->members == OVER_TIME_POOL ? READS_ALL : READS_LAST;
    for (guint i = 0; i < query->measures->len; i++)
        reads |= measure_reads(query->measures->pdata[i]);
    GArray *dates = g_array_new(FALSE, FALSE, sizeof(Date));
    const GArray *cells = ((const Grouping *)query->groupings->pdata[0])->cells;
    for (guint i = 0; i < cells->len; i++) {
        const DateCell *cell = &g_array_index(cells, DateCell, i);
        add_dates(dates, &(DatesThen){true, cell->last, cell->dates}, reads);
        for (guint other = 0; !own_only && cell->then && other < cell->then->len; other++)
            add_dates(dates, &g_array_index(cell->then, DatesThen, other), reads >> READS_BITS * (other + 1));
    }
    dates_sort_distinct(dates);
    return dates;
}

bool coverage_last_kept(const Coverage *coverage, const GArray *dates, Date *last)
{
    for (guint i = dates->len; i-- > 0;) {
        *last = g_array_index(dates, Date, i);
        if (!coverage_is_gone(coverage, *last))
            return true;
    }
    return false;
}
