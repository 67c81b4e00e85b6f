#include "cube/answer/sheet.h"

/* A fold scans as many dates at once as give about this many groups. */
#define FOLD_BATCH_GROUPS 1000000
#define BATCH_GROUPS 1024

void sheet_free(Sheet *sheet)
{
    g_ptr_array_unref(sheet->fields);
    g_array_unref(sheet->rows);
    g_clear_pointer(&sheet->numbers, key_table_free);
    g_ptr_array_unref(sheet->memory);
    charge_clear(&sheet->charge);
    charge_clear(&sheet->numbers_charge);
    g_free(sheet);
}

static void *keep(Sheet *sheet, void *memory)
{
    g_ptr_array_add(sheet->memory, memory);
    return memory;
}

static const DateCell *cell_at(const Sheet *sheet, size_t cell)
{
    return &g_array_index(sheet->grouping->cells, DateCell, cell);
}

/* Some of the groups that one pass gave for one cell. */
typedef struct {
    size_t pass, cell, count;
    const Datum *keys;
    const uint64_t *words;
} Batch;

/* Finds each group's row: a new number for a new row if `adds`, else KEY_MISSING. */
static bool number_groups(Sheet *sheet, const Batch *batch, bool adds, uint32_t *numbers)
{
    size_t n = batch->count, width = sheet->fields->len;
    if (!sheet->numbers) {
        for (size_t i = 0; i < n; i++)
            numbers[i] = (uint32_t)(sheet->rows->len + i);
        return true;
    }
    if (!charge_set(&sheet->numbers_charge, key_table_bytes(sheet->numbers, n)))
        return false;
    g_autofree uint32_t *words = g_new(uint32_t, n * sheet->numbers->width);
    for (size_t i = 0; i < n; i++) {
        words[i] = (uint32_t)batch->cell;
        for (size_t f = 0; f < width; f++)
            key_put_wide(words + (2 * f + 1) * n, n, i, batch->keys[i * width + f]);
    }
    if (adds)
        key_table_add(sheet->numbers, words, n, n, numbers);
    else
        key_table_find(sheet->numbers, words, n, n, numbers);
    return true;
}

static void take_batch(Sheet *sheet, const Batch *batch)
{
    const Pass *pass = terms_pass(sheet->terms, batch->pass);
    size_t width = sheet->fields->len, n_passes = sheet->terms->passes->len,
           n_folds = sheet->terms->folds->len;
    uint32_t numbers[BATCH_GROUPS];
    if (!number_groups(sheet, batch, pass->shown, numbers))
        return;
    size_t before = sheet->rows->len, added = sheet->numbers ? sheet->numbers->count - before : batch->count;
    size_t each = n_folds * sizeof(Fold) + n_passes * sizeof(void *) + width * sizeof(Datum);
    if (!charge_add(&sheet->charge, added * (sizeof(SheetRow) + each)))
        return;
    g_array_set_size(sheet->rows, (guint)(before + added));
    Fold *folds = keep(sheet, g_malloc0(added * each + 1));
    const uint64_t **tallies = (const uint64_t **)(folds + added * n_folds);
    Datum *keys = (Datum *)(tallies + added * n_passes);
    for (size_t i = 0; i < batch->count; i++) {
        if (numbers[i] == KEY_MISSING)
            continue;
        SheetRow *row = &g_array_index(sheet->rows, SheetRow, numbers[i]);
        if (numbers[i] >= before) {
            size_t fresh = numbers[i] - before;
            *row = (SheetRow){
                keys + fresh * width,
                batch->cell,
                {tallies + fresh * n_passes, folds + fresh * n_folds, cell_at(sheet, batch->cell)}};
            for (size_t f = 0; f < width; f++)
                keys[fresh * width + f] = batch->keys[i * width + f];
        }
        row->tallies.words[batch->pass] = batch->words + i * pass->tallies->words;
        if (pass->kind == PASS_EACH)
            terms_fold(sheet->terms, batch->pass, &row->tallies);
    }
}

/* Takes a pass's groups into the rows, and clears them. */
static bool take_groups(Sheet *sheet, size_t index, size_t cell, Groups *groups, GError **error)
{
    const Pass *pass = terms_pass(sheet->terms, index);
    size_t width = sheet->fields->len, words = pass->tallies->words;
    for (size_t first = 0; first < groups->count && budget_goes_on(sheet->cube->budget);
         first += BATCH_GROUPS)
        take_batch(sheet, &(Batch){index, cell, MIN(groups->count - first, BATCH_GROUPS),
                                   groups->keys + first * width, groups->words + first * words});
    if (pass->kind != PASS_EACH) {
        keep(sheet, g_steal_pointer(&groups->words));
        charge_move(&sheet->charge, &groups->charge, groups->count * words * sizeof(uint64_t));
    }
    groups_clear(groups);
    return budget_check(sheet->cube->budget, error);
}

typedef struct {
    GArray *slices;
    GArray *cells; /* of size_t, for each slice */
} Work;

static void work_clear(Work *work)
{
    for (guint i = 0; i < work->slices->len; i++)
        groups_clear(&g_array_index(work->slices, Slice, i).groups);
    g_array_unref(work->slices);
    g_array_unref(work->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static void work_add(Work *work, size_t cell, Slice slice)
{
    g_array_append_val(work->slices, slice);
    g_array_append_val(work->cells, cell);
}

/* A summary counts as one of its dates, and the others as empty. */
static void add_each_date(Work *work, const Cube *cube, size_t cell, const Date *dates, size_t count)
{
    for (const Date *end = dates + count; dates < end;) {
        DateRun run = cube_date_run(cube, dates, (size_t)(end - dates));
        size_t each = run.summary ? run.n_dates : 1;
        for (size_t i = 0; i < run.n_dates; i += each)
            work_add(work, cell, (Slice){dates + i, each, run.summary != NULL, {0}});
        dates += run.n_dates;
    }
}

static Work work_of(const Sheet *sheet, const Pass *pass)
{
    Work work = {g_array_new(FALSE, FALSE, sizeof(Slice)), g_array_new(FALSE, FALSE, sizeof(size_t))};
    for (size_t cell = 0; cell < sheet->grouping->cells->len; cell++) {
        size_t count;
        const Date *dates = pass_dates(pass, cell_at(sheet, cell), &count);
        if (count && pass->kind == PASS_EACH)
            add_each_date(&work, sheet->cube, cell, dates, count);
        else if (count)
            work_add(&work, cell, (Slice){dates, count, pass->kind == PASS_POOL, {0}});
    }
    return work;
}

static bool run_pass(Sheet *sheet, const Query *query, size_t index, GError **error)
{
    const Pass *pass = terms_pass(sheet->terms, index);
    g_autoptr(Scan) scan =
        scan_new(sheet->cube, sheet->fields, query->where, pass->tallies, !query->skip_aggregates, error);
    if (!scan)
        return false;
    g_auto(Work) work = work_of(sheet, pass);
    Slice *slices = (Slice *)work.slices->data;
    size_t n = work.slices->len, batch = pass->kind == PASS_EACH ? 1 : n, most = 1;
    for (size_t first = 0, end; first < n; first = end) {
        end = MIN(n, first + batch);
        if (!scan_run(scan, slices + first, end - first, error))
            return false;
        for (size_t i = first; i < end; i++) {
            most = MAX(most, slices[i].groups.count);
            if (!take_groups(sheet, index, g_array_index(work.cells, size_t, i), &slices[i].groups, error))
                return false;
        }
        batch = CLAMP(FOLD_BATCH_GROUPS / most, 1, 16 * batch);
    }
    sheet->scanned += scan_bytes(scan);
    return true;
}

Sheet *sheet_fill(const Query *query, const Grouping *grouping, Terms *terms, GError **error)
{
    g_autoptr(Sheet) sheet = g_new(Sheet, 1);
    *sheet = (Sheet){.cube = terms->cube, .grouping = grouping, .terms = terms, .fields = g_ptr_array_new()};
    sheet->charge.budget = sheet->numbers_charge.budget = terms->cube->budget;
    sheet->rows = g_array_new(FALSE, FALSE, sizeof(SheetRow));
    sheet->memory = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < grouping->fields->len; i++)
        if (((const Field *)grouping->fields->pdata[i])->column != query->cube->date)
            g_ptr_array_add(sheet->fields, grouping->fields->pdata[i]);
    if (terms->passes->len > 1 || terms->folds->len)
        sheet->numbers = key_table_new(2 * sheet->fields->len + 1, 0);

    for (guint pass = 0; pass < terms->passes->len; pass++)
        if (!run_pass(sheet, query, pass, error))
            return NULL;
    return g_steal_pointer(&sheet);
}

SheetColumn sheet_column(Sheet *sheet, const Field *field)
{
    guint key;
    if (g_ptr_array_find(sheet->fields, field, &key))
        return (SheetColumn){.key = key};
    Datum *by_cell = keep(sheet, g_new(Datum, sheet->grouping->cells->len + 1));
    for (guint cell = 0; cell < sheet->grouping->cells->len; cell++)
        by_cell[cell] = datum_of_field(field, g_array_index(cell_at(sheet, cell)->dates, Date, 0));
    return (SheetColumn){.by_cell = by_cell};
}
