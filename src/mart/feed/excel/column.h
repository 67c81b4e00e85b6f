/* Joins a workbook's cells to the columns that read them. */
#pragma once

#include "mart/feed/excel/rows.h"
#include "mart/schema.h"

/* In these two, `slot` is what the column supplies, or NULL if a reshape reads it. */

/* Fails if the cell of a workbook's record holds no value for the slot. */
bool excel_cell_check(const Input *input, const CsvRecord *record, size_t column, const char *name,
                      const Slot *slot, GError **error);

/* The cell as the slot must see it. A number or a date is put in `buffer`, with CELL_EXACT_MARK. */
CsvCell excel_cell_for(const Input *input, const CsvRecord *record, size_t column, const Slot *slot,
                       GString *buffer);
