/* The two ways to write a condition out: as a key that identifies it, and as JSON. */
#include "model/measure.h"

#include "model/former_names.h"
#include "model/value_json.h"

#include <string.h>

static const char *const KIND_NAMES[] = {"all", "any", "not", "in",       "is",    "lt",
                                         "lte", "gt",  "gte", "contains", "starts"};

/* With its length, so that no text can pass for the punctuation around it. */
static void describe_text(GString *out, const char *text)
{
    g_string_append_printf(out, " %zu:%s", strlen(text), text);
}

static void describe_values(GString *out, Type type, const Value *values, size_t count)
{
    g_string_append_printf(out, "[%s.%d", type_kind_name(type.kind), type.scale);
    for (const Value *value = values; value < values + count; value++) {
        if (value->state != VALUE_SET)
            g_string_append_printf(out, " state%d", value->state);
        else if (type.kind == TYPE_TEXT)
            describe_text(out, value->text);
        else if (type.kind == TYPE_BAND)
            g_string_append_printf(out, " %d", (int)value->number);
        else
            value_append(g_string_append_c(out, ' '), type, value);
    }
    g_string_append_c(out, ']');
}

static void describe_other_date(GString *out, const OtherDate *at)
{
    if (at)
        g_string_append_printf(out, " at(%d %d %d)", at->date, at->days, at->months);
}

static void describe_field(GString *out, const Field *field)
{
    g_string_append_printf(out, " field%d", field->kind);
    describe_text(out, column_first_name(field->column));
    describe_other_date(out, field->at);
    if (field->kind == FIELD_BAND)
        describe_values(out, field->column->type, field->bounds, field->n_bounds);
}

static void describe_measure(GString *out, const Measure *measure);

static void describe_formula(GString *out, const Formula *formula)
{
    g_string_append_printf(out, "(formula%d", formula->kind);
    if (formula->kind == FORMULA_NUMBER) {
        describe_values(out, formula->type, &formula->number, 1);
    } else if (formula->kind == FORMULA_MEASURE) {
        describe_measure(out, formula->measure);
    } else {
        describe_formula(out, formula->left);
        describe_formula(out, formula->right);
    }
    g_string_append_c(out, ')');
}

static void describe_measure(GString *out, const Measure *measure)
{
    g_string_append_printf(out, "(measure%d over%d", measure->kind, measure->over_time);
    describe_other_date(out, measure->at);
    if (measure->field)
        describe_field(out, measure->field);
    if (measure->where)
        condition_describe(out, measure->where);
    if (measure->formula)
        describe_formula(out, measure->formula);
    g_string_append_c(out, ')');
}

void condition_describe(GString *out, const Condition *condition)
{
    g_string_append(g_string_append_c(out, '('), KIND_NAMES[condition->kind]);
    if (condition->children) {
        for (guint i = 0; i < condition->children->len; i++)
            condition_describe(out, condition->children->pdata[i]);
    } else {
        if (condition->field)
            describe_field(out, condition->field);
        else
            describe_measure(out, condition->measure);
        describe_values(out, condition_leaf_type(condition), condition->values, condition->n_values);
    }
    g_string_append_c(out, ')');
}

static json_t *test_to_json(const Condition *leaf)
{
    Type type = condition_leaf_type(leaf);
    if (leaf->kind != CONDITION_IN && leaf->kind != CONDITION_STATE)
        return json_pack("{so}", KIND_NAMES[leaf->kind], value_to_json(type, leaf->values));
    if (leaf->n_values == 1)
        return value_to_json(type, leaf->values);
    json_t *list = json_array();
    for (size_t i = 0; i < leaf->n_values; i++)
        json_array_append_new(list, value_to_json(type, &leaf->values[i]));
    return list;
}

/* One object with the keys of all the parts, or NULL if two of them share a key. */
static json_t *merge_parts(const json_t *parts)
{
    json_auto_t *merged = json_object();
    size_t n_keys = 0;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        n_keys += json_object_size(json_array_get(parts, i));
        json_object_update(merged, json_array_get(parts, i));
    }
    return json_object_size(merged) == n_keys ? json_incref(merged) : NULL;
}

/* A query can only negate the test of one field, so negation moves down to the leaves. */
static json_t *to_json(const Condition *condition, bool negated)
{
    if (!condition->children) {
        json_t *test = test_to_json(condition);
        return json_pack("{so}", condition->field ? condition->field->name : condition->measure->name,
                         negated ? json_pack("{so}", "not", test) : test);
    }
    if (condition->kind == CONDITION_NOT)
        return to_json(condition->children->pdata[0], !negated);
    json_auto_t *parts = json_array();
    for (guint i = 0; i < condition->children->len; i++)
        json_array_append_new(parts, to_json(condition->children->pdata[i], negated));
    bool is_all = (condition->kind == CONDITION_ALL) != negated;
    json_t *merged = is_all ? merge_parts(parts) : NULL;
    return merged ? merged : json_pack("{sO}", is_all ? "all" : "any", parts);
}

json_t *condition_to_json(const Condition *condition)
{
    return to_json(condition, false);
}
