#include "mart/feed/tally.h"

#include "mart/feed/function.h"

#include <string.h>

enum {
    FIRST_UNMATCHED = 4
};

static void bad_cell_clear(BadCell *cell)
{
    if (cell->text)
        g_string_free(cell->text, true);
    if (cell->key)
        g_string_free(cell->key, true);
}

static void date_tally_free(void *data)
{
    g_autoptr(GArray) bad = ((DateTally *)data)->bad;
    for (guint i = 0; bad && i < bad->len; i++)
        for (size_t k = 0; k < g_array_index(bad, BadCells, i).n_first; k++)
            bad_cell_clear(&g_array_index(bad, BadCells, i).first[k]);
    g_free(data);
}

static int compare_dates(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return date_compare(a, b);
}

GTree *date_tree_new(GDestroyNotify free_value)
{
    return g_tree_new_full(compare_dates, NULL, NULL, free_value);
}

void tally_clear(Tally *tally)
{
    g_clear_pointer(&tally->dates, g_tree_unref);
}

void tally_reset(Tally *tally, size_t n_lookups)
{
    tally_clear(tally);
    tally->n_lookups = n_lookups;
    tally->dates = date_tree_new(date_tally_free);
}

DateTally *tally_date(Tally *tally, Date date)
{
    DateTally *found = g_tree_lookup(tally->dates, &date);
    if (!found) {
        found = g_malloc0(sizeof(DateTally) + tally->n_lookups * sizeof(int64_t));
        found->date = date;
        g_tree_insert(tally->dates, &found->date, found);
    }
    return found;
}

GPtrArray *tally_list(const Tally *tally)
{
    GPtrArray *list = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(tally->dates); node; node = g_tree_node_next(node))
        g_ptr_array_add(list, g_tree_node_value(node));
    return list;
}

static Date date_at(const Argument *dates, idx_t row)
{
    Date date = ((const Date *)dates->data)[row];
    return argument_is_set(dates, row) && date >= DATE_MIN && date <= DATE_MAX ? date : NO_DATE;
}

/* SplitMix64. DuckDB combines a row's last column by XOR, so without it two rows could swap that value and
 * leave the sum as it was. */
static uint64_t mix(uint64_t hash)
{
    hash += 0x9e3779b97f4a7c15;
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
    return hash ^ (hash >> 31);
}

static void count_rows(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output)
{
    Tally *tally = duckdb_scalar_function_get_extra_info(info);
    idx_t count = duckdb_data_chunk_get_size(chunk);
    Argument dates = function_argument(chunk, 0);
    const uint64_t *hashes = function_argument(chunk, 2).data;
    size_t n_lookups = tally->n_lookups;
    g_autofree const bool **unmatched = g_new(const bool *, n_lookups);
    for (size_t i = 0; i < n_lookups; i++)
        unmatched[i] = function_argument(chunk, FIRST_UNMATCHED + i).data;
    memcpy(duckdb_vector_get_data(output), function_argument(chunk, 1).data, count * sizeof(int64_t));

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tally->mutex);
    DateTally *recent[1024] = {0};
    for (idx_t row = 0; row < count; row++) {
        Date date = date_at(&dates, row);
        DateTally **totals = &recent[(uint32_t)date % G_N_ELEMENTS(recent)];
        if (!*totals || (*totals)->date != date)
            *totals = tally_date(tally, date);
        (*totals)->rows++;
        (*totals)->digest += mix(hashes[row]);
        for (size_t i = 0; i < n_lookups; i++)
            (*totals)->unmatched[i] += unmatched[i][row];
    }
}

static GString *copy_text(const Argument *texts, idx_t row)
{
    size_t length;
    const char *text = argument_is_set(texts, row) ? argument_text(texts, row, &length) : NULL;
    return text ? g_string_new_len(text, (gssize)length) : NULL;
}

static BadCells *find_kind(GArray *kinds, size_t column, CellFault fault)
{
    for (guint i = 0; i < kinds->len; i++) {
        BadCells *kind = &g_array_index(kinds, BadCells, i);
        if (kind->column == column && kind->fault == fault)
            return kind;
    }
    g_array_append_vals(kinds, &(BadCells){.column = column, .fault = fault}, 1);
    return &g_array_index(kinds, BadCells, kinds->len - 1);
}

/* Rows that have no lines go by their keys, so that each refresh names the same ones. */
static bool comes_before(const BadCell *a, const BadCell *b)
{
    return a->line != b->line ? a->line < b->line : a->key && b->key && strcmp(a->key->str, b->key->str) < 0;
}

/* Returns the cell that is not among the first, which may be an empty one. */
static BadCell keep_first(BadCells *kind, BadCell cell)
{
    for (size_t i = 0; i < kind->n_first; i++) {
        if (comes_before(&cell, &kind->first[i])) {
            BadCell later = kind->first[i];
            kind->first[i] = cell;
            cell = later;
        }
    }
    if (kind->n_first == CASES_SHOWN)
        return cell;
    kind->first[kind->n_first++] = cell;
    return (BadCell){0};
}

static void note_fault(const Tally *tally, DateTally *totals, BadCell cell)
{
    CellFault fault = cell.text ? cell_read(&tally->rules[cell.column], cell.text->str, cell.text->len,
                                            &(Value){0}, &(Evidence){0})
                                : CELL_GOOD;
    if (totals->n_bad++ == 0)
        totals->bad = g_array_new(false, false, sizeof(BadCells));
    BadCells *kind = find_kind(totals->bad, cell.column, fault);
    kind->count++;
    BadCell dropped = keep_first(kind, cell);
    bad_cell_clear(&dropped);
}

static int compare_kinds(const void *a, const void *b)
{
    const BadCells *left = a, *right = b;
    int order = comes_before(right->first, left->first) - comes_before(left->first, right->first);
    return order ? order : (int)left->column - (int)right->column;
}

static void merge_kinds(GArray *kinds, const DateTally *date)
{
    for (guint i = 0; date->bad && i < date->bad->len; i++) {
        const BadCells *own = &g_array_index(date->bad, BadCells, i);
        BadCells *kind = find_kind(kinds, own->column, own->fault);
        kind->count += own->count;
        for (size_t k = 0; k < own->n_first; k++)
            keep_first(kind, own->first[k]);
    }
}

GArray *tally_bad_cells(const Tally *tally, const DateTally *date)
{
    GArray *kinds = g_array_new(false, false, sizeof(BadCells));
    if (date)
        merge_kinds(kinds, date);
    for (GTreeNode *node = g_tree_node_first(tally->dates); node && !date; node = g_tree_node_next(node))
        merge_kinds(kinds, g_tree_node_value(node));
    g_array_sort(kinds, compare_kinds);
    return kinds;
}

static void note_faults(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output)
{
    Tally *tally = duckdb_scalar_function_get_extra_info(info);
    Argument dates = function_argument(chunk, 0);
    const int64_t *lines = function_argument(chunk, 1).data;
    const int32_t *columns = function_argument(chunk, 2).data;
    Argument texts = function_argument(chunk, 3);
    Argument keys = function_argument(chunk, 4);
    duckdb_vector_ensure_validity_writable(output);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tally->mutex);
    for (idx_t row = 0, count = duckdb_data_chunk_get_size(chunk); row < count; row++) {
        note_fault(
            tally, tally_date(tally, date_at(&dates, row)),
            (BadCell){lines[row], (size_t)columns[row], copy_text(&texts, row), copy_text(&keys, row)});
        duckdb_validity_set_row_invalid(duckdb_vector_get_validity(output), row);
    }
}

bool tally_register(Tally *tally, Duck *duck, GError **error)
{
    static const duckdb_type row[] = {DUCKDB_TYPE_DATE, DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_UBIGINT,
                                      DUCKDB_TYPE_BOOLEAN, DUCKDB_TYPE_INVALID};
    static const duckdb_type fault[] = {DUCKDB_TYPE_DATE,    DUCKDB_TYPE_BIGINT,  DUCKDB_TYPE_INTEGER,
                                        DUCKDB_TYPE_VARCHAR, DUCKDB_TYPE_VARCHAR, DUCKDB_TYPE_INVALID};
    g_auto(duckdb_logical_type) integer = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    g_auto(duckdb_logical_type) boolean = duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN);
    Function counting = {"daybook_tally", count_rows, tally, row, DUCKDB_TYPE_BOOLEAN, integer};
    Function noting = {"daybook_fault", note_faults, tally, fault, DUCKDB_TYPE_INVALID, boolean};
    return function_register(duck, &counting, error) && function_register(duck, &noting, error);
}
