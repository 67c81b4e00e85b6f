#include "server/model_json.h"

static void set_type(json_t *json, Type type)
{
    json_object_set_new(json, "type", json_string(type_kind_name(type.kind)));
    if (type.kind == TYPE_DECIMAL)
        json_object_set_new(json, "scale", json_integer(type.scale));
    if (type.kind != TYPE_BAND)
        return;
    json_t *labels = json_array();
    for (char *const *label = type.labels; *label; label++)
        json_array_append_new(labels, json_string(*label));
    json_object_set_new(json, "labels", labels);
}

static json_t *each_to_json(const GPtrArray *items, json_t *(*to_json)(const void *item))
{
    json_t *array = json_array();
    for (guint i = 0; i < items->len; i++)
        json_array_append_new(array, to_json(items->pdata[i]));
    return array;
}

static json_t *column_name(const void *column)
{
    return json_string(((const Column *)column)->name);
}

static json_t *field_name(const void *field)
{
    return json_string(((const Field *)field)->name);
}

static json_t *field_to_json(const void *item)
{
    static const char *const kinds[] = {
        [FIELD_COLUMN] = "column",   [FIELD_BAND] = "band",   [FIELD_YEAR] = "year",
        [FIELD_QUARTER] = "quarter", [FIELD_MONTH] = "month", [FIELD_DAY] = "day"};
    const Field *field = item;
    json_t *json = json_pack("{ssssssss}", "name", field->name, "label", field->label, "kind",
                             kinds[field->kind], "column", field->column->name);
    set_type(json, field->type);
    return json;
}

static json_t *hierarchy_to_json(const void *item)
{
    const Hierarchy *hierarchy = item;
    return json_pack("{ssssso}", "name", hierarchy->name, "label", hierarchy->label, "levels",
                     each_to_json(hierarchy->levels, field_name));
}

static void add_operands(json_t *names, const Formula *formula)
{
    if (formula->left) {
        add_operands(names, formula->left);
        add_operands(names, formula->right);
    }
    if (formula->kind != FORMULA_MEASURE)
        return;
    for (size_t i = 0; i < json_array_size(names); i++)
        if (g_str_equal(json_string_value(json_array_get(names, i)), formula->measure->name))
            return;
    json_array_append_new(names, json_string(formula->measure->name));
}

static json_t *measure_to_json(const void *item)
{
    static const char *const kinds[] = {
        [MEASURE_COUNT] = "count",    [MEASURE_DISTINCT] = "distinct", [MEASURE_SUM] = "sum",
        [MEASURE_MIN] = "min",        [MEASURE_MAX] = "max",           [MEASURE_AVERAGE] = "average",
        [MEASURE_FORMULA] = "formula"};
    static const char *const rules[] = {
        [OVER_TIME_LAST] = "last", [OVER_TIME_POOL] = "pool",       [OVER_TIME_OPERANDS] = "operands",
        [OVER_TIME_SUM] = "sum",   [OVER_TIME_AVERAGE] = "average", [OVER_TIME_MIN] = "min",
        [OVER_TIME_MAX] = "max"};
    const Measure *measure = item;
    const Condition *where = measure->formula ? measure->formula_where : measure->where;
    json_t *json = json_pack("{ssssssss ss* ss* so*}", "name", measure->name, "label", measure->label, "kind",
                             kinds[measure->kind], "over_time", rules[measure->over_time], "format",
                             measure->format, "field", measure->field ? measure->field->name : NULL, "where",
                             where ? condition_to_json(where) : NULL);
    set_type(json, measure->type);
    if (measure->formula) {
        json_t *operands = json_array();
        add_operands(operands, measure->formula);
        json_object_set_new(json, "operands", operands);
    }
    return json;
}

static json_t *cube_to_json(const CubeModel *cube, const GArray *loaded)
{
    json_t *dates = json_array();
    for (guint i = 0; i < loaded->len; i++)
        json_array_append_new(dates, json_string(date_text(g_array_index(loaded, Date, i)).text));

    json_t *json = json_pack("{ssssssss}", "name", cube->name, "label", cube->label, "kind",
                             cube->kind == CUBE_SNAPSHOTS ? "snapshots" : "events", "date", cube->date->name);
    json_object_set_new(json, "key", each_to_json(cube->key, column_name));
    json_object_set_new(json, "dates", dates);
    json_object_set_new(json, "fields", each_to_json(cube->fields, field_to_json));
    json_object_set_new(json, "hierarchies", each_to_json(cube->hierarchies, hierarchy_to_json));
    json_object_set_new(json, "measures", each_to_json(cube->measures, measure_to_json));
    return json;
}

json_t *model_to_json(const Model *model, const MartView *view)
{
    json_t *cubes = json_array();
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        json_array_append_new(cubes, cube_to_json(cube, mart_view_dates(view, cube)));
    }
    return json_pack("{ss?so}", "title", model->title, "cubes", cubes);
}
