#include "mart/feed/csv_scan.h"

#include "mart/feed/cell.h"
#include "mart/feed/csv_body.h"
#include "mart/feed/excel/column.h"
#include "mart/schema.h"

#include <string.h>

enum {
    INLINE_TEXT = 12,
    /* Far more than any lookup has, so that DuckDB never builds a join's hash table from the feed. */
    ESTIMATED_ROWS = 1000000000,
};

struct CsvScan {
    const Input *input;
    CsvHeader *header;
    bool opaque;
    GMutex mutex; /* of the problem and of every Pass */
    GError *problem;
    CsvCell spelled;   /* a workbook's latest cell, */
    GString *spelling; /* and its text */
    int64_t totals_line;
    /* Rows with the wrong number of cells. */
    int64_t n_ragged, last_ragged;
    GError *ragged[CASES_SHOWN];
};

/* One reading of the file. A query may make several. */
typedef struct {
    CsvBody *body;
    size_t width; /* of the first row */
    size_t n_columns;
    size_t columns[]; /* those that the query reads */
} Pass;

typedef struct {
    duckdb_vector vector;
    void *data;
    uint64_t *validity;
} Output;

static GError **first_problem(CsvScan *scan)
{
    return scan->problem ? NULL : &scan->problem;
}

static void bind(duckdb_bind_info info)
{
    const CsvScan *scan = duckdb_bind_get_extra_info(info);
    g_auto(duckdb_logical_type) text = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    g_auto(duckdb_logical_type) integer = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    for (size_t i = 0; i < scan->header->n_named; i++)
        duckdb_bind_add_result_column(info, scan->header->names->pdata[i], text);
    duckdb_bind_add_result_column(info, LINE_COLUMN, integer);
    duckdb_bind_set_cardinality(info, ESTIMATED_ROWS, false);
}

static void pass_free(void *data)
{
    Pass *pass = data;
    g_clear_pointer(&pass->body, csv_body_close);
    g_free(pass);
}

static void start(duckdb_init_info info)
{
    CsvScan *scan = duckdb_init_get_extra_info(info);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scan->mutex);
    size_t n_columns = duckdb_init_get_column_count(info);
    Pass *pass = g_malloc0(sizeof(Pass) + n_columns * sizeof(size_t));
    pass->n_columns = n_columns;
    for (size_t i = 0; i < n_columns; i++)
        pass->columns[i] = duckdb_init_get_column_index(info, i);
    pass->body = csv_body_open(scan->input, scan->header, first_problem(scan));
    duckdb_init_set_init_data(info, pass, pass_free);
    duckdb_init_set_max_threads(info, scan->opaque ? 1 : g_get_num_processors());
}

static bool has_named_cell(const CsvHeader *header, const CsvRecord *record)
{
    for (size_t i = 0; i < header->n_named; i++)
        if (record->cells[i].length)
            return true;
    return false;
}

/* Some programs end every row with a delimiter. Only if all rows do is that told apart from a delimiter
 * inside a cell, which has pushed the others along. */
static bool check_width(CsvScan *scan, Pass *pass, const CsvRecord *record)
{
    const CsvHeader *header = scan->header;
    /* A sheet's cells cannot be pushed along, so what stands beside its table is a note. */
    if (record->kinds && header->line)
        return has_named_cell(header, record);
    size_t count = record->n_cells;
    size_t filled = count;
    while (filled > header->n_named && record->cells[filled - 1].length == 0)
        filled--;
    if (!pass->width && filled == header->n_named)
        pass->width = count;
    /* A column with no name in the header is one more column that nothing reads. */
    bool as_header = count == header->names->len && (!pass->width || pass->width <= count);
    if (as_header || (filled == header->n_named && count == pass->width))
        return true;

    if (record->line <= scan->last_ragged) /* Another pass has counted it. */
        return false;
    scan->last_ragged = record->line;
    if (++scan->n_ragged > CASES_SHOWN)
        return false;
    size_t expected = pass->width ? pass->width : header->names->len;
    GError **error = &scan->ragged[scan->n_ragged - 1];
    error_set(error, DAYBOOK_ERROR_INPUT, "%s, %s %" G_GINT64_FORMAT ": the row has %zu %s, but %s has %zu",
              scan->input->name, input_line_word(scan->input->name), record->line, count,
              count == 1 ? "cell" : "cells",
              expected != header->names->len ? "the first row"
              : header->line                 ? "the header"
                                             : "`header`",
              expected);
    return error_hint(error, count < expected ? "the file may be half-written, or have a note below its rows"
                                              : "put quotes around a cell that holds the delimiter");
}

/* DuckDB wants zeros after a short text. Copies of one size spare a call and a branch for each cell. */
static void put_short(duckdb_string_t *string, const CsvCell *cell)
{
    static const unsigned char masks[2 * INLINE_TEXT] = {255, 255, 255, 255, 255, 255,
                                                         255, 255, 255, 255, 255, 255};
    uint32_t words[INLINE_TEXT / 4], mask[INLINE_TEXT / 4];
    memcpy(words, cell->text, sizeof words);
    memcpy(mask, masks + INLINE_TEXT - cell->length, sizeof mask);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] &= mask[i];
    string->value.inlined.length = (uint32_t)cell->length;
    memcpy(string->value.inlined.inlined, words, sizeof words);
}

static void put_invalid(CsvScan *scan, const CsvRecord *record, size_t column, const Output *output,
                        idx_t row)
{
    const CsvCell *cell = &record->cells[column];
    g_autofree char *valid = g_utf8_make_valid(cell->text, (gssize)cell->length);
    duckdb_vector_assign_string_element_len(output->vector, row, valid, strlen(valid) + 1);
    if (!scan->opaque)
        return;
    GError **error = first_problem(scan);
    error_set(error, DAYBOOK_ERROR_INPUT,
              "%s, line %" G_GINT64_FORMAT ", column %s: the cell has a NUL or bytes that are not UTF-8",
              scan->input->name, record->line, (char *)scan->header->names->pdata[column]);
    error_hint(error, CELL_ENCODING_HINT);
}

/* It lasts until the next call. */
static const CsvCell *workbook_cell(CsvScan *scan, const CsvRecord *record, size_t column)
{
    const Slot *slot = scan->header->slots[column];
    bool is_sound = excel_cell_check(scan->input, record, column, scan->header->names->pdata[column], slot,
                                     first_problem(scan));
    scan->spelled =
        is_sound ? excel_cell_for(scan->input, record, column, slot, scan->spelling) : record->cells[column];
    return &scan->spelled;
}

static void put_cell(CsvScan *scan, const CsvRecord *record, size_t column, const Output *output, idx_t row)
{
    if (column >= scan->header->n_named) {
        ((int64_t *)output->data)[row] = record->line;
        return;
    }
    const CsvCell *cell = record->kinds ? workbook_cell(scan, record, column) : &record->cells[column];
    if (cell->length == 0) {
        duckdb_validity_set_row_invalid(output->validity, row);
    } else if (record->is_ascii && cell->length <= INLINE_TEXT) {
        put_short((duckdb_string_t *)output->data + row, cell);
    } else if (!record->is_ascii && !g_utf8_validate_len(cell->text, cell->length, NULL)) {
        put_invalid(scan, record, column, output, row);
    } else if (cell->length <= INLINE_TEXT) {
        duckdb_string_t *string = (duckdb_string_t *)output->data + row;
        *string = (duckdb_string_t){.value.inlined.length = (uint32_t)cell->length};
        memcpy(string->value.inlined.inlined, cell->text, cell->length);
    } else {
        duckdb_vector_assign_string_element_len(output->vector, row, cell->text, cell->length);
    }
}

static void produce(duckdb_function_info info, duckdb_data_chunk chunk)
{
    CsvScan *scan = duckdb_function_get_extra_info(info);
    Pass *pass = duckdb_function_get_init_data(info);
    g_autofree Output *outputs = g_new(Output, pass->n_columns);
    for (size_t i = 0; i < pass->n_columns; i++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
        duckdb_vector_ensure_validity_writable(vector);
        outputs[i] = (Output){vector, duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector)};
    }

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scan->mutex);
    idx_t rows = 0;
    for (idx_t most = duckdb_vector_size(); pass->body && rows < most;) {
        const CsvRecord *record = csv_body_next(pass->body, first_problem(scan));
        if (!record) {
            scan->totals_line = csv_body_doubted_line(pass->body);
            break;
        }
        if (!check_width(scan, pass, record))
            continue;

        for (size_t i = 0; i < pass->n_columns; i++)
            put_cell(scan, record, pass->columns[i], &outputs[i], rows);
        rows++;
    }
    duckdb_data_chunk_set_size(chunk, rows);
}

static void forget_faults(CsvScan *scan)
{
    g_clear_error(&scan->problem);
    for (size_t i = 0; i < CASES_SHOWN; i++)
        g_clear_error(&scan->ragged[i]);
    scan->totals_line = scan->n_ragged = scan->last_ragged = 0;
}

static void csv_scan_free(void *data)
{
    CsvScan *scan = data;
    g_clear_pointer(&scan->header, csv_header_free);
    forget_faults(scan);
    g_string_free(scan->spelling, true);
    g_mutex_clear(&scan->mutex);
    g_free(scan);
}

CsvScan *csv_scan_register(Duck *duck, GError **error)
{
    CsvScan *scan = g_new0(CsvScan, 1);
    scan->spelling = g_string_new(NULL);
    g_mutex_init(&scan->mutex);
    DuckTableFunction function = {"daybook_csv", scan, csv_scan_free, bind, start, NULL, produce, true};
    return duck_register_table(duck, &function, error) ? scan : NULL;
}

void csv_scan_point(CsvScan *scan, const Input *input, CsvHeader *header, bool opaque)
{
    g_clear_pointer(&scan->header, csv_header_free);
    forget_faults(scan);
    scan->input = input;
    scan->header = header;
    scan->opaque = opaque;
}

int64_t csv_scan_take_faults(CsvScan *scan, Faults *faults)
{
    if (scan->n_ragged) {
        g_autoptr(GString) line = g_string_new(scan->ragged[0]->message);
        faults_append_count(line, scan->n_ragged, "rows with the wrong number of cells");
        faults_add(faults, line->str, error_get_hint(scan->ragged[0]));
    }
    for (int64_t i = 1; i < MIN(scan->n_ragged, CASES_SHOWN); i++)
        faults_add_case(faults, scan->ragged[i]->message);
    if (scan->problem)
        faults_add_error(faults, scan->problem);
    int64_t totals_line = scan->totals_line;
    forget_faults(scan);
    return totals_line;
}
