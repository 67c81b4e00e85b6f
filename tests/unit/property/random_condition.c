#include "property/world.h"

#include <string.h>

json_t *value_to_json(Type type, const Value *value)
{
    if (type.kind == TYPE_INTEGER)
        return json_integer((json_int_t)value->number);
    if (type.kind == TYPE_FLOAT)
        return json_real(value->real);
    if (type.kind == TYPE_BOOLEAN)
        return json_boolean(value->number);
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, type, value);
    return json_string(text->str);
}

static json_t *random_operand(World *world, const Field *field)
{
    if (field == cube_model_worst(world->cube))
        return random_operand(world, world->cube->loans->fields[LOAN_BUCKET]);
    if (field->type.kind == TYPE_TEXT && chance(world->dice, 15))
        return json_string(PICK(world->dice, const char *, "", "NoRtH", "m", "nowhere", "É"));
    g_autoptr(GString) text = g_string_new(NULL);
    Value stored = world_sample(world, field->column, text);
    Value value = field_value(field, &stored);
    return value_to_json(field->type, &value);
}

static json_t *random_members(World *world, const Field *field)
{
    if (chance(world->dice, 40))
        return chance(world->dice, 25) ? json_null() : random_operand(world, field);
    json_t *members = json_array();
    for (int count = PICK(world->dice, int, 1, 2, 3, 5, 40); count > 0; count--)
        json_array_append_new(members, chance(world->dice, 10) ? json_null() : random_operand(world, field));
    return members;
}

static json_t *random_range(World *world, const Field *field)
{
    json_t *range = json_object();
    int sides = PICK(world->dice, int, 1, 1, 2, 2, 3);
    if (sides & 1)
        json_object_set_new(range, chance(world->dice, 50) ? "gt" : "gte", random_operand(world, field));
    if (sides & 2)
        json_object_set_new(range, chance(world->dice, 50) ? "lt" : "lte", random_operand(world, field));
    return range;
}

static json_t *random_test(World *world, const Field *field)
{
    GRand *dice = world->dice;
    if (field->type.kind == TYPE_TEXT && chance(dice, 25)) {
        const char *part =
            PICK(dice, const char *, "n", "NOR", "é", "МОС", "ß", "-1", "%", "_", "'", "σ", "a");
        return json_pack("{ss}", chance(dice, 50) ? "contains" : "starts", part);
    }
    if (field->type.kind != TYPE_BOOLEAN && chance(dice, 50))
        return random_range(world, field);
    if (chance(dice, 45))
        return json_pack("{so}", "not", random_members(world, field));
    return random_members(world, field);
}

static const char *random_name(World *world, const char *plain)
{
    if (!world->other_dates->len || chance(world->dice, 60))
        return plain;
    g_autofree char *name = g_strconcat(plain, "@", pick_from(world->dice, world->other_dates), NULL);
    return g_string_chunk_insert_const(world->names, name);
}

const char *random_field_name(World *world, const Field *field)
{
    return world->cube->kind == CUBE_SNAPSHOTS ? random_name(world, field->name) : field->name;
}

const char *random_measure_name(World *world, const Measure *measure)
{
    return random_name(world, measure->name);
}

/* `field` may be NULL. */
static json_t *random_state_test(World *world, const Field *field)
{
    GRand *dice = world->dice;
    /* A test for a state that its subject cannot have reads nothing, so no role would refuse it. */
    const char *own = field ? "absent" : "mixed";
    json_t *test = json_pack("{ss}", "is", PICK(dice, const char *, own, own, "unloaded", "blank"));
    if (chance(dice, 40))
        test =
            json_pack("[oo]", test, field && chance(dice, 70) ? random_operand(world, field) : json_null());
    return chance(dice, 40) ? json_pack("{so}", "not", test) : test;
}

static const Field *random_field(World *world, bool of_date)
{
    const Field *worst = cube_model_worst(world->cube);
    for (;;) {
        const Field *field =
            worst && chance(world->dice, 10) ? worst : pick_from(world->dice, world->cube->fields);
        if ((field->column == world->cube->date) == of_date && !(field == worst && world->avoids_worst))
            return field;
    }
}

static void add_field_test(World *world, json_t *condition)
{
    const Field *field = random_field(world, chance(world->dice, 15));
    const char *name = random_field_name(world, field);
    bool is_at_other_date = strchr(name, '@') != NULL;
    /* In a cube of events the date is a field like any other. */
    if (field->column == world->cube->date && world->cube->kind == CUBE_SNAPSHOTS && !is_at_other_date) {
        add_field_test(world, condition);
        return;
    }
    bool tests_state = is_at_other_date && chance(world->dice, 35);
    json_object_set_new(condition, name,
                        tests_state ? random_state_test(world, field) : random_test(world, field));
}

static json_t *nested_condition(World *world, int depth)
{
    json_t *condition = json_object();
    for (int count = PICK(world->dice, int, 1, 1, 1, 2, 3); count > 0; count--) {
        if (depth > 0 && chance(world->dice, 20)) {
            json_t *parts = json_array();
            for (int n_parts = 1 + below(world->dice, 3); n_parts > 0; n_parts--)
                json_array_append_new(parts, nested_condition(world, depth - 1));
            json_object_set_new(condition, chance(world->dice, 80) ? "any" : "all", parts);
        } else {
            add_field_test(world, condition);
        }
    }
    return condition;
}

json_t *random_condition(World *world)
{
    return nested_condition(world, 2);
}

json_t *random_date_condition(World *world)
{
    const Day *day = &g_array_index(world->days, Day, below(world->dice, world->days->len));
    if (day->is_written && chance(world->dice, 40))
        return json_pack("{ss}", world->cube->date->name, date_text(day->date).text);

    /* Naming a day that is not loaded would be an error. */
    const Field *field = random_field(world, true);
    if (field->kind != FIELD_COLUMN)
        return json_pack("{so}", field->name, random_test(world, field));
    if (chance(world->dice, 30))
        return json_pack("{s{so}}", field->name, "not", random_operand(world, field));
    return json_pack("{so}", field->name, random_range(world, field));
}

static json_t *random_measure_test(World *world, const Measure *measure)
{
    GRand *dice = world->dice;
    if (!type_is_numeric(measure->type))
        return random_test(world, measure->field);
    if (chance(dice, 20))
        return chance(dice, 50) ? json_null() : json_pack("{sn}", "not");
    const char *test = PICK(dice, const char *, "gt", "gte", "lt", "lte", "not");
    return json_pack("{si}", test, PICK(dice, int, 0, 0, 1, 2, 10, -1, 1000));
}

json_t *random_having(World *world, const Measure *measure)
{
    const char *name = random_measure_name(world, measure);
    bool tests_state = strchr(name, '@') && chance(world->dice, 30);
    return json_pack("{so}", name,
                     tests_state ? random_state_test(world, NULL) : random_measure_test(world, measure));
}
