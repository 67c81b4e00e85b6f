#include "server/model_json.h"

#include "model/per.h"
#include "model/value_json.h"
#include "query/marks.h"
#include "query/rights.h"
#include "query/summary_plan.h"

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

static json_t *fields_to_json(const Rights *rights)
{
    json_t *fields = each_to_json(rights->shown->fields, field_to_json);
    for (guint i = 0; i < rights->shown->fields->len; i++)
        if (rights_field_narrows(rights, rights->shown->fields->pdata[i]))
            json_object_set_new(json_array_get(fields, i), "narrows", json_true());
    return fields;
}

static json_t *hierarchies_to_json(const Rights *rights)
{
    json_t *list = json_array();
    for (guint i = 0; i < rights->cube->hierarchies->len; i++) {
        const Hierarchy *hierarchy = rights->cube->hierarchies->pdata[i];
        json_auto_t *levels = json_array();
        for (guint j = 0; j < hierarchy->levels->len; j++)
            if (rights_show_field(rights, hierarchy->levels->pdata[j]))
                json_array_append_new(levels, field_name(hierarchy->levels->pdata[j]));
        if (json_array_size(levels))
            json_array_append_new(list, json_pack("{sssssO}", "name", hierarchy->name, "label",
                                                  hierarchy->label, "levels", levels));
    }
    return list;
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
    if (measure_per(measure))
        json_object_set_new(json, "per", field_name(measure_per(measure)));
    if (measure->formula) {
        json_t *operands = json_array();
        add_operands(operands, measure->formula);
        json_object_set_new(json, "operands", operands);
    }
    return json;
}

static json_t *key_to_json(const Rights *rights)
{
    const CubeModel *cube = rights->cube;
    json_t *names = json_array();
    for (guint i = 0; i < cube->key->len; i++) {
        const Field *field = cube_model_key_field(cube, i);
        if (rights_show_field(rights, field))
            json_array_append_new(names, field_name(field));
    }
    return names;
}

static json_t *summary_to_json(RightsSummary summary)
{
    return json_pack("{sbsbsb}", "all_rows", summary.has_all_rows, "all_detail", summary.has_all_detail,
                     "export", summary.may_export);
}

/* The parts of `loans:` that the user may see. */
static json_t *loans_to_json(const Rights *rights)
{
    const Loans *loans = rights->cube->loans;
    json_t *parts = json_object();
    for (LoanPart part = 0; part < N_LOAN_PARTS; part++)
        if (loans->fields[part] && rights_show_field(rights, loans->fields[part]))
            json_object_set_new(parts, loan_part_name(part), field_name(loans->fields[part]));
    const Field *per = loans_per(rights->cube, LOAN_BALANCE);
    if (per && rights_show_field(rights, per))
        json_object_set_new(parts, "currency", field_name(per));
    return parts;
}

/* Whether there are summaries, and all of them hold the field, or else the measure. */
static bool is_summarised(const Coverage *coverage, const CubeModel *cube, const Field *field,
                          const Measure *measure)
{
    guint count = coverage->summaries ? coverage->summaries->len : 0;
    for (guint i = 0; i < count; i++) {
        const Summary *summary = coverage->summaries->pdata[i];
        if (field ? !summary_has_field(summary, cube, field)
                  : summary_obstacle(summary, cube, measure) != NULL)
            return false;
    }
    return count > 0;
}

static json_t *summarised_to_json(const Rights *rights, const Coverage *coverage)
{
    json_t *fields = json_array(), *measures = json_array();
    for (guint i = 0; i < rights->shown->fields->len; i++)
        if (is_summarised(coverage, rights->cube, rights->shown->fields->pdata[i], NULL))
            json_array_append_new(fields, field_name(rights->shown->fields->pdata[i]));
    for (guint i = 0; i < rights->shown->measures->len; i++) {
        const Measure *measure = rights->shown->measures->pdata[i];
        if (is_summarised(coverage, rights->cube, NULL, measure))
            json_array_append_new(measures, json_string(measure->name));
    }
    return json_pack("{soso}", "fields", fields, "measures", measures);
}

static void set_archive(json_t *json, const Rights *rights, const MartView *view)
{
    const CubeModel *cube = rights->cube;
    if (cube->keep)
        json_object_set_new(json, "keep", json_pack("{si}", "restore_days", cube->keep->restore_days));
    const Coverage *current = mart_view_coverage(view, cube, STORE_CURRENT);
    const GArray *history = mart_view_coverage(view, cube, STORE_HISTORY)->known;
    g_autoptr(GArray) purged = g_array_new(FALSE, FALSE, sizeof(Date));
    g_array_append_vals(purged, current->known->data,
                        dates_through(current->known, current->horizons.purged - 1));
    if (!history->len && !purged->len)
        return;
    json_object_set_new(json, "grain", horizons_to_json(current->horizons));
    json_object_set_new(json, "stores",
                        json_pack("{sososo}", "current", dates_to_json(current->detailed), "history",
                                  dates_to_json(history), "purged", dates_to_json(purged)));
    json_object_set_new(json, "summarised", summarised_to_json(rights, current));
}

static json_t *cube_to_json(const Rights *rights, const MartView *view)
{
    const CubeModel *cube = rights->cube;
    json_t *json = json_pack("{ssssssss}", "name", cube->name, "label", cube->label, "kind",
                             cube->kind == CUBE_SNAPSHOTS ? "snapshots" : "events", "date", cube->date->name);
    json_t *key = key_to_json(rights);
    if (json_array_size(key) < cube->key->len)
        json_object_set_new(json, "partial_key", json_true());
    json_object_set_new(json, "key", key);
    json_object_set_new(json, "rights", summary_to_json(rights_summary(rights)));
    if (cube->loans)
        json_object_set_new(json, "loans", loans_to_json(rights));
    json_object_set_new(json, "dates", dates_to_json(mart_view_dates(view, cube)));
    set_archive(json, rights, view);
    g_autoptr(GArray) marks =
        mart_view_marks(view, cube, mart_view_coverage(view, cube, STORE_BOTH)->detailed);
    if (marks->len)
        json_object_set_new(json, "marks", marks_to_json(marks));
    json_object_set_new(json, "fields", fields_to_json(rights));
    json_object_set_new(json, "hierarchies", hierarchies_to_json(rights));
    json_object_set_new(json, "measures", each_to_json(rights->shown->measures, measure_to_json));
    return json;
}

json_t *model_to_json(const Model *model, const MartView *view, const User *user)
{
    json_t *cubes = json_array();
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        g_autoptr(Rights) rights = rights_new(model, cube, user);
        if (rights_summary(rights).has_grant)
            json_array_append_new(cubes, cube_to_json(rights, view));
    }
    return json_pack("{ss?so}", "title", model->title, "cubes", cubes);
}
