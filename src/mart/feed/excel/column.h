/* Joins a workbook's cells to the columns that read them. */
#pragma once

#include "mart/feed/excel/rows.h"

/* What reads a column. */
typedef enum {
    EXCEL_FOR_ANY, /* a reshape, or a boolean */
    EXCEL_FOR_TEXT,
    EXCEL_FOR_NUMBER,
    EXCEL_FOR_DATE,
} ExcelUse;

/* Fails if the cell of a workbook's record holds no value for that use. */
bool excel_cell_check(const Input *input, const CsvRecord *record, size_t column, const char *name,
                      ExcelUse use, GError **error);

/* The cell as that use must see it: a number or a date with CELL_EXACT_MARK, in `buffer`. */
CsvCell excel_cell_for(const CsvRecord *record, size_t column, ExcelUse use, GString *buffer);
