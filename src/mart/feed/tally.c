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
    bad_cell_clear(&((DateTally *)data)->first_bad);
    g_free(data);
}

static int compare_dates(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return (*(const Date *)a > *(const Date *)b) - (*(const Date *)a < *(const Date *)b);
}

void tally_clear(Tally *tally)
{
    g_clear_pointer(&tally->dates, g_tree_unref);
}

void tally_reset(Tally *tally, size_t n_lookups)
{
    tally_clear(tally);
    tally->n_lookups = n_lookups;
    tally->dates = g_tree_new_full(compare_dates, NULL, NULL, date_tally_free);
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
        DateTally *totals = tally_date(tally, date_at(&dates, row));
        if (totals->n_bad++ == 0 || lines[row] < totals->first_bad.line) {
            bad_cell_clear(&totals->first_bad);
            totals->first_bad =
                (BadCell){lines[row], (size_t)columns[row], copy_text(&texts, row), copy_text(&keys, row)};
        }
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
