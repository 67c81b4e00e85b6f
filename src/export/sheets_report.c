/* A sheet for each of a report's tables, after the grids that some reports have. */
#include "export/cells.h"
#include "export/grids.h"
#include "export/report_words.h"
#include "export/sheets.h"

typedef struct {
    Workbook *workbook;
    const LoanReport *report;
    const ReportTable *named;
} Sheet;

static const TableColumn *column_at(const Sheet *sheet, guint column)
{
    return &g_array_index(sheet->named->table->columns, TableColumn, column);
}

static bool start_sheet(const Sheet *sheet, GError **error)
{
    Workbook *workbook = sheet->workbook;
    if (!sheets_add(workbook, 1, 1, error))
        return false;
    for (guint i = 0; i < sheet->named->table->columns->len; i++) {
        g_autofree char *heading = report_heading(sheet->report, workbook->export->scope, sheet->named, i);
        cell_text(workbook, i, heading, (Look){.tone = heading_tone(column_at(sheet, i)->type)});
    }
    return workbook_next_row(workbook, error);
}

static void write_row(const Sheet *sheet, const Value *row, Pattern *const *patterns)
{
    for (guint i = 0; i < sheet->named->table->columns->len; i++) {
        const TableColumn *column = column_at(sheet, i);
        g_autofree char *word = report_cell_word(sheet->report, sheet->named, row, i);
        bool is_member = g_str_equal(column->name, "member") || g_str_equal(column->name, "opening");
        if (word)
            cell_text(sheet->workbook, i, word, (Look){0});
        else
            (is_member ? cell_member : cell_value)(sheet->workbook, i, column->type, &row[i], patterns[i],
                                                   (Look){0});
    }
}

static bool write_table(const Sheet *sheet, GError **error)
{
    Workbook *workbook = sheet->workbook;
    const Table *table = sheet->named->table;
    g_autofree Pattern **patterns = g_new(Pattern *, table->columns->len);
    for (guint i = 0; i < table->columns->len; i++) {
        const TableColumn *column = column_at(sheet, i);
        patterns[i] = report_column_is_figure(sheet->report, sheet->named, i)
                          ? pattern_of_figure(workbook, column->type, column->format, false)
                          : pattern_of_field(workbook, column->type);
    }
    g_autofree char *name = report_word(sheet->named->name);
    sheets_name(workbook, name);
    if (!start_sheet(sheet, error))
        return false;
    for (size_t row = 0; row < table->n_rows; row++) {
        if (sheets_are_full(workbook) && !start_sheet(sheet, error))
            return false;
        write_row(sheet, table_row(table, row), patterns);
        if (!workbook_next_row(workbook, error))
            return false;
    }
    return true;
}

bool sheets_write_report(Workbook *workbook, Export *export, GError **error)
{
    const LoanReport *report = export->report;
    if ((g_str_equal(report->name, "roll") && !grid_write_roll(workbook, report, error)) ||
        (g_str_equal(report->name, "vintage") && !grid_write_vintage(workbook, report, error)))
        return false;
    for (guint i = 0; i < report->tables->len; i++)
        if (!write_table(&(Sheet){workbook, report, &g_array_index(report->tables, ReportTable, i)}, error))
            return false;
    return true;
}
