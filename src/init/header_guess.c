#include "init/header_guess.h"

#include "mart/feed/cell.h"

enum {
    ROWS_SEARCHED = 30,
    ROWS_COMPARED = 60,
};

typedef struct {
    GPtrArray *cells; /* of char *, without the empty ones at the end */
    size_t width;     /* with them */
    guint filled, figures;
    int64_t line;
} Row;

static void row_clear(void *row)
{
    g_ptr_array_unref(((Row *)row)->cells);
}

static bool is_figure(const CsvCell *cell)
{
    static const CellRule rules[] = {{.type.kind = TYPE_FLOAT, .convention = CONVENTION_OPEN},
                                     {.type.kind = TYPE_TIMESTAMP, .convention = CONVENTION_OPEN}};
    for (size_t i = 0; cell->length && i < G_N_ELEMENTS(rules); i++) {
        CellFault fault = cell_read(&rules[i], cell->text, cell->length, &(Value){0}, &(Evidence){0});
        if (fault == CELL_GOOD || fault == CELL_AMBIGUOUS || fault == CELL_SHORT_YEAR)
            return true;
    }
    return false;
}

static Row row_of(const CsvRecord *record)
{
    Row row = {g_ptr_array_new_with_free_func(g_free), record->n_cells, .line = record->line};
    size_t used = record->n_cells;
    while (used && record->cells[used - 1].length == 0)
        used--;
    for (size_t i = 0; i < used; i++) {
        g_ptr_array_add(row.cells, g_strstrip(g_strndup(record->cells[i].text, record->cells[i].length)));
        row.filled += record->cells[i].length > 0;
        row.figures += is_figure(&record->cells[i]);
    }
    return row;
}

static GArray *read_rows(const Input *input, char delimiter, GError **error)
{
    g_autoptr(CsvReader) reader = csv_open(input, delimiter, error);
    if (!reader)
        return NULL;
    GArray *rows = g_array_new(false, false, sizeof(Row));
    g_array_set_clear_func(rows, row_clear);
    for (const CsvRecord *record; rows->len < ROWS_COMPARED && (record = csv_next(reader, NULL));) {
        Row row = row_of(record);
        g_array_append_val(rows, row);
    }
    return rows;
}

/* The first row that is nearly as full as any, which a title is not. */
static guint first_full_row(const GArray *rows)
{
    guint most = 0;
    for (guint i = 0; i < rows->len; i++)
        most = MAX(most, g_array_index(rows, Row, i).filled);
    for (guint i = 0; i < MIN(rows->len, ROWS_SEARCHED); i++) {
        guint filled = g_array_index(rows, Row, i).filled;
        if (filled * 5 >= most * 4)
            return i;
    }
    return 0;
}

/* The right delimiter gives the rows below the header its width. Decimal commas split only those with
 * figures. */
static double fitness(const GArray *rows)
{
    if (rows->len == 0)
        return 0;
    guint first = first_full_row(rows), alike = 0;
    const Row *header = &g_array_index(rows, Row, first);
    for (guint i = first; i < rows->len; i++)
        alike += g_array_index(rows, Row, i).cells->len <= header->width &&
                 g_array_index(rows, Row, i).width >= header->cells->len;
    double share = (double)alike / (rows->len - first);
    return 1 +
           (header->filled > 1) * share * share * (header->figures ? header->filled : 1000 + header->filled);
}

static void make_up_names(Notation *notation, const GArray *rows)
{
    guint width = 0;
    for (guint i = 0; i < rows->len; i++)
        width = MAX(width, g_array_index(rows, Row, i).cells->len);
    notation->header = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < width; i++)
        g_ptr_array_add(notation->header, g_strdup_printf("column_%u", i + 1));
}

static bool check_text(const Input *input, const Row *row, GError **error)
{
    for (guint i = 0; i < row->cells->len; i++) {
        if (g_utf8_validate(row->cells->pdata[i], -1, NULL))
            continue;
        error_set(error, DAYBOOK_ERROR_INPUT, "%s, line %" G_GINT64_FORMAT ": the header is not UTF-8",
                  input->name, row->line);
        return error_hint(error, "state its encoding, as in `--encoding windows-1252`");
    }
    return true;
}

GPtrArray *header_guess(const Input *input, Notation *notation, char *delimiter, int64_t *line,
                        GError **error)
{
    g_autoptr(GArray) best = NULL;

    for (const char *tried = ",;\t|"; *tried; tried++) {
        g_autoptr(GArray) rows = read_rows(input, *tried, error);
        if (!rows)
            return NULL;
        if (best && fitness(rows) <= fitness(best))
            continue;
        g_clear_pointer(&best, g_array_unref);
        best = g_steal_pointer(&rows);
        *delimiter = *tried;
    }
    if (best->len == 0) {
        error_set(error, DAYBOOK_ERROR_INPUT, "%s is empty: it has no header", input->name);
        return NULL;
    }
    const Row *row = &g_array_index(best, Row, first_full_row(best));
    guint figures_below = row == &g_array_index(best, Row, best->len - 1) ? 0 : row[1].figures;
    if (!notation->header && row->figures && row->figures * 2 > figures_below)
        make_up_names(notation, best);
    if (!notation->header && !check_text(input, row, error))
        return NULL;
    *line = notation->header ? row->line - 1 : row->line;
    while (row->cells->len < row->width)
        g_ptr_array_add(row->cells, g_strdup(""));
    return g_ptr_array_ref(notation->header ? notation->header : row->cells);
}
