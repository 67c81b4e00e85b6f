#include "cube/answer/row_set.h"

#include "cube/store/selection.h"

enum {
    TASK_BLOCKS = 32
};

static RowSet *row_set_new(const Cube *cube)
{
    RowSet *set = g_new(RowSet, 1);
    *set = (RowSet){g_ptr_array_new_with_free_func(g_free), .charge.budget = cube->budget};
    return set;
}

void row_set_free(RowSet *set)
{
    charge_clear(&set->charge);
    g_ptr_array_unref(set->blocks);
    g_free(set);
}

typedef struct {
    const Cube *cube;
    RowSet **found; /* for each task, its rows, or NULL */
    const Sieve *sieve;
    const GArray *stretches;
    const RowSet *set;
    const OrderKey *key;
    KeyRange range;
    Histogram *histograms; /* for each worker */
} Job;

static void job_keep(Job *job, size_t task, const Part *part, size_t block, const Mask *mask)
{
    BlockRows rows = {part, block, job->cube->kernels->count(mask->words), *mask};
    if (!rows.count)
        return;
    RowSet *found = job->found[task] = job->found[task] ? job->found[task] : row_set_new(job->cube);
    if (!charge_add(&found->charge, sizeof rows + 4 * sizeof(void *)))
        return;
    g_ptr_array_add(found->blocks, g_memdup2(&rows, sizeof rows));
    found->count += rows.count;
}

static RowSet *job_collect(Job *job, size_t tasks, Task *task)
{
    g_autofree RowSet **found = g_new0(RowSet *, tasks + 1);
    job->found = found;
    workers_run(job->cube->workers, tasks, task, job);
    g_autoptr(RowSet) set = row_set_new(job->cube);
    for (size_t i = 0; i < tasks; i++) {
        if (!found[i])
            continue;
        g_ptr_array_extend_and_steal(set->blocks, found[i]->blocks);
        set->count += found[i]->count;
        charge_move(&set->charge, &found[i]->charge, found[i]->charge.bytes);
        g_free(found[i]);
    }
    return budget_goes_on(job->cube->budget) ? g_steal_pointer(&set) : NULL;
}

static void sieve_stretch(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    Job *job = data;
    const Stretch *stretch = &g_array_index(job->stretches, Stretch, task);
    Mask mask;
    for (size_t block = stretch->first; block < stretch->end; block++) {
        if (block % 8 == 0 && !budget_goes_on(job->cube->budget))
            return;
        if (sieve_block(job->sieve, stretch->piece, block, &mask))
            job_keep(job, task, stretch->piece->part, block, &mask);
    }
}

RowSet *row_set_sieve(const Cube *cube, const Sieve *sieve, const GArray *pieces)
{
    g_autoptr(GArray) stretches = stretches_of((const Piece *)pieces->data, pieces->len);
    return job_collect(&(Job){.cube = cube, .sieve = sieve, .stretches = stretches}, stretches->len,
                       sieve_stretch);
}

static Block block_of(const BlockRows *rows, const Field *field)
{
    return strip_block(rows->part->columns[field->column->index], rows->block);
}

KeyRange row_set_range(const RowSet *set, const Cube *cube, const OrderKey *key, bool *blanks)
{
    const Field *field = key->field;
    Extremes extremes = EXTREMES_NONE;
    for (guint i = 0; i < set->blocks->len; i++)
        extremes_add(&extremes, block_of(set->blocks->pdata[i], field).extremes);
    *blanks = extremes.has_blank;
    if (extremes.min > extremes.max)
        return (KeyRange){0, 0};
    if (field->type.kind == TYPE_TEXT)
        extremes = (Extremes){0, (Datum)cube->dictionaries[field->column->index]->count - 1, false};
    else if (field->kind == FIELD_DAY)
        extremes = (Extremes){1, 31, false};
    else
        extremes =
            (Extremes){datum_of_field(field, extremes.min), datum_of_field(field, extremes.max), false};
    uint64_t a = datum_sort_key(extremes.min, key->descending),
             b = datum_sort_key(extremes.max, key->descending);
    return (KeyRange){MIN(a, b), MAX(a, b)};
}

static void read_keys(const Job *job, const BlockRows *rows, Selection *selection, uint64_t *keys)
{
    const Field *field = job->key->field;
    Block block = block_of(rows, field);
    Datum *data = (Datum *)keys;
    selection->mask = rows->mask;
    size_t n = selection_begin(selection, job->cube->kernels);
    selection_field(selection, field, &block, data);
    if (field->type.kind == TYPE_TEXT) {
        const uint32_t *ranks = dictionary_ranks(job->cube->dictionaries[field->column->index]);
        for (size_t i = 0; i < n; i++)
            data[i] = data[i] == DATUM_BLANK ? DATUM_BLANK : ranks[data[i]];
    }
    bool descending = job->key->descending;
    for (size_t i = 0; i < n; i++)
        keys[i] = datum_sort_key(data[i], descending);
}

static size_t tasks_of(const RowSet *set)
{
    return (set->blocks->len + TASK_BLOCKS - 1) / TASK_BLOCKS;
}

static size_t task_end(const RowSet *set, size_t task)
{
    return MIN(set->blocks->len, (task + 1) * TASK_BLOCKS);
}

static void count_keys(void *data, size_t task, size_t worker)
{
    const Job *job = data;
    size_t *counts = job->histograms[worker].counts;
    uint64_t keys[BLOCK_ROOM], low = job->range.low;
    int shift = job->histograms->shift;
    Selection selection;
    for (size_t b = task * TASK_BLOCKS; b < task_end(job->set, task) && budget_goes_on(job->cube->budget);
         b++) {
        read_keys(job, job->set->blocks->pdata[b], &selection, keys);
        for (size_t i = 0, n = selection.count; i < n; i++)
            counts[keys[i] == UINT64_MAX ? HISTOGRAM_BLANKS : (keys[i] - low) >> shift]++;
    }
}

Histogram *row_set_histogram(const RowSet *set, const Cube *cube, const OrderKey *key, KeyRange range)
{
    size_t threads = workers_count(cube->workers);
    g_autofree Histogram *histograms = g_new0(Histogram, threads);
    histograms->range = range;
    histograms->shift = MAX(0, (int)g_bit_storage(range.high - range.low) - HISTOGRAM_BITS);
    workers_run(cube->workers, tasks_of(set), count_keys,
                &(Job){.cube = cube, .set = set, .key = key, .range = range, .histograms = histograms});
    for (size_t worker = 1; worker < threads; worker++)
        for (size_t i = 0; i <= HISTOGRAM_BLANKS; i++)
            histograms->counts[i] += histograms[worker].counts[i];
    return budget_goes_on(cube->budget) ? g_steal_pointer(&histograms) : NULL;
}

KeyRange histogram_range(const Histogram *histogram, size_t first, size_t last)
{
    KeyRange all = histogram->range;
    unsigned __int128 low = all.low + ((unsigned __int128)first << histogram->shift);
    unsigned __int128 past = all.low + ((unsigned __int128)(last + 1) << histogram->shift);
    return (KeyRange){first == HISTOGRAM_BLANKS ? UINT64_MAX
                                                : (uint64_t)MIN(low, (unsigned __int128)all.high + 1),
                      last == HISTOGRAM_BLANKS ? UINT64_MAX : (uint64_t)MIN(past - 1, all.high)};
}

static void keep_by_keys(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    Job *job = data;
    uint64_t keys[BLOCK_ROOM];
    Selection selection;
    for (size_t b = task * TASK_BLOCKS; b < task_end(job->set, task) && budget_goes_on(job->cube->budget);
         b++) {
        const BlockRows *rows = job->set->blocks->pdata[b];
        Mask passed = {0}, mask;
        read_keys(job, rows, &selection, keys);
        for (size_t i = 0; i < selection.count; i++)
            if (keys[i] - job->range.low <= job->range.high - job->range.low)
                mask_add(&passed, i);
        job->cube->kernels->spread(passed.words, rows->mask.words, mask.words);
        job_keep(job, task, rows->part, rows->block, &mask);
    }
}

/* Where keys follow a column's data, a range of them is a test that the kernels can run. */
static void keep_by_data(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    Job *job = data;
    Datum a = datum_of_sort_key(job->range.low, job->key->descending),
          b = datum_of_sort_key(job->range.high, job->key->descending);
    g_autoptr(GArray) interval = g_array_append_vals(intervals_new(), &(Interval){MIN(a, b), MAX(a, b)}, 1);
    Filter filter = {.column = job->key->field->column->index, .test = {.intervals = interval}};
    for (size_t i = task * TASK_BLOCKS; i < task_end(job->set, task) && budget_goes_on(job->cube->budget);
         i++) {
        const BlockRows *rows = job->set->blocks->pdata[i];
        Mask mask = rows->mask;
        if (filter_keep(&filter, rows->part, rows->block, job->cube->kernels, &mask))
            job_keep(job, task, rows->part, rows->block, &mask);
    }
}

RowSet *row_set_within(const RowSet *set, const Cube *cube, const OrderKey *key, KeyRange range)
{
    bool plain =
        key->field->kind == FIELD_COLUMN && key->field->type.kind != TYPE_TEXT && range.high != UINT64_MAX;
    return job_collect(&(Job){.cube = cube, .set = set, .key = key, .range = range}, tasks_of(set),
                       plain ? keep_by_data : keep_by_keys);
}
