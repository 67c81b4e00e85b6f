#include "export/xlsx.h"

#include "export/notes.h"
#include "export/sheets.h"

/* While it is built, a cell takes about 50 bytes of the disk. */
#define MOST_CELLS 150000000

static size_t count_columns(const Export *export)
{
    const Page *page = export->page;
    if (page)
        return 1 + page->counts[SIDE_COLUMNS] * page->layout->figures->len;
    const Table *table = export->report ? export->table : export->first->tables->pdata[0];
    return table->columns->len;
}

bool xlsx_check_size(const Export *export, GError **error)
{
    size_t columns = count_columns(export);
    if ((size_t) export->count * columns <= MOST_CELLS)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT,
              "%" G_GINT64_FORMAT " rows of %zu columns are more than a workbook's %d million cells",
              export->count, columns, MOST_CELLS / 1000000);
    return error_hint(error, "export it as CSV, or with fewer rows or columns");
}

void sheets_name(Workbook *workbook, const char *name)
{
    g_strlcpy(workbook->series, name, sizeof workbook->series);
    workbook->n_in_series = 0;
}

bool sheets_add(Workbook *workbook, size_t frozen_rows, size_t frozen_columns, GError **error)
{
    int number = ++workbook->n_in_series;
    g_autofree char *name =
        number > 1 ? g_strdup_printf("%s %d", workbook->series, number) : g_strdup(workbook->series);
    if (!workbook_add_sheet(workbook, name, error))
        return false;
    worksheet_freeze_panes(workbook->sheet, (lxw_row_t)frozen_rows, (lxw_col_t)frozen_columns);
    workbook_note(workbook, worksheet_repeat_rows(workbook->sheet, 0, (lxw_row_t)frozen_rows - 1));
    worksheet_set_landscape(workbook->sheet);
    return true;
}

int xlsx_build(Export *export, GError **error)
{
    g_autoptr(Workbook) workbook = workbook_open(export, error);
    if (!workbook)
        return -1;
    sheets_name(workbook, "Data");
    bool is_written = export->report  ? sheets_write_report(workbook, export, error)
                      : export->pivot ? sheets_write_pivot(workbook, export, error)
                                      : sheets_write_query(workbook, export, error);
    return is_written && notes_write(workbook, error) ? workbook_finish(workbook, error) : -1;
}
