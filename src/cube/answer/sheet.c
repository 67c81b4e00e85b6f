#include "cube/answer/sheet.h"

/* A fold scans as many dates at once as give about this many groups. */
#define FOLD_BATCH_GROUPS 1000000

void sheet_free(Sheet *sheet)
{
    g_ptr_array_unref(sheet->fields);
    g_array_unref(sheet->rows);
    g_clear_pointer(&sheet->numbers, key_table_free);
    g_ptr_array_unref(sheet->memory);
    g_free(sheet);
}

static void *keep(Sheet *sheet, void *memory)
{
    g_ptr_array_add(sheet->memory, memory);
    return memory;
}

static const GArray *dates_of(const Sheet *sheet, size_t cell)
{
    return g_array_index(sheet->grouping->cells, DateCell, cell).dates;
}

/* The rows of some groups: new numbers for new rows if `adds`, else KEY_MISSING. */
static uint32_t *number_groups(Sheet *sheet, size_t cell, const Groups *groups, bool adds)
{
    size_t n = groups->count, width = sheet->fields->len;
    uint32_t *words = g_new(uint32_t, n * (sheet->numbers ? 2 * width + 1 : 1));
    for (size_t i = 0; i < n; i++) {
        words[i] = (uint32_t)(sheet->numbers ? cell : sheet->rows->len + i);
        for (size_t f = 0; sheet->numbers && f < width; f++)
            key_put_wide(words + (2 * f + 1) * n, n, i, groups->keys[i * width + f]);
    }
    if (sheet->numbers && adds)
        key_table_add(sheet->numbers, words, n, n, words);
    else if (sheet->numbers)
        key_table_find(sheet->numbers, words, n, n, words);
    return words;
}

/* Takes the groups into the rows, and clears them. */
static bool take_groups(Sheet *sheet, PassKind pass, size_t cell, Groups *groups, bool adds, GError **error)
{
    size_t width = sheet->fields->len, words = sheet->terms->passes[pass]->words,
           n_folds = sheet->terms->folds->len;
    g_autofree uint32_t *numbers = number_groups(sheet, cell, groups, adds);
    size_t before = sheet->rows->len;
    size_t added = sheet->numbers ? sheet->numbers->count - before : groups->count;
    sheet->bytes += added * (sizeof(SheetRow) + n_folds * sizeof(Fold) + (width + words) * sizeof(Datum));
    if (sheet->bytes > SCAN_MAX_BYTES)
        return scan_refuse(error);
    g_array_set_size(sheet->rows, (guint)(before + added));
    Fold *folds = keep(sheet, g_new0(Fold, added * n_folds + 1));
    Datum *keys = keep(sheet, g_new(Datum, added * width + 1));
    for (size_t i = 0; i < groups->count; i++) {
        if (numbers[i] == KEY_MISSING)
            continue;
        SheetRow *row = &g_array_index(sheet->rows, SheetRow, numbers[i]);
        if (numbers[i] >= before) {
            size_t fresh = numbers[i] - before;
            *row = (SheetRow){
                keys + fresh * width, cell, {{NULL}, folds + fresh * n_folds, dates_of(sheet, cell)->len}};
            for (size_t f = 0; f < width; f++)
                keys[fresh * width + f] = groups->keys[i * width + f];
        }
        row->tallies.words[pass] = groups->words + i * words;
        if (pass == PASS_EACH)
            terms_fold(sheet->terms, &row->tallies);
    }
    if (pass != PASS_EACH)
        keep(sheet, g_steal_pointer(&groups->words));
    groups_clear(groups);
    return true;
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

static Work work_of(const Sheet *sheet, PassKind pass)
{
    Work work = {g_array_new(FALSE, FALSE, sizeof(Slice)), g_array_new(FALSE, FALSE, sizeof(size_t))};
    for (size_t cell = 0; cell < sheet->grouping->cells->len; cell++) {
        const GArray *dates = dates_of(sheet, cell);
        size_t each = pass == PASS_POOL ? dates->len : 1;
        for (size_t i = pass == PASS_LAST ? dates->len - 1 : 0; i < dates->len; i += each) {
            g_array_append_vals(work.slices, &(Slice){&g_array_index(dates, Date, i), each, {0}}, 1);
            g_array_append_val(work.cells, cell);
        }
    }
    return work;
}

static bool run_pass(Sheet *sheet, const Query *query, PassKind pass, bool adds, GError **error)
{
    g_autoptr(Scan) scan = scan_new(sheet->cube, sheet->fields, query->where, sheet->terms->passes[pass],
                                    !query->skip_aggregates, error);
    if (!scan)
        return false;
    g_auto(Work) work = work_of(sheet, pass);
    Slice *slices = (Slice *)work.slices->data;
    size_t n = work.slices->len, batch = pass == PASS_EACH ? 1 : n, most = 1;
    for (size_t first = 0, end; first < n; first = end) {
        end = MIN(n, first + batch);
        if (!scan_run(scan, slices + first, end - first, error))
            return false;
        for (size_t i = first; i < end; i++) {
            most = MAX(most, slices[i].groups.count);
            if (!take_groups(sheet, pass, g_array_index(work.cells, size_t, i), &slices[i].groups, adds,
                             error))
                return false;
        }
        batch = CLAMP(FOLD_BATCH_GROUPS / most, 1, 16 * batch);
    }
    return true;
}

Sheet *sheet_fill(const Query *query, const Grouping *grouping, Terms *terms, unsigned shown, GError **error)
{
    g_autoptr(Sheet) sheet = g_new(Sheet, 1);
    *sheet = (Sheet){.cube = terms->cube, .grouping = grouping, .terms = terms, .fields = g_ptr_array_new()};
    sheet->rows = g_array_new(FALSE, FALSE, sizeof(SheetRow));
    sheet->memory = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < grouping->fields->len; i++)
        if (((const Field *)grouping->fields->pdata[i])->column != query->cube->date)
            g_ptr_array_add(sheet->fields, grouping->fields->pdata[i]);
    if (terms->passes[PASS_EACH] || (terms->passes[PASS_LAST] && terms->passes[PASS_POOL]))
        sheet->numbers = key_table_new(2 * sheet->fields->len + 1, 0);

    for (int adds = 1; adds >= 0; adds--)
        for (PassKind pass = 0; pass < PASS_KINDS; pass++)
            if (terms->passes[pass] && (int)(shown >> pass & 1) == adds &&
                !run_pass(sheet, query, pass, adds, error))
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
        by_cell[cell] = datum_of_field(field, g_array_index(dates_of(sheet, cell), Date, 0));
    return (SheetColumn){.by_cell = by_cell};
}
