/* A query with `list`. A page of a long list is found without sorting the list: a histogram of the first key
 * shows which of its values the page has, and only the rows with those go on. */
#include "cube/answer/answer.h"
#include "cube/answer/row_set.h"

/* Sorting this many rows beside a page's costs less than another round of narrowing. */
enum {
    SPARE_ROWS = 2048
};

typedef struct {
    const Part *part;
    size_t row;
} RowRef;

typedef struct {
    const Cube *cube;
    const Grouping *grouping;
    GArray *page;       /* of RowRef, in order */
    const RowRef *rows; /* those being sorted, */
    size_t first_key;   /* which tie on the keys before this */
} List;

static Datum datum_at(const Cube *cube, RowRef ref, const Field *field)
{
    return datum_of_field(field, strip_get(ref.part->columns[field->column->index], ref.row, cube->kernels));
}

static void sort_keys(void *data, size_t level, SortEntry *entries, size_t n)
{
    const List *list = data;
    const OrderKey *key = &g_array_index(list->grouping->order, OrderKey, list->first_key + level);
    for (size_t i = 0; i < n; i++) {
        if (!budget_allows_step(list->cube->budget, i))
            return;
        entries[i].key = (uint64_t)datum_at(list->cube, list->rows[entries[i].item], key->field);
    }
    cube_order(list->cube, key->field, key->descending, entries, n);
}

/* Appends the rows of a set that stand in a window of the cube's own order. */
static void append_rows(GArray *rows, const RowSet *set, Window window)
{
    size_t place = 0;
    for (guint i = 0; i < set->blocks->len && place < window.to; i++) {
        const BlockRows *block = set->blocks->pdata[i];
        if (place + block->count <= window.from) {
            place += block->count;
            continue;
        }
        if (!budget_goes_on(set->charge.budget))
            return;
        MASK_EACH (row, block->mask.words) {
            if (place >= window.from && place < window.to)
                g_array_append_vals(rows, &(RowRef){block->part, block->block * BLOCK_ROWS + row}, 1);
            place++;
        }
    }
}

static void sort_into_page(List *list, const RowSet *set, size_t key, Window window)
{
    g_auto(Charge) charge = {.budget = list->cube->budget};
    if (!charge_set(&charge, set->count * sizeof(RowRef)))
        return;
    g_autoptr(GArray) rows = g_array_sized_new(FALSE, FALSE, sizeof(RowRef), (guint)set->count);
    append_rows(rows, set, (Window){0, set->count});
    list->rows = (const RowRef *)rows->data;
    list->first_key = key;
    g_autofree SortEntry *entries = sort_window(set->count, window.from, window.to,
                                                list->grouping->order->len - key, sort_keys, list, &charge);
    for (size_t i = window.from; entries && i < window.to && budget_allows_step(charge.budget, i); i++)
        g_array_append_val(list->page, list->rows[entries[i].item]);
}

static bool is_few(size_t count, Window window)
{
    return count <= 2 * (window.to - window.from) + SPARE_ROWS;
}

static void find_page(List *list, const RowSet *set, size_t key, const KeyRange *known, Window window);

/* Finds the part of the window that lies in some buckets, whose rows stand at `places`. */
static void find_in_buckets(List *list, const RowSet *set, size_t key, KeyRange range, Window places,
                            Window window)
{
    if (places.from == places.to)
        return;
    const OrderKey *order = &g_array_index(list->grouping->order, OrderKey, key);
    g_autoptr(RowSet) some =
        places.to - places.from < set->count ? row_set_within(set, list->cube, order, range) : NULL;
    if (!budget_goes_on(list->cube->budget))
        return;
    Window within = {MAX(window.from, places.from) - places.from, MIN(window.to, places.to) - places.from};
    if (range.low == range.high)
        find_page(list, some ? some : set, key + 1, NULL, within);
    else
        find_page(list, some ? some : set, key, &range, within);
}

/* Appends a window of a set's rows, which tie on the keys before `key`. `known` may bound that key. */
static void find_page(List *list, const RowSet *set, size_t key, const KeyRange *known, Window window)
{
    if (key == list->grouping->order->len) {
        append_rows(list->page, set, window);
        return;
    }
    if (is_few(set->count, window)) {
        sort_into_page(list, set, key, window);
        return;
    }
    const OrderKey *order = &g_array_index(list->grouping->order, OrderKey, key);
    bool blanks = false;
    KeyRange range = known ? *known : row_set_range(set, list->cube, order, &blanks);
    if (range.low == range.high && !blanks) {
        find_page(list, set, key + 1, NULL, window);
        return;
    }
    g_autofree Histogram *histogram = row_set_histogram(set, list->cube, order, range);
    if (!histogram)
        return;
    const size_t *counts = histogram->counts;
    size_t first = 0, start = 0;
    while (start + counts[first] <= window.from)
        start += counts[first++];
    size_t last = first, end = start + counts[first];
    while (end < window.to)
        end += counts[++last];
    if (first == last || is_few(end - start, window)) {
        find_in_buckets(list, set, key, histogram_range(histogram, first, last), (Window){start, end},
                        window);
        return;
    }
    Window middle = {start + counts[first], end - counts[last]};
    find_in_buckets(list, set, key, histogram_range(histogram, first, first), (Window){start, middle.from},
                    window);
    find_in_buckets(list, set, key, histogram_range(histogram, first + 1, last - 1), middle, window);
    find_in_buckets(list, set, key, histogram_range(histogram, last, last), (Window){middle.to, end}, window);
}

static RowSet *find_rows(const Cube *cube, const Query *query, const Grouping *grouping, size_t *bytes,
                         GError **error)
{
    g_autoptr(Sieve) sieve = sieve_new(cube, query->where, error);
    if (!sieve)
        return NULL;
    g_autoptr(GArray) pieces = g_array_sized_new(FALSE, FALSE, sizeof(Piece), 1);
    g_autoptr(GPtrArray) strips = g_ptr_array_new();
    for (guint i = 0; i < grouping->cells->len; i++) {
        const GArray *dates = g_array_index(grouping->cells, DateCell, i).dates;
        if (!segment_dates_check(cube, (const Date *)dates->data, dates->len, error))
            return NULL;
        for (SegmentDates at = {0}; segment_dates_next(&at, cube, (const Date *)dates->data, dates->len);) {
            if (!cube_reach(cube, at.segment, error))
                return NULL;
            sieve_add_pieces(sieve, &at, NULL, pieces, strips);
        }
    }
    if (!cube_verify(cube, strips, bytes, error))
        return NULL;
    g_autoptr(RowSet) set = row_set_sieve(cube, sieve, pieces);
    return budget_check(cube->budget, error) ? g_steal_pointer(&set) : NULL;
}

/* Of these columns only the first of the order is scanned, so only it adds to `bytes`. */
static bool verify_columns(const Cube *cube, const Grouping *grouping, const RowSet *set, size_t *bytes,
                           GError **error)
{
    g_autoptr(GPtrArray) scanned = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    const Part *previous = NULL;
    for (guint b = 0; b < set->blocks->len; b++) {
        const Part *part = ((const BlockRows *)set->blocks->pdata[b])->part;
        for (guint i = 0; part != previous && i < grouping->fields->len; i++)
            strips_need(others, part->columns[((const Field *)grouping->fields->pdata[i])->column->index]);
        for (guint i = 0; part != previous && i < grouping->order->len; i++)
            strips_need(i ? others : scanned,
                        part->columns[g_array_index(grouping->order, OrderKey, i).field->column->index]);
        previous = part;
    }
    return cube_verify(cube, scanned, bytes, error) && cube_verify(cube, others, NULL, error);
}

static void write_page(const List *list, Table *table, Value *cells)
{
    const Cube *cube = list->cube;
    const GPtrArray *fields = list->grouping->fields;
    for (guint i = 0; i < list->page->len && budget_goes_on(cube->budget); i++) {
        for (guint f = 0; f < fields->len; f++) {
            const Field *field = fields->pdata[f];
            Datum datum = datum_at(cube, g_array_index(list->page, RowRef, i), field);
            *cells++ = table_keep_within(table, field->type, cube_value(cube, field, datum), cube->budget);
        }
    }
}

bool answer_list(const Cube *cube, const Query *query, Result *result, GError **error)
{
    const Grouping *grouping = query->groupings->pdata[0];
    g_autoptr(RowSet) set = find_rows(cube, query, grouping, &result->scanned, error);
    if (!set || !verify_columns(cube, grouping, set, &result->scanned, error))
        return false;
    result->count = (int64_t)set->count;
    Window window = window_of(query, set->count);
    size_t n = window.to - window.from;
    Value *cells = result_add_rows(result, 0, n, cube->budget, error);
    if (!cells)
        return false;
    g_auto(Charge) charge = {.budget = cube->budget};
    if (n && charge_set(&charge, n * sizeof(RowRef))) {
        g_autoptr(GArray) page = g_array_sized_new(FALSE, FALSE, sizeof(RowRef), (guint)n);
        List list = {.cube = cube, .grouping = grouping, .page = page};
        find_page(&list, set, 0, NULL, window);
        write_page(&list, result->tables->pdata[0], cells);
    }
    return budget_check(cube->budget, error);
}
