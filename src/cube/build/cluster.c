#include "cube/build/cluster.h"

#include "base/memory.h"

/* A column with more values than this makes no runs. */
#define MANY_VALUES (1 << 16)

static void add_once(GPtrArray *columns, const Column *column)
{
    if (!g_ptr_array_find(columns, column, NULL))
        g_ptr_array_add(columns, (void *)column);
}

static GPtrArray *stated_columns(const CubeModel *model)
{
    GPtrArray *columns = g_ptr_array_new();
    add_once(columns, model->date);
    for (guint i = 0; i < model->cluster->len; i++)
        add_once(columns, model->cluster->pdata[i]);
    for (guint h = 0; !model->cluster->len && h < model->hierarchies->len; h++) {
        const GPtrArray *levels = ((const Hierarchy *)model->hierarchies->pdata[h])->levels;
        for (guint i = 0; i < levels->len; i++) {
            const Field *level = levels->pdata[i];
            if (level->kind == FIELD_COLUMN)
                add_once(columns, level->column);
        }
    }
    return columns;
}

bool cluster_is_stated(const CubeModel *model, size_t column)
{
    g_autoptr(GPtrArray) columns = stated_columns(model);
    return g_ptr_array_find(columns, model->columns->pdata[column], NULL);
}

typedef struct {
    const Column *column;
    size_t values;
} Candidate;

/* Up to MANY_VALUES, in a sample. */
static size_t count_values(const Datum *data, const uint32_t *items, size_t n)
{
    size_t step = n / MANY_VALUES + 1;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < n; i += step)
        g_hash_table_add(seen, (void *)&data[items[i]]);
    size_t values = g_hash_table_size(seen);
    return values * 4 > n / step ? MANY_VALUES : values;
}

static int compare_candidates(const void *a, const void *b)
{
    const Candidate *x = a, *y = b;
    return x->values != y->values ? (x->values > y->values) - (x->values < y->values)
                                  : (int)x->column->index - (int)y->column->index;
}

static void add_small_columns(GPtrArray *columns, const CubeModel *model, const Rows *rows,
                              const uint32_t *items, size_t n)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < model->columns->len; i++) {
        Candidate candidate = {model->columns->pdata[i], MANY_VALUES};
        if (!g_ptr_array_find(columns, candidate.column, NULL))
            candidate.values = count_values(rows->columns[i], items, n);
        if (candidate.values > 1 && candidate.values < MANY_VALUES)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);
    for (guint i = 0; i < candidates->len; i++)
        add_once(columns, g_array_index(candidates, Candidate, i).column);
}

typedef struct {
    const Rows *rows;
    const GPtrArray *columns;
} Order;

static void sort_keys(void *data, size_t level, SortEntry *entries, size_t n)
{
    const Order *order = data;
    const Datum *column = order->rows->columns[((const Column *)order->columns->pdata[level])->index];
    /* Sorting a handful of rows makes no run worth having. The dates must be in order whatever their number.
     */
    if (level > 0 && n < 16)
        return;
    for (size_t i = 0; i < n; i++)
        entries[i].key = (uint64_t)column[entries[i].item] ^ (uint64_t)INT64_MIN;
}

void cluster_sort(const CubeModel *model, const Rows *rows, uint32_t *items, size_t n)
{
    g_autoptr(GPtrArray) columns = stated_columns(model);
    add_small_columns(columns, model, rows, items, n);
    g_autofree SortEntry *entries = LARGE_NEW(SortEntry, n);
    for (size_t i = 0; i < n; i++)
        entries[i].item = items[i];
    sort_entries(entries, n, columns->len, sort_keys, &(Order){rows, columns});
    for (size_t i = 0; i < n; i++)
        items[i] = entries[i].item;
}
