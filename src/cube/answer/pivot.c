/* A query with `by` and `measures`: each grouping's sheet, narrowed by `having`, ordered and cut to its page.
 */
#include "cube/answer/answer.h"
#include "cube/answer/sheet.h"
#include "query/date_rules.h"

typedef struct {
    const Query *query;
    Budget *budget;
    Terms terms;
    GHashTable *by_measure; /* a Term for each measure that is shown or tested */

    Sheet *sheet; /* of the grouping in hand */
    SheetColumn *order_columns;
    bool unsettled; /* whether the first level of a measure has failed to tell any values apart */
    const SheetRow *row;
} Pivot;

static void add_measure(Pivot *pivot, const Measure *measure)
{
    g_hash_table_insert(pivot->by_measure, (void *)measure, (void *)terms_add(&pivot->terms, measure));
}

static void pivot_init(Pivot *pivot, const Cube *cube, const Query *query)
{
    *pivot = (Pivot){.query = query, .budget = cube->budget, .by_measure = g_hash_table_new(NULL, NULL)};
    terms_init(&pivot->terms, cube);
    for (guint i = 0; i < query->measures->len; i++)
        add_measure(pivot, query->measures->pdata[i]);
    if (!pivot->terms.passes->len)
        terms_add_pass(&pivot->terms, query->members == OVER_TIME_POOL ? PASS_POOL : PASS_LAST, NULL);
    for (guint i = 0; i < pivot->terms.passes->len; i++)
        terms_pass(&pivot->terms, i)->shown = true;
    g_autoptr(GPtrArray) read = query_measures_read(query);
    for (guint i = query->measures->len; i < read->len; i++)
        add_measure(pivot, read->pdata[i]);
}

static void pivot_clear(Pivot *pivot)
{
    g_hash_table_unref(pivot->by_measure);
    terms_clear(&pivot->terms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pivot, pivot_clear)

static Value tested_value(const Condition *leaf, void *data)
{
    Pivot *pivot = data;
    return term_value(&pivot->terms, g_hash_table_lookup(pivot->by_measure, leaf->measure),
                      &pivot->row->tallies);
}

static void apply_having(Pivot *pivot)
{
    GArray *rows = pivot->sheet->rows;
    guint kept = 0;
    for (guint i = 0; i < rows->len && budget_goes_on(pivot->budget); i++) {
        pivot->row = sheet_row(pivot->sheet, i);
        if (condition_holds(pivot->query->having, tested_value, pivot))
            g_array_index(rows, SheetRow, kept++) = *pivot->row;
    }
    g_array_set_size(rows, kept);
}

/* A measure takes three levels of a sort: its value cut to 64 bits, which settles nearly all, and then the
 * upper and lower halves of one that did not fit. */
enum {
    LEVELS_PER_KEY = 3
};

static uint64_t measure_key(Type type, const Value *value, size_t level, bool descending)
{
    if (value->state != VALUE_SET && level > 0)
        return value->state;
    if (value->state != VALUE_SET || type.kind == TYPE_FLOAT)
        return datum_sort_key(datum_of_value(type, value), descending);
    if (level == 0)
        return datum_sort_key((Datum)CLAMP(value->number, DATUM_MIN, DATUM_MAX), descending);
    if (level == 1)
        return datum_sort_key((Datum)(value->number >> 64), descending);
    return descending ? ~(uint64_t)value->number : (uint64_t)value->number;
}

static void measure_keys(Pivot *pivot, const OrderKey *key, size_t level, SortEntry *entries, size_t n)
{
    const Term *term = g_hash_table_lookup(pivot->by_measure, key->measure);
    Type type = key->measure->type;
    if (level > 0 && !pivot->unsettled)
        return;
    for (size_t i = 0; i < n && budget_allows_step(pivot->budget, i); i++) {
        Value value = term_value(&pivot->terms, term, &sheet_row(pivot->sheet, entries[i].item)->tallies);
        if (type.kind == TYPE_TEXT && value.state == VALUE_SET) {
            Dictionary *dictionary = pivot->terms.cube->dictionaries[key->measure->field->column->index];
            value = VALUE_NUMBER(dictionary_ranks(dictionary)[dictionary_find(dictionary, value.text)]);
        }
        pivot->unsettled |=
            value.state > VALUE_BLANK || (value.state == VALUE_SET && type.kind != TYPE_FLOAT &&
                                          (value.number < DATUM_MIN || value.number > DATUM_MAX));
        entries[i].key = measure_key(type, &value, level, key->descending);
    }
}

static void sort_keys(void *data, size_t level, SortEntry *entries, size_t n)
{
    Pivot *pivot = data;
    const OrderKey *key = &g_array_index(pivot->sheet->grouping->order, OrderKey, level / LEVELS_PER_KEY);
    if (key->measure) {
        measure_keys(pivot, key, level % LEVELS_PER_KEY, entries, n);
    } else if (level % LEVELS_PER_KEY == 0) {
        SheetColumn column = pivot->order_columns[level / LEVELS_PER_KEY];
        for (size_t i = 0; i < n; i++) {
            if (!budget_allows_step(pivot->budget, i))
                return;
            entries[i].key = (uint64_t)sheet_datum(sheet_row(pivot->sheet, entries[i].item), column);
        }
        cube_order(pivot->terms.cube, key->field, key->descending, entries, n);
    }
}

static SortEntry *sort_rows(Pivot *pivot, Window window)
{
    const GArray *order = pivot->sheet->grouping->order;
    g_autofree SheetColumn *columns = g_new0(SheetColumn, order->len + 1);
    for (guint i = 0; i < order->len; i++)
        if (g_array_index(order, OrderKey, i).field)
            columns[i] = sheet_column(pivot->sheet, g_array_index(order, OrderKey, i).field);
    pivot->order_columns = columns;
    return sort_window(pivot->sheet->rows->len, window.from, window.to, (size_t)order->len * LEVELS_PER_KEY,
                       sort_keys, pivot, &pivot->sheet->charge);
}

static void write_rows(Pivot *pivot, const SortEntry *entries, size_t n, Table *table, Value *cells)
{
    Sheet *sheet = pivot->sheet;
    const GPtrArray *fields = sheet->grouping->fields;
    size_t width = table->columns->len;
    for (guint f = 0; f < fields->len && budget_goes_on(pivot->budget); f++) {
        const Field *field = fields->pdata[f];
        SheetColumn column = sheet_column(sheet, field);
        Datum previous = DATUM_BLANK;
        Value value = VALUE_NONE;
        for (size_t i = 0; i < n && budget_allows_step(pivot->budget, i); i++) {
            Datum datum = sheet_datum(sheet_row(sheet, entries[i].item), column);
            if (datum != previous)
                value = table_keep_within(table, field->type, cube_value(sheet->cube, field, datum),
                                          pivot->budget);
            previous = datum;
            cells[i * width + f] = value;
        }
    }
    for (guint m = 0; m < pivot->query->measures->len && budget_goes_on(pivot->budget); m++) {
        const Measure *measure = pivot->query->measures->pdata[m];
        const Term *term = g_hash_table_lookup(pivot->by_measure, measure);
        for (size_t i = 0; i < n && budget_allows_step(pivot->budget, i); i++)
            cells[i * width + fields->len + m] = table_keep_within(
                table, measure->type,
                term_value(&pivot->terms, term, &sheet_row(sheet, entries[i].item)->tallies), pivot->budget);
    }
}

static bool answer_grouping(Pivot *pivot, guint index, Result *result, GError **error)
{
    const Query *query = pivot->query;
    g_autoptr(Sheet) sheet = sheet_fill(query, query->groupings->pdata[index], &pivot->terms, error);
    if (!sheet)
        return false;
    pivot->sheet = sheet;
    result->scanned += sheet->scanned;
    Window window = {0, sheet->rows->len};
    if (index == 0) {
        if (query->having)
            apply_having(pivot);
        result->count = sheet->rows->len;
        window = window_of(query, sheet->rows->len);
    }
    Value *cells = result_add_rows(result, index, window.to - window.from, pivot->budget, error);
    if (!cells)
        return false;
    g_autofree SortEntry *entries = sort_rows(pivot, window);
    if (entries)
        write_rows(pivot, entries + window.from, window.to - window.from, result->tables->pdata[index],
                   cells);
    return budget_check(pivot->budget, error);
}

bool answer_pivot(const Cube *cube, const Query *query, Result *result, GError **error)
{
    g_auto(Pivot) pivot;
    pivot_init(&pivot, cube, query);
    for (guint i = 0; i < query->groupings->len; i++)
        if (!answer_grouping(&pivot, i, result, error))
            return false;
    if (pivot.terms.overflowed)
        return error_set(error, DAYBOOK_ERROR_LIMIT, "a measure's value has more than 38 digits");
    return true;
}
