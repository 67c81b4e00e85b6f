#include "cube/scan/filter.h"

void filter_free(Filter *filter)
{
    g_clear_pointer(&filter->children, g_ptr_array_unref);
    column_test_clear(&filter->test);
    charge_clear(&filter->charge);
    g_free(filter);
}

static Filter *group_new(bool any)
{
    Filter *filter = g_new0(Filter, 1);
    filter->children = g_ptr_array_new_with_free_func((GDestroyNotify)filter_free);
    filter->any = any;
    return filter;
}

/* Until a group is closed, its tests are unions: of what passes in an or, and of what fails in an and. */
static void add_test(Filter *group, size_t column, GArray *passing)
{
    if (!group->any)
        intervals_invert(passing);
    for (guint i = 0; i < group->children->len && i <= column; i++) {
        Filter *child = group->children->pdata[i];
        if (!child->children && child->column == column) {
            g_array_append_vals(child->test.intervals, passing->data, passing->len);
            g_array_unref(passing);
            return;
        }
    }
    /* Tests stand first, by column. */
    guint place = 0;
    for (const Filter *next; place < group->children->len; place++) {
        next = group->children->pdata[place];
        if (next->children || next->column > column)
            break;
    }
    Filter *test = g_new0(Filter, 1);
    test->column = column;
    test->test.intervals = passing;
    g_ptr_array_insert(group->children, (gint)place, test);
}

static void group_close(Filter *group, Budget *budget)
{
    for (guint i = 0; i < group->children->len; i++) {
        Filter *child = group->children->pdata[i];
        if (child->children)
            continue;
        intervals_tidy(child->test.intervals, budget);
        if (!group->any)
            intervals_invert(child->test.intervals);
    }
}

static bool add_condition(Filter *group, const Cube *cube, const Condition *condition, bool negated,
                          Charge *charge, GError **error)
{
    if (!condition->children) {
        size_t column = condition->field->column->index;
        if (!budget_check(cube->budget, error) || !dictionary_verify(cube->dictionaries[column], error))
            return false;
        GArray *passing = intervals_of(cube, condition, charge);
        if (negated)
            intervals_invert(passing);
        add_test(group, column, passing);
        return true;
    }
    negated ^= condition->kind == CONDITION_NOT;
    bool any = (condition->kind == CONDITION_ANY) != negated;
    Filter *inner = any == group->any || condition->children->len == 1 ? group : group_new(any);
    if (inner != group)
        g_ptr_array_add(group->children, inner);
    for (guint i = 0; i < condition->children->len; i++)
        if (!add_condition(inner, cube, condition->children->pdata[i], negated, charge, error))
            return false;
    if (inner == group)
        return true;
    group_close(inner, cube->budget);
    Filter *only = inner->children->len == 1 ? inner->children->pdata[0] : NULL;
    if (only && !only->children) {
        add_test(group, only->column, g_steal_pointer(&only->test.intervals));
        g_ptr_array_remove_index(group->children, group->children->len - 1);
    }
    return true;
}

static void prepare(Filter *filter, const Cube *cube, Charge *charge)
{
    if (!filter->children && budget_goes_on(cube->budget))
        column_test_prepare(&filter->test, cube->extremes[filter->column], charge);
    for (guint i = 0; filter->children && i < filter->children->len; i++)
        prepare(filter->children->pdata[i], cube, charge);
}

Filter *filter_new(const Cube *cube, const Condition *condition, GError **error)
{
    g_autoptr(Filter) filter = group_new(false);
    filter->charge.budget = cube->budget;
    if (condition && !add_condition(filter, cube, condition, false, &filter->charge, error))
        return NULL;
    group_close(filter, cube->budget);
    prepare(filter, cube, &filter->charge);
    return budget_check(cube->budget, error) ? g_steal_pointer(&filter) : NULL;
}

void filter_needs(const Filter *filter, const Part *part, GPtrArray *strips)
{
    if (!filter->children)
        strips_need(strips, part->columns[filter->column]);
    for (guint i = 0; filter->children && i < filter->children->len; i++)
        filter_needs(filter->children->pdata[i], part, strips);
}

bool filter_is_borrowed(const Filter *filter, const Part *part)
{
    if (!filter->children)
        return part_borrows(part, filter->column);
    for (guint i = 0; i < filter->children->len; i++)
        if (!filter_is_borrowed(filter->children->pdata[i], part))
            return false;
    return true;
}

Verdict filter_verdict(const Filter *filter, const Part *part, size_t block)
{
    if (!filter->children)
        return column_test_verdict(&filter->test, strip_extremes(part->columns[filter->column], block));
    Verdict decisive = filter->any ? VERDICT_ALL : VERDICT_NONE;
    Verdict verdict = VERDICT_SOME ^ decisive;
    for (guint i = 0; i < filter->children->len; i++) {
        Verdict child = filter_verdict(filter->children->pdata[i], part, block);
        if (child == decisive)
            return child;
        verdict |= child;
    }
    return verdict;
}

static bool keep_any(const Filter *filter, const Part *part, size_t block, const Kernels *kernels, Mask *mask)
{
    Mask failed = *mask;
    for (guint i = 0; i < filter->children->len; i++) {
        Mask passed = failed;
        if (filter_keep(filter->children->pdata[i], part, block, kernels, &passed))
            mask_and_not(&failed, &passed);
        if (!mask_any(&failed))
            return true;
    }
    mask_and_not(mask, &failed);
    return mask_any(mask);
}

bool filter_keep(const Filter *filter, const Part *part, size_t block, const Kernels *kernels, Mask *mask)
{
    if (filter->children && filter->any)
        return keep_any(filter, part, block, kernels, mask);
    if (filter->children) {
        for (guint i = 0; i < filter->children->len; i++)
            if (!filter_keep(filter->children->pdata[i], part, block, kernels, mask))
                return false;
        return true;
    }
    Block data = strip_block(part->columns[filter->column], block);
    Verdict verdict = column_test_verdict(&filter->test, data.extremes);
    if (verdict == VERDICT_NONE)
        *mask = (Mask){0};
    if (verdict != VERDICT_SOME)
        return verdict == VERDICT_ALL;
    column_test_keep(&filter->test, &data, kernels, mask);
    return mask_any(mask);
}
