#include "export/xlsx.h"

#include "export/notes.h"
#include "export/sheets.h"

/* While it is built, a cell takes about 50 bytes of the disk. */
#define MOST_CELLS 150000000

bool xlsx_check_size(const Export *export, GError **error)
{
    const Page *page = export->page;
    size_t columns = page ? 1 + page->counts[SIDE_COLUMNS] * page->layout->figures->len
                          : ((const Table *)export->first->tables->pdata[0])->columns->len;
    if ((size_t) export->count * columns <= MOST_CELLS)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT,
              "%" G_GINT64_FORMAT " rows of %zu columns are more than a workbook's %d million cells",
              export->count, columns, MOST_CELLS / 1000000);
    return error_hint(error, "export it as CSV, or with fewer rows or columns");
}

bool sheets_add(Workbook *workbook, size_t frozen_rows, size_t frozen_columns, GError **error)
{
    int number = workbook->book->num_sheets + 1;
    g_autofree char *name = number > 1 ? g_strdup_printf("Data %d", number) : g_strdup("Data");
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
    bool is_written = workbook &&
                      (export->pivot ? sheets_write_pivot : sheets_write_query)(workbook, export, error) &&
                      notes_write(workbook, error);
    return is_written ? workbook_finish(workbook, error) : -1;
}
