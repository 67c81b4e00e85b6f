/* The sheets that hold an export's rows. Each of the three takes the export to its end. */
#pragma once

#include "export/workbook.h"

bool sheets_write_query(Workbook *workbook, Export *export, GError **error);
bool sheets_write_pivot(Workbook *workbook, Export *export, GError **error);
bool sheets_write_report(Workbook *workbook, Export *export, GError **error);

/* Whether the next row needs a new sheet, and so a header. */
static inline bool sheets_are_full(const Workbook *workbook)
{
    return !workbook->sheet || workbook->row == LXW_ROW_MAX;
}

/* Names the sheets that follow. */
void sheets_name(Workbook *workbook, const char *name);
/* Such as "Data", then "Data 2" and so on. Its first rows and columns stay in sight, on screen and on paper.
 */
bool sheets_add(Workbook *workbook, size_t frozen_rows, size_t frozen_columns, GError **error);
