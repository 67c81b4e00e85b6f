#include "loans/drill.h"

#include "model/condition_parse.h"
#include "model/names.h"
#include "query/request_json.h"

Drill *drill_read(const Book *book, const char *const *keys, GError **error)
{
    const json_t *json = request_get(book->survey->request, "figure");
    if (json && !request_check_keys(json, "\"figure\"", keys, error))
        return NULL;
    Drill *drill = g_new(Drill, 1);
    *drill = (Drill){book, json, condition_new_group(CONDITION_ALL), NULL, NULL};
    return drill;
}

void drill_free(Drill *drill)
{
    condition_free(drill->narrow);
    g_free(drill->marks);
    g_free(drill);
}

bool drill_choice(const Drill *drill, const char *key, const char *const *choices, bool is_needed,
                  int *chosen, GError **error)
{
    const char *name = NULL;
    *chosen = -1;
    if (!request_text(drill->json, key, &name, error))
        return false;
    if (name)
        return (*chosen = name_choose(key, name, choices, error)) >= 0;
    return !is_needed ||
           error_set(error, DAYBOOK_ERROR_QUERY, "\"figure\" needs \"%s\", such as \"%s\"", key, choices[0]);
}

Condition *drill_test(const Drill *drill, const char *key, const Field *field, GError **error)
{
    json_t *value = json_object_get(drill->json, key);
    if (!value || !field)
        return condition_new_group(!value || json_is_null(value) ? CONDITION_ALL : CONDITION_ANY);
    json_auto_t *test = g_str_equal(key, "except") ? json_pack("{s{sO}}", field->name, "not", value)
                                                   : json_pack("{s[O]}", field->name, value);
    const Query *query = drill->book->query;
    ConditionParser parser = {query->cube, CONDITION_FOR_WHERE, query->scope, .date_tests = NULL};
    Condition *condition = condition_parse(&parser, test, error);
    if (!condition)
        g_prefix_error(error, "in the figure's \"%s\": ", key);
    return condition;
}

static Value give_value(G_GNUC_UNUSED const Condition *leaf, void *value)
{
    return *(const Value *)value;
}

bool drill_test_holds(const Condition *test, Value value)
{
    return condition_holds(test, give_value, &value);
}

bool drill_narrow(Drill *drill, const char *key, const Field *field, GError **error)
{
    Condition *test = drill_test(drill, key, field, error);
    if (test)
        g_ptr_array_add(drill->narrow->children, test);
    return test != NULL;
}

bool drill_check_first_rows(const Drill *drill, GError **error)
{
    const Rights *rights = drill->book->survey->rights;
    const Field *worst = cube_model_worst(rights->cube);
    if (!worst || !g_ptr_array_find((GPtrArray *)rights->also_shown, worst, NULL))
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "this figure's rows are first rows, which have no %s",
              quoted(worst->name).text);
    return error_hint(error, "use the contract's own fields");
}

void drill_start(Drill *drill, const Roster *roster)
{
    drill->roster = roster;
    drill->marks = g_new0(Mask, roster_blocks(roster) + 1);
}

typedef struct {
    Mask *marks;
    const Filter *filter;
} Sifting;

static void sift(void *data, const Tile *tile)
{
    const Sifting *sifting = data;
    tile_filter(tile, &sifting->marks[tile->number], sifting->filter, &sifting->marks[tile->number]);
}

bool drill_finish(Drill *drill, Date date, GError **error)
{
    g_autoptr(Filter) filter = filter_new(drill->book->cube, drill->narrow, error);
    if (!filter)
        return false;
    roster_walk(drill->roster, sift, &(Sifting){drill->marks, filter});
    if (!budget_check(drill->book->cube->budget, error))
        return false;
    const Survey *survey = drill->book->survey;
    Narrowed *rows = *survey->behind = narrowed_new(survey->cube, date);
    for (guint i = 0; i < drill->roster->parts->len; i++)
        narrowed_add(rows, drill->roster->parts->pdata[i], drill->marks + roster_start(drill->roster, i));
    narrowed_cube(rows);
    return true;
}
