#include "property/world.h"

#include <string.h>

static bool formula_is_stable(const Formula *formula);

/* Whether both engines must reach the same bits, as sorting and `having` need. A sum of rounded daily figures
 * depends on the order in which they are added. */
static bool is_stable(const Measure *measure)
{
    bool adds_days = measure->over_time == OVER_TIME_SUM || measure->over_time == OVER_TIME_AVERAGE;
    bool is_rounded = measure->kind == MEASURE_AVERAGE || measure->kind == MEASURE_FORMULA;
    if (adds_days && is_rounded && measure->date_type.kind == TYPE_FLOAT)
        return false;
    return !measure->formula || formula_is_stable(measure->formula);
}

static bool formula_is_stable(const Formula *formula)
{
    if (formula->kind == FORMULA_MEASURE)
        return is_stable(formula->measure);
    return formula->kind == FORMULA_NUMBER ||
           (formula_is_stable(formula->left) && formula_is_stable(formula->right));
}

static bool add_once(json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (strcmp(json_string_value(json_array_get(names, i)), name) == 0)
            return false;
    json_array_append_new(names, json_string(name));
    return true;
}

/* Columns and the cube's date are far more common in use than among the fields. */
static const Field *random_field(World *world)
{
    const CubeModel *cube = world->cube;
    if (chance(world->dice, 15))
        return cube->fields->pdata[cube->date->index];
    if (cube_model_worst(cube) && chance(world->dice, 30))
        return cube_model_worst(cube);
    if (chance(world->dice, 45))
        return cube->fields->pdata[below(world->dice, cube->columns->len)];
    return pick_from(world->dice, cube->fields);
}

static json_t *random_fields(World *world, int count, GPtrArray *sortable)
{
    json_t *names = json_array();
    while (count--) {
        const char *name = random_field_name(world, random_field(world));
        if (add_once(names, name))
            g_ptr_array_add(sortable, (char *)name);
    }
    return names;
}

static json_t *random_measures(World *world, int count, GPtrArray *sortable)
{
    json_t *names = json_array();
    while (count--) {
        const Measure *measure = pick_from(world->dice, world->cube->measures);
        const char *name = random_measure_name(world, measure);
        if (add_once(names, name) && is_stable(measure))
            g_ptr_array_add(sortable, (char *)name);
    }
    return names;
}

static json_t *random_totals(GRand *dice, const json_t *by)
{
    json_t *totals = json_array();
    for (int count = 1 + below(dice, 2); count > 0; count--) {
        json_t *total = json_array();
        for (size_t i = 0; i < json_array_size(by); i++)
            if (chance(dice, 40))
                json_array_insert(total, chance(dice, 25) ? 0 : json_array_size(total),
                                  json_array_get(by, i));
        json_array_append_new(totals, total);
    }
    return totals;
}

static void add_pivot(World *world, json_t *query, GPtrArray *sortable)
{
    GRand *dice = world->dice;
    json_t *by = random_fields(world, PICK(dice, int, 0, 1, 1, 1, 2, 2, 2, 3, 5), sortable);
    json_object_set_new(query, "by", by);
    if (json_array_size(by) && chance(dice, 10)) {
        if (chance(dice, 50))
            json_object_set_new(query, "dates", json_string("all"));
        return;
    }
    json_object_set_new(query, "measures", random_measures(world, PICK(dice, int, 1, 1, 2, 3, 6), sortable));
    if (chance(dice, 30))
        json_object_set_new(query, "totals", random_totals(dice, by));
    if (chance(dice, 15))
        json_object_set_new(query, "units", json_true());
    const Measure *tested = pick_from(dice, world->cube->measures);
    if (chance(dice, 20) && is_stable(tested))
        json_object_set_new(query, "having", random_having(world, tested));
}

static void add_list(World *world, json_t *query, GPtrArray *sortable)
{
    json_object_set_new(query, "list", random_fields(world, 1 + below(world->dice, 6), sortable));
    if (chance(world->dice, 20))
        g_ptr_array_add(sortable, (char *)random_field_name(world, random_field(world)));
    if (chance(world->dice, 40))
        json_object_set_new(query, "dates", json_string("all"));
}

static void add_page(GRand *dice, json_t *query, GPtrArray *sortable)
{
    json_auto_t *order = json_array();
    for (int count = PICK(dice, int, 0, 0, 1, 1, 2, 3); count > 0 && sortable->len; count--) {
        const char *name = g_ptr_array_steal_index(sortable, (guint)below(dice, sortable->len));
        json_array_append_new(order, json_sprintf("%s%s", chance(dice, 50) ? "-" : "", name));
    }
    if (json_array_size(order))
        json_object_set(query, "order", order);
    if (chance(dice, json_object_get(query, "list") ? 80 : 30))
        json_object_set_new(query, "limit", json_integer(PICK(dice, int, 0, 1, 3, 10, 100, 100, 5000)));
    if (chance(dice, 25))
        json_object_set_new(query, "offset", json_integer(PICK(dice, int, 1, 2, 7, 150, 2000, 4095, 4096)));
}

/* Most steps are made to land on a date of the world, or near one. */
static char *random_other_date(World *world)
{
    GRand *dice = world->dice;
    const Day *days = (const Day *)world->days->data, *to = &days[below(dice, world->days->len)];
    if (to->is_written && chance(dice, 35))
        return g_strdup(date_text(to->date).text);
    const Day *from = &days[chance(dice, 60) ? (int)world->days->len - 1 : below(dice, world->days->len)];
    int distance = to->date - from->date + PICK(dice, int, 0, 0, 0, 0, 1, 5, 6);
    if (distance && chance(dice, 75))
        return g_strdup_printf("%+dd", distance);
    return g_strdup(PICK(dice, const char *, "-1d", "-1d", "+1d", "-1m", "+1m", "-3m", "-1y", "+1y"));
}

json_t *random_query(World *world)
{
    g_ptr_array_set_size(world->other_dates, 0);
    for (int count = PICK(world->dice, int, 0, 0, 0, 1, 1, 2, 3); count > 0; count--)
        g_ptr_array_add(world->other_dates, random_other_date(world));
    g_autoptr(GPtrArray) sortable = g_ptr_array_new();
    json_t *query = json_pack("{ss}", "cube", world->cube->name);
    if (chance(world->dice, 22))
        add_list(world, query, sortable);
    else
        add_pivot(world, query, sortable);

    json_t *where = chance(world->dice, 55) ? random_condition(world) : json_object();
    if (chance(world->dice, 40))
        json_object_update_new(where, random_date_condition(world));
    json_object_set_new(query, "where", where);
    add_page(world->dice, query, sortable);
    return query;
}
