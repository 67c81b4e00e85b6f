#include "cube/answer/answer.h"

#include "cube/join/rewrite.h"

static bool verify_texts(const Cube *cube, const Grouping *grouping, GError **error)
{
    for (guint i = 0; i < grouping->fields->len; i++) {
        const Field *field = grouping->fields->pdata[i];
        if (!dictionary_verify(cube->dictionaries[field->column->index], error))
            return false;
    }
    for (guint i = 0; i < grouping->order->len; i++) {
        const Field *field = g_array_index(grouping->order, OrderKey, i).field;
        if (field && !dictionary_verify(cube->dictionaries[field->column->index], error))
            return false;
    }
    return true;
}

/* A date without a segment would look like one without rows. */
static bool verify_dates(const Cube *cube, const GArray *dates, GError **error)
{
    for (guint i = 0; i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        if (!manifest_find(cube->manifest, date)) {
            error_set(error, DAYBOOK_ERROR_STALE, "cube %s is not built for %s", cube->model->name,
                      date_text(date).text);
            return error_hint(error, "run `daybook refresh`, or wait for the one that is running");
        }
    }
    return true;
}

static Result *answer(const Cube *cube, const Query *query, GError **error)
{
    if (!verify_texts(cube, query->groupings->pdata[0], error))
        return NULL;
    g_autoptr(Result) result = result_new(query);
    if (!(query->is_list ? answer_list : answer_pivot)(cube, query, result, error))
        return NULL;
    if (!query->skip_aggregates)
        result->scanned = 0;
    return g_steal_pointer(&result);
}

static Result *rewrite_and_answer(const Cube *cube, const Query *query, GError **error)
{
    if (!verify_dates(cube, query->dates, error))
        return NULL;
    g_autoptr(Rewrite) rewrite = rewrite_new(cube, query);
    if (!rewrite)
        return answer(cube, query, error);
    g_autoptr(Result) result = answer(rewrite_cube(rewrite), rewrite_query(rewrite), error);
    return result ? rewrite_result(rewrite, result, cube->budget) : NULL;
}

Result *cube_run(const Cube *cube, const Query *query, Budget *budget, GError **error)
{
    Cube own = *cube;
    own.budget = budget;
    g_autoptr(Result) result = rewrite_and_answer(&own, query, error);
    /* Loops break off without a word when the budget stops, so no answer may pass without this. */
    return result && budget_check(budget, error) ? g_steal_pointer(&result) : NULL;
}
