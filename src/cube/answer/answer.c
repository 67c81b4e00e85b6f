#include "cube/answer/answer.h"

#include "cube/join/borrowers.h"
#include "cube/join/rewrite.h"
#include "model/per.h"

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

/* No scan reads the currency of a cube that has only one, but its text is still shown and compared. */
static bool verify_units(const Cube *cube, GError **error)
{
    g_autoptr(GPtrArray) pers = cube_model_pers(cube->model);
    for (guint i = 0; i < pers->len; i++)
        if (!dictionary_verify(cube->dictionaries[((const Field *)pers->pdata[i])->column->index], error))
            return false;
    return true;
}

static Result *answer(const Cube *cube, const Query *query, GError **error)
{
    if (!verify_texts(cube, query->groupings->pdata[0], error) || !verify_units(cube, error))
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
    g_autoptr(Borrowers) borrowers = query->deciders ? borrowers_new(cube, query->deciders) : NULL;
    if (borrowers)
        cube = borrowers_cube(borrowers);
    g_autoptr(Rewrite) rewrite = rewrite_new(cube, query);
    if (!rewrite)
        return answer(cube, query, error);
    g_autoptr(Result) result = answer(rewrite_cube(rewrite), rewrite_query(rewrite), error);
    return result ? rewrite_result(rewrite, result, cube->budget) : NULL;
}

Result *cube_run(const Cube *cube, const Query *query, Budget *budget, GError **error)
{
    Cube own = *cube, whole = *cube_whole(cube);
    own.budget = whole.budget = budget;
    own.gone = query->gone;
    if (own.whole)
        own.whole = &whole;
    g_autoptr(Result) result = rewrite_and_answer(&own, query, error);
    /* Loops break off without a word when the budget stops, so no answer may pass without this. */
    return result && budget_check(budget, error) ? g_steal_pointer(&result) : NULL;
}
