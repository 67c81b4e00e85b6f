/* A query's rows under one line of labels, and its totals below them. */
#include "export/cells.h"
#include "export/sheets.h"
#include "export/wording.h"
#include "query/output.h"

typedef struct {
    Workbook *workbook;
    const Query *query;
    const GPtrArray *fields;
    const GArray *columns;
    Pattern **patterns;
} Listing;

static Type type_of(const Listing *listing, size_t column)
{
    return g_array_index(listing->columns, TableColumn, column).type;
}

static bool start_sheet(const Listing *listing, GError **error)
{
    Workbook *workbook = listing->workbook;
    if (!sheets_add(workbook, 1, listing->fields->len > 0, error))
        return false;
    g_autoptr(GString) label = g_string_new(NULL);
    for (guint i = 0; i < listing->columns->len; i++) {
        g_string_truncate(label, 0);
        if (i < listing->fields->len)
            wording_field(label, listing->fields->pdata[i]);
        else
            wording_measure(label, listing->query->measures->pdata[i - listing->fields->len]);
        cell_text(workbook, i, label->str, (Look){.tone = heading_tone(type_of(listing, i))});
    }
    return workbook_next_row(workbook, error);
}

/* `places` says which of the table's columns each of the sheet's shows, or -1 for a field that it adds up. */
static bool write_table(const Listing *listing, const Table *table, const int *places, Look look,
                        GError **error)
{
    Workbook *workbook = listing->workbook;
    for (size_t row = 0; row < table->n_rows; row++) {
        if (sheets_are_full(workbook) && !start_sheet(listing, error))
            return false;
        for (guint i = 0; i < listing->columns->len; i++) {
            int place = places ? places[i] : (int)i;
            bool is_member = !listing->query->is_list && i < listing->fields->len;
            if (place < 0)
                cell_word(workbook, i, WORD_TOTAL, look);
            else
                (is_member ? cell_member : cell_value)(workbook, i, type_of(listing, i),
                                                       &table_row(table, row)[place], listing->patterns[i],
                                                       look);
        }
        if (!workbook_next_row(workbook, error))
            return false;
    }
    return true;
}

static bool write_totals(const Listing *listing, const Result *result, GError **error)
{
    g_autofree int *places = g_new0(int, listing->columns->len);
    for (guint t = 1; t < result->tables->len; t++) {
        const Table *total = result->tables->pdata[t];
        for (guint i = 0; i < listing->columns->len; i++)
            places[i] = output_total_column(result, total, i);
        Look look = {.tone = total->columns->len > result->n_measures ? TONE_SUBTOTAL : TONE_TOTAL};
        if (!write_table(listing, total, places, look, error))
            return false;
    }
    return true;
}

bool sheets_write_query(Workbook *workbook, Export *export, GError **error)
{
    const Query *query = export->plan->query;
    const GArray *columns = ((const Table *)export->first->tables->pdata[0])->columns;
    g_autofree Pattern **patterns = g_new(Pattern *, columns->len);
    Listing listing = {workbook, query, ((const Grouping *)query->groupings->pdata[0])->fields, columns,
                       patterns};
    for (guint i = 0; i < columns->len; i++) {
        const TableColumn *column = &g_array_index(columns, TableColumn, i);
        patterns[i] = i < listing.fields->len
                          ? pattern_of_field(workbook, column->type)
                          : pattern_of_figure(workbook, column->type, column->format, false);
    }
    if (!start_sheet(&listing, error))
        return false;
    while (write_table(&listing, export->chunk->tables->pdata[0], NULL, (Look){0}, error)) {
        if (export_is_at_end(export))
            return write_totals(&listing, export->first, error);
        if (!export_advance(export, error))
            return false;
    }
    return false;
}
