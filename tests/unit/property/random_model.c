/* The model is written as JSON, which is also YAML. It is read after each part, as the next draws on the
 * fields of those before it. */
#include "check.h"
#include "property/world.h"

#include <stdlib.h>

void world_set_roles(World *world, json_t *roles)
{
    json_auto_t *model = json_pack("{sss{sO}sO*sO*}", "title", "Random", "cubes", "book", world->spelling,
                                   "roles", roles, "trino", world->trino);
    g_autofree char *path = g_build_filename(world->folder, "daybook.yaml", NULL);
    assert_int_equal(json_dump_file(model, path, JSON_INDENT(1)), 0);

    g_autoptr(GError) error = NULL;
    g_clear_pointer(&world->model, model_free);
    world->model = model_read(world->folder, &error);
    if (error)
        fail_msg("%s: %s", world->folder, error->message);
    world->cube = world->model->cubes->pdata[0];
}

static void read_model(World *world)
{
    world_set_roles(world, NULL);
}

static json_t *type_name(Type type)
{
    if (type.kind == TYPE_DECIMAL)
        return json_sprintf("decimal(%d,%d)", type.precision, type.scale);
    return json_string(type_kind_name(type.kind));
}

static json_t *add_column(World *world, json_t *cube, const char *stem, Recipe recipe)
{
    json_t *name = json_sprintf("%s%u", stem, world->recipes->len);
    json_object_set_new(json_object_get(cube, "columns"), json_string_value(name), type_name(recipe.type));
    g_array_append_val(world->recipes, recipe);
    return name;
}

static void add_key(World *world, json_t *cube)
{
    json_t *key = json_array();
    uint64_t variety = PICK(world->dice, uint64_t, 1, 1, 2, 5);
    if (variety > 1)
        json_array_append_new(
            key, add_column(world, cube, "key", recipe_for_key(world->dice, SHAPE_KEY_LOW, variety)));
    json_array_append_new(
        key, add_column(world, cube, "key", recipe_for_key(world->dice, SHAPE_KEY_HIGH, variety)));
    json_object_set_new(cube, "key", key);
    json_object_set(cube, "identifying", key);
}

static void add_plain_columns(World *world, json_t *cube, int count)
{
    while (count--) {
        TypeKind kind =
            PICK(world->dice, TypeKind, TYPE_TEXT, TYPE_TEXT, TYPE_TEXT, TYPE_INTEGER, TYPE_INTEGER,
                 TYPE_DECIMAL, TYPE_DECIMAL, TYPE_FLOAT, TYPE_DATE, TYPE_TIMESTAMP, TYPE_BOOLEAN);
        json_decref(add_column(world, cube, type_kind_name(kind), recipe_random(world->dice, kind)));
    }
}

static void add_columns(World *world, json_t *cube, bool has_key)
{
    add_plain_columns(world, cube, below(world->dice, 2));
    json_object_set_new(cube, "date", add_column(world, cube, "as_of", (Recipe){.type.kind = TYPE_DATE}));
    if (has_key)
        add_key(world, cube);
    json_decref(add_column(world, cube, "amount", recipe_random(world->dice, TYPE_DECIMAL)));
    add_plain_columns(world, cube, 3 + below(world->dice, 6));
}

/* Changes `recipe` from the source column's to one that gives likely values of the derived column. */
static json_t *derived_sql(const World *world, const Column *source, Recipe *recipe)
{
    const Recipe small_integers = {
        .type.kind = TYPE_INTEGER, .shape = SHAPE_FEW, .variety = 13, .origin = -6, .step = 1, .largest = 99};
    const char *name = source->name;
    switch (source->type.kind) {
    case TYPE_TEXT:
        return json_sprintf("CASE WHEN length(%s) %% 3 = 0 THEN '' ELSE %s END", name, name);
    case TYPE_DECIMAL:
    case TYPE_FLOAT:
        return json_sprintf("-%s", name);
    case TYPE_BOOLEAN:
        return json_sprintf("NOT %s", name);
    case TYPE_INTEGER:
        *recipe = small_integers;
        return json_sprintf("%s %% 7", name);
    default:
        *recipe = small_integers;
        return json_sprintf("date_sub('month', %s::DATE, %s)", name, world->cube->date->name);
    }
}

static json_t *random_derived(World *world)
{
    json_t *derived = json_object();
    for (int count = below(world->dice, 4); count > 0; count--) {
        const Column *source = pick_from(world->dice, world->cube->columns);
        Recipe recipe = g_array_index(world->recipes, Recipe, source->index);
        json_t *sql = derived_sql(world, source, &recipe);
        g_autofree char *name = g_strdup_printf("derived%u", world->recipes->len);
        json_object_set_new(derived, name, json_pack("{soso}", "type", type_name(recipe.type), "sql", sql));
        g_array_append_val(world->recipes, recipe);
    }
    return derived;
}

static const Column *random_numeric_column(World *world)
{
    for (;;) {
        const Column *column = pick_from(world->dice, world->cube->columns);
        if (type_is_numeric(column->type))
            return column;
    }
}

static int compare_values(const void *a, const void *b, void *type)
{
    return value_compare(*(const Type *)type, a, b);
}

static json_t *random_band(World *world, const Column *column)
{
    Value bounds[6];
    int count = 1 + below(world->dice, G_N_ELEMENTS(bounds));
    for (int i = 0; i < count; i++)
        bounds[i] = world_sample(world, column, NULL);
    qsort_r(bounds, (size_t)count, sizeof(Value), compare_values, (void *)&column->type);

    json_t *from = json_array();
    for (int i = 0; i < count; i++)
        if (i == 0 || value_compare(column->type, &bounds[i - 1], &bounds[i]))
            json_array_append_new(from, value_to_json(column->type, &bounds[i]));
    return json_pack("{ssso}", "of", column->name, "from", from);
}

static json_t *random_bands(World *world)
{
    json_t *bands = json_object();
    for (int count = below(world->dice, 4); count > 0; count--) {
        g_autofree char *name = g_strdup_printf("band%d", count);
        json_object_set_new(bands, name, random_band(world, random_numeric_column(world)));
    }
    return bands;
}

static json_t *random_hierarchies(World *world)
{
    json_t *hierarchies = json_object();
    for (int count = below(world->dice, 3); count > 0; count--) {
        json_t *levels = json_array();
        for (guint i = 0; i < world->cube->columns->len && json_array_size(levels) < 3; i++) {
            const Column *column = world->cube->columns->pdata[i];
            if (column != world->cube->date && chance(world->dice, 30))
                json_array_insert_new(levels, chance(world->dice, 50) ? 0 : json_array_size(levels),
                                      json_string(column->name));
        }
        g_autofree char *name = g_strdup_printf("hierarchy%d", count);
        if (json_array_size(levels) > 1)
            json_object_set(hierarchies, name, levels);
        json_decref(levels);
    }
    return hierarchies;
}

static json_t *random_formula(GRand *dice, const GPtrArray *numeric)
{
    const char *a = pick_from(dice, numeric);
    const char *b = pick_from(dice, numeric);
    switch (below(dice, 7)) {
    case 0:
        return json_sprintf("%s + %s", a, b);
    case 1:
        return json_sprintf("%s - %s + 2", a, b);
    case 2:
        return json_sprintf("-%s + 0.25", a);
    case 3:
        return json_sprintf("%s * 100 / %s", a, b);
    case 4:
        return json_sprintf("(%s - %s) / %s", a, b, a);
    default:
        return json_sprintf("%s / %s", a, b);
    }
}

static json_t *random_measure(World *world, const GPtrArray *numeric, bool *is_numeric)
{
    GRand *dice = world->dice;
    const Column *number = random_numeric_column(world);
    const Field *any = pick_from(dice, world->cube->fields);
    const Column *ordered = any->column->type.kind == TYPE_BOOLEAN ? number : any->column;
    *is_numeric = true;
    switch (below(dice, numeric->len > 3 ? 12 : 9)) {
    case 0:
        return json_pack("{ss}", "count", chance(dice, 50) ? "rows" : any->name);
    case 1:
    case 2:
        return json_pack("{ss}", "distinct", any->name);
    case 3:
        *is_numeric = type_is_numeric(ordered->type);
        return json_pack("{ss}", chance(dice, 50) ? "min" : "max", ordered->name);
    case 4:
        return json_pack("{ss}", chance(dice, 50) ? "min" : "max", number->name);
    case 5:
        return json_pack("{ss}", "average", number->name);
    case 6 ... 8:
        return json_pack("{ss}", "sum", number->name);
    default:
        return json_pack("{so}", "formula", random_formula(dice, numeric));
    }
}

/* Mostly the same one, so that formulas meet both one field and several. */
static const char *random_per(World *world)
{
    const Field *chosen = NULL;
    for (guint i = 0; i < world->cube->columns->len; i++) {
        const Field *field = world->cube->fields->pdata[i];
        bool fits = field->type.kind == TYPE_TEXT || field->type.kind == TYPE_INTEGER;
        if (fits && (!chosen || chance(world->dice, 15)))
            chosen = field;
    }
    return chosen ? chosen->name : NULL;
}

static void add_measures(World *world, json_t *measures)
{
    GRand *dice = world->dice;
    g_autoptr(GPtrArray) numeric = g_ptr_array_new_with_free_func(g_free);
    json_object_set_new(measures, "plain_count", json_pack("{ss}", "count", "rows"));
    json_object_set_new(measures, "plain_sum", json_pack("{ss}", "sum", random_numeric_column(world)->name));
    g_ptr_array_add(numeric, g_strdup("plain_count"));
    g_ptr_array_add(numeric, g_strdup("plain_sum"));
    for (int i = 0; i < 16; i++) {
        bool is_numeric;
        json_t *measure = random_measure(world, numeric, &is_numeric);
        if (chance(dice, 30))
            json_object_set_new(measure, "where", random_condition(world));
        if (is_numeric && chance(dice, 30))
            json_object_set_new(
                measure, "over_time",
                json_string(PICK(dice, const char *, "last", "sum", "sum", "average", "min", "max")));
        bool is_amount = is_numeric && !json_object_get(measure, "count") &&
                         !json_object_get(measure, "distinct") && !json_object_get(measure, "formula");
        const char *per = is_amount && chance(dice, 30) ? random_per(world) : NULL;
        if (per)
            json_object_set_new(measure, "per", json_string(per));
        g_autofree char *name = g_strdup_printf("m%d", i);
        json_object_set_new(measures, name, measure);
        if (is_numeric)
            g_ptr_array_add(numeric, g_steal_pointer(&name));
    }
}

static void set_unless_empty(json_t *cube, const char *key, json_t *section)
{
    if (json_object_size(section))
        json_object_set(cube, key, section);
    json_decref(section);
}

/* Any column can be the borrower, so some borrowers hold thousands of contracts and some hold one. */
static void add_loans(World *world, json_t *cube, const Column *dpd)
{
    if (!json_object_get(cube, "bands"))
        json_object_set_new(cube, "bands", json_object());
    json_object_set_new(json_object_get(cube, "bands"), "bucket", random_band(world, dpd));
    const Column *borrower = world->cube->date;
    while (borrower == world->cube->date)
        borrower = pick_from(world->dice, world->cube->columns);
    json_object_set_new(cube, "loans",
                        json_pack("{ssssssso*}", "borrower", borrower->name, "dpd", dpd->name, "bucket",
                                  "bucket", "closed",
                                  chance(world->dice, 50) ? random_condition(world) : NULL));
    read_model(world);
    assert_non_null(cube_model_worst(world->cube));
}

void world_write_model(World *world, bool has_loans)
{
    bool is_events = !has_loans && chance(world->dice, 35);
    json_t *cube = world->spelling = json_pack(
        "{sss{}s{s{ss}}s{s{ssss}}}", "kind", is_events ? "events" : "snapshots", "columns", "feeds", "days",
        "files", "{date}.csv", "measures", "every_row", "count", "rows", "over_time", "sum");
    add_columns(world, cube, !is_events || chance(world->dice, 40));
    guint dpd = world->recipes->len;
    if (has_loans)
        json_decref(add_column(world, cube, "days", recipe_random(world->dice, TYPE_INTEGER)));
    read_model(world);

    set_unless_empty(cube, "derived", random_derived(world));
    read_model(world);

    set_unless_empty(cube, "bands", random_bands(world));
    set_unless_empty(cube, "hierarchies", random_hierarchies(world));
    read_model(world);

    add_measures(world, json_object_get(cube, "measures"));
    read_model(world);
    if (has_loans)
        add_loans(world, cube, world->cube->columns->pdata[dpd]);
}
