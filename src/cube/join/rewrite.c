#include "cube/join/rewrite.h"

#include "cube/join/overlay.h"

struct Rewrite {
    const Query *original;
    Query plain;
    Overlay *overlay;
    GPtrArray *conditions; /* those made here, which borrow their values */
    Value states[VALUE_UNLOADED + 1];
};

static Condition *add_condition(Rewrite *rewrite, Condition condition)
{
    Condition *kept = g_memdup2(&condition, sizeof condition);
    g_ptr_array_add(rewrite->conditions, kept);
    return kept;
}

static void borrowing_condition_free(void *data)
{
    Condition *condition = data;
    g_clear_pointer(&condition->children, g_ptr_array_unref);
    g_free(condition);
}

static Condition *state_is(Rewrite *rewrite, const Field *field, ValueState state)
{
    rewrite->states[state] = VALUE_NUMBER(overlay_state_of(state));
    return add_condition(rewrite, (Condition){.kind = CONDITION_IN,
                                              .field = overlay_state(rewrite->overlay, field->at),
                                              .values = &rewrite->states[state],
                                              .n_values = 1});
}

static Condition *plain_condition(Rewrite *rewrite, Condition *condition)
{
    if (condition->children) {
        Condition *group =
            add_condition(rewrite, (Condition){.kind = condition->kind, .children = g_ptr_array_new()});
        for (guint i = 0; i < condition->children->len; i++)
            g_ptr_array_add(group->children, plain_condition(rewrite, condition->children->pdata[i]));
        return group;
    }
    const Field *field = condition->field;
    if (!field->at)
        return condition;
    if (condition->kind == CONDITION_STATE && condition->values->state != VALUE_BLANK)
        return state_is(rewrite, field, condition->values->state);
    Condition *leaf = add_condition(rewrite, *condition);
    leaf->field = overlay_field(rewrite->overlay, field);
    if (condition->kind != CONDITION_STATE)
        return leaf;
    Condition *both =
        add_condition(rewrite, (Condition){.kind = CONDITION_ALL, .children = g_ptr_array_new()});
    g_ptr_array_add(both->children, leaf);
    g_ptr_array_add(both->children, state_is(rewrite, field, VALUE_BLANK));
    return both;
}

static bool tests_other_date(const Condition *condition)
{
    for (guint i = 0; condition->children && i < condition->children->len; i++)
        if (tests_other_date(condition->children->pdata[i]))
            return true;
    return condition->field && condition->field->at;
}

/* The parts of a `where` that a row must pass, whatever it held on other dates. */
static Condition *own_tests(Rewrite *rewrite, const Condition *where)
{
    Condition *all =
        add_condition(rewrite, (Condition){.kind = CONDITION_ALL, .children = g_ptr_array_new()});
    for (guint i = 0; i < where->children->len; i++)
        if (!tests_other_date(where->children->pdata[i]))
            g_ptr_array_add(all->children, where->children->pdata[i]);
    return all;
}

/* The fields keep their places, and the states follow them. */
static GPtrArray *plain_fields(Overlay *overlay, const GPtrArray *fields)
{
    GPtrArray *plain = g_ptr_array_copy((GPtrArray *)fields, NULL, NULL);
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        if (!field->at)
            continue;
        plain->pdata[i] = (void *)overlay_field(overlay, field);
        if (!g_ptr_array_find(plain, overlay_state(overlay, field->at), NULL))
            g_ptr_array_add(plain, (void *)overlay_state(overlay, field->at));
    }
    return plain;
}

static GArray *plain_order(Overlay *overlay, const GArray *order)
{
    GArray *plain = g_array_new(FALSE, FALSE, sizeof(OrderKey));
    for (guint i = 0; i < order->len; i++) {
        OrderKey key = g_array_index(order, OrderKey, i);
        if (key.field && key.field->at) {
            g_array_append_vals(plain, &(OrderKey){.field = overlay_state(overlay, key.field->at)}, 1);
            key.field = overlay_field(overlay, key.field);
        }
        g_array_append_val(plain, key);
    }
    return plain;
}

static void plain_grouping_free(void *data)
{
    Grouping *grouping = data;
    g_ptr_array_unref(grouping->fields);
    g_array_unref(grouping->order);
    g_free(grouping);
}

Rewrite *rewrite_new(const Cube *cube, const Query *query)
{
    if (!query->other_dates || !query->other_dates->len)
        return NULL;
    g_autoptr(Rewrite) rewrite = g_new(Rewrite, 1);
    *rewrite =
        (Rewrite){query, *query, .conditions = g_ptr_array_new_with_free_func(borrowing_condition_free)};
    rewrite->overlay = overlay_new(cube, own_tests(rewrite, query->where), query->visible);
    rewrite->plain.where = plain_condition(rewrite, query->where);
    rewrite->plain.groupings = g_ptr_array_new_with_free_func(plain_grouping_free);
    for (guint i = 0; i < query->groupings->len; i++) {
        Grouping *grouping = g_memdup2(query->groupings->pdata[i], sizeof *grouping);
        grouping->fields = plain_fields(rewrite->overlay, grouping->fields);
        grouping->order = plain_order(rewrite->overlay, grouping->order);
        g_ptr_array_add(rewrite->plain.groupings, grouping);
    }
    return overlay_is_empty(rewrite->overlay) ? NULL : g_steal_pointer(&rewrite);
}

void rewrite_free(Rewrite *rewrite)
{
    g_ptr_array_unref(rewrite->plain.groupings);
    g_ptr_array_unref(rewrite->conditions);
    overlay_free(rewrite->overlay);
    g_free(rewrite);
}

const Cube *rewrite_cube(Rewrite *rewrite)
{
    return overlay_cube(rewrite->overlay);
}

const Query *rewrite_query(const Rewrite *rewrite)
{
    return &rewrite->plain;
}

static void merge_states(Rewrite *rewrite, guint index, const Table *from, Table *to, Budget *budget)
{
    const GPtrArray *fields = ((const Grouping *)rewrite->original->groupings->pdata[index])->fields;
    GPtrArray *plain = ((const Grouping *)rewrite->plain.groupings->pdata[index])->fields;
    size_t width = to->columns->len;
    if (!budget_charge(budget, from->n_rows * width * sizeof(Value)))
        return;
    Value *cells = table_add_rows(to, from->n_rows);
    for (guint column = 0; column < width; column++) {
        const Field *field = column < fields->len ? fields->pdata[column] : NULL;
        guint source = field ? column : column - fields->len + plain->len, state = 0;
        bool has_state =
            field && field->at && g_ptr_array_find(plain, overlay_state(rewrite->overlay, field->at), &state);
        for (size_t row = 0; row < from->n_rows && budget_allows_step(budget, row); row++) {
            const Value *values = table_row(from, row);
            Value *cell = &cells[row * width + column];
            *cell = table_keep_within(to, g_array_index(to->columns, TableColumn, column).type,
                                      values[source], budget);
            if (has_state && values[state].number != JOIN_THERE)
                cell->state = overlay_missing_state((Datum)values[state].number);
        }
    }
}

Result *rewrite_result(Rewrite *rewrite, const Result *plain, Budget *budget)
{
    Result *result = result_new(rewrite->original);
    result->count = plain->count;
    result->scanned = plain->scanned ? plain->scanned + overlay_bytes_read(rewrite->overlay) : 0;
    for (guint i = 0; i < result->tables->len; i++)
        merge_states(rewrite, i, plain->tables->pdata[i], result->tables->pdata[i], budget);
    return result;
}
