#include "cube/scan/intervals.h"

#include "base/text.h"

enum {
    SEARCH_STEPS = 256
};

GArray *intervals_new(void)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(Interval), 2);
}

/* Extends the last interval where it can, so that a run of codes takes no more room than one. */
static void add(GArray *intervals, Datum low, Datum high)
{
    Interval *last = intervals->len ? &g_array_index(intervals, Interval, intervals->len - 1) : NULL;
    if (low > high)
        return;
    if (last && last->high < low && last->high + 1 == low)
        last->high = high;
    else
        g_array_append_vals(intervals, &(Interval){low, high}, 1);
}

static void low_keys(void *intervals, G_GNUC_UNUSED size_t level, SortEntry *entries, size_t n)
{
    for (size_t i = 0; i < n; i++)
        entries[i].key = (uint64_t)((const Interval *)intervals)[entries[i].item].low ^ UINT64_C(1) << 63;
}

static void sort_intervals(GArray *intervals, Budget *budget)
{
    Interval *all = (Interval *)intervals->data;
    size_t n = intervals->len, in_order = 1;
    while (in_order < n && all[in_order - 1].low <= all[in_order].low)
        in_order++;
    if (in_order >= n)
        return;
    g_auto(Charge) charge = {.budget = budget};
    g_autofree SortEntry *entries = sort_window(n, 0, n, 1, low_keys, all, &charge);
    if (!entries || !charge_add(&charge, n * sizeof *all)) {
        g_array_set_size(intervals, 0);
        return;
    }
    g_autofree Interval *unsorted = g_memdup2(all, n * sizeof *all);
    for (size_t i = 0; i < n; i++)
        all[i] = unsorted[entries[i].item];
}

void intervals_tidy(GArray *intervals, Budget *budget)
{
    sort_intervals(intervals, budget);
    Interval *all = (Interval *)intervals->data;
    guint n = 0;
    for (guint i = 0; i < intervals->len; i++) {
        if (n && (all[n - 1].high == DATUM_MAX || all[i].low <= all[n - 1].high + 1))
            all[n - 1].high = MAX(all[n - 1].high, all[i].high);
        else
            all[n++] = all[i];
    }
    g_array_set_size(intervals, n);
}

void intervals_invert(GArray *intervals)
{
    Interval *all = (Interval *)intervals->data;
    Datum from = DATUM_BLANK;
    bool open = true;
    guint n = 0;
    for (guint i = 0; i < intervals->len; i++) {
        Interval gap = all[i];
        if (gap.low > from)
            all[n++] = (Interval){from, gap.low - 1};
        open = gap.high < DATUM_MAX;
        from = gap.high + open;
    }
    g_array_set_size(intervals, n);
    if (open)
        add(intervals, from, DATUM_MAX);
}

/* Whether a text sorts after all that pass the leaf (1), before them (-1) or among them (0). */
static int side_of(const Condition *leaf, const char *text)
{
    if (condition_leaf_holds(leaf, &VALUE_TEXT(text)))
        return 0;
    if (leaf->kind == CONDITION_STARTS)
        return text_compare(text, leaf->values->text) < 0 ? -1 : 1;
    return leaf->kind == CONDITION_GT || leaf->kind == CONDITION_GTE ? -1 : 1;
}

static uint32_t first_on_side(const Leaf *texts, const Condition *leaf, int side)
{
    uint32_t low = 0, high = texts->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (side_of(leaf, leaf_text(texts, texts->order[middle])) < side)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Charges for the intervals that the next steps of a search may add, in an array that doubles. */
static bool may_search_on(const GArray *intervals, size_t step, Charge *charge)
{
    return step % SEARCH_STEPS ||
           (charge_set(charge, 2 * sizeof(Interval) * (intervals->len + SEARCH_STEPS)) &&
            budget_goes_on(charge->budget));
}

static void add_texts(GArray *intervals, const Dictionary *dictionary, const Condition *leaf, Budget *budget)
{
    g_auto(Charge) charge = {.budget = budget};
    for (const Leaf *texts = dictionary->leaves; texts < dictionary->leaves + dictionary->n_leaves; texts++) {
        if (leaf->kind == CONDITION_CONTAINS) {
            for (uint32_t i = 0; i < texts->count && may_search_on(intervals, i, &charge); i++)
                if (text_contains(leaf_text(texts, i), leaf->values->text))
                    add(intervals, texts->first + i, texts->first + i);
            continue;
        }
        for (uint32_t i = first_on_side(texts, leaf, 0), end = first_on_side(texts, leaf, 1);
             i < end && may_search_on(intervals, i, &charge); i++)
            add(intervals, texts->first + texts->order[i], texts->first + texts->order[i]);
    }
}

static void add_days_of_month(GArray *intervals, Extremes extremes, const Condition *leaf)
{
    Type type = leaf->field->column->type;
    bool passes[32];
    for (int day = 1; day <= 31; day++)
        passes[day] = condition_leaf_holds(leaf, &VALUE_NUMBER(day));
    if (extremes.min > extremes.max)
        return;
    for (Date date = datum_to_date(type, extremes.min); date <= datum_to_date(type, extremes.max); date++)
        if (passes[date_to_civil(date).day])
            add(intervals, datum_of_date(type, date), datum_of_date(type, date + 1) - 1);
}

/* The column's data for which the field lies from `low` to `high`. */
static void add_field_range(GArray *intervals, const Field *field, Datum low, Datum high)
{
    Datum from = datum_reaching(field, low);
    Datum past = high == DATUM_MAX ? DATUM_BLANK : datum_reaching(field, high + 1);
    if (from != DATUM_BLANK)
        add(intervals, from, past == DATUM_BLANK ? DATUM_MAX : past - 1);
}

static void add_compared(GArray *intervals, const Condition *leaf, const Value *value)
{
    Datum datum = datum_of_value(leaf->field->type, value);
    if (leaf->kind == CONDITION_IN)
        add_field_range(intervals, leaf->field, datum, datum);
    else if (leaf->kind == CONDITION_LT || leaf->kind == CONDITION_LTE)
        add_field_range(intervals, leaf->field, DATUM_MIN, datum - (leaf->kind == CONDITION_LT));
    else if (leaf->kind == CONDITION_GTE || datum < DATUM_MAX)
        add_field_range(intervals, leaf->field, datum + (leaf->kind == CONDITION_GT), DATUM_MAX);
}

GArray *intervals_of(const Cube *cube, const Condition *leaf, Charge *charge)
{
    const Field *field = leaf->field;
    const Dictionary *dictionary = cube->dictionaries[field->column->index];
    GArray *intervals = intervals_new();
    if (leaf->kind == CONDITION_STATE) {
        add(intervals, DATUM_BLANK, DATUM_BLANK);
    } else if (field->kind == FIELD_DAY) {
        add_days_of_month(intervals, cube->extremes[field->column->index], leaf);
    } else if (field->type.kind != TYPE_TEXT) {
        for (size_t i = 0; i < leaf->n_values; i++)
            add_compared(intervals, leaf, &leaf->values[i]);
    } else if (leaf->kind != CONDITION_IN) {
        add_texts(intervals, dictionary, leaf, cube->budget);
    } else {
        for (size_t i = 0; i < leaf->n_values; i++) {
            Datum code = dictionary_find(dictionary, leaf->values[i].text);
            if (code != DATUM_BLANK)
                add(intervals, code, code);
        }
    }
    charge_add(charge, 2 * sizeof(Interval) * intervals->len);
    intervals_tidy(intervals, cube->budget);
    return intervals;
}
