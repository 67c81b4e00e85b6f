#include "model/condition.h"

#include "base/text.h"
#include "model/measure.h"

Condition *condition_new_group(ConditionKind kind)
{
    Condition *group = g_new0(Condition, 1);
    group->kind = kind;
    group->children = g_ptr_array_new_with_free_func((GDestroyNotify)condition_free);
    return group;
}

Condition *condition_copy(const Condition *condition)
{
    if (condition->children) {
        Condition *group = condition_new_group(condition->kind);
        for (guint i = 0; i < condition->children->len; i++)
            g_ptr_array_add(group->children, condition_copy(condition->children->pdata[i]));
        return group;
    }
    Condition *leaf = g_memdup2(condition, sizeof *condition);
    leaf->values = g_memdup2(condition->values, condition->n_values * sizeof(Value));
    leaf->texts = condition->texts ? g_string_chunk_new(64) : NULL;
    for (size_t i = 0; leaf->texts && i < leaf->n_values; i++)
        leaf->values[i].text = g_string_chunk_insert(leaf->texts, leaf->values[i].text);
    return leaf;
}

void condition_free(Condition *condition)
{
    if (!condition)
        return;
    g_clear_pointer(&condition->children, g_ptr_array_unref);
    g_clear_pointer(&condition->texts, g_string_chunk_free);
    g_free(condition->values);
    g_free(condition);
}

Type condition_leaf_type(const Condition *leaf)
{
    return leaf->field ? leaf->field->type : leaf->measure->type;
}

static bool is_listed(const Condition *leaf, Type type, const Value *value)
{
    size_t low = 0, high = leaf->n_values;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = value_compare(type, &leaf->values[middle], value);
        if (order == 0)
            return true;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

bool condition_leaf_holds(const Condition *leaf, const Value *value)
{
    if (leaf->kind == CONDITION_STATE)
        return value->state == leaf->values[0].state;
    if (value->state != VALUE_SET)
        return false;
    Type type = condition_leaf_type(leaf);
    switch (leaf->kind) {
    case CONDITION_LT:
        return value_compare(type, value, leaf->values) < 0;
    case CONDITION_LTE:
        return value_compare(type, value, leaf->values) <= 0;
    case CONDITION_GT:
        return value_compare(type, value, leaf->values) > 0;
    case CONDITION_GTE:
        return value_compare(type, value, leaf->values) >= 0;
    case CONDITION_CONTAINS:
        return text_contains(value->text, leaf->values[0].text);
    case CONDITION_STARTS:
        return text_starts(value->text, leaf->values[0].text);
    default:
        return is_listed(leaf, type, value);
    }
}

bool condition_holds(const Condition *condition, Value (*value_of)(const Condition *leaf, void *data),
                     void *data)
{
    if (!condition->children) {
        Value value = value_of(condition, data);
        return condition_leaf_holds(condition, &value);
    }
    if (condition->kind == CONDITION_NOT)
        return !condition_holds(condition->children->pdata[0], value_of, data);
    bool decisive = condition->kind == CONDITION_ANY;
    for (guint i = 0; i < condition->children->len; i++)
        if (condition_holds(condition->children->pdata[i], value_of, data) == decisive)
            return decisive;
    return !decisive;
}
