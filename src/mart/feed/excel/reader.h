/* Reads the sheet of a workbook that a feed or a lookup means. */
#pragma once

#include "mart/feed/excel/rows.h"

typedef struct {
    ExcelBook *book;
    ExcelRows *rows;
} ExcelReader;

/* The name of the sheet to read, for the caller to free: the one that the notation states, or the only one
 * with data, or the only visible one with a header that has the most of the `expected` names. Those are a set
 * of header_key, or NULL. */
char *excel_choose_sheet(const Input *input, GHashTable *expected, GError **error);

/* Chooses the sheet with no names to expect. Clear the reader also after a failure. */
bool excel_reader_open(ExcelReader *reader, const Input *input, GError **error);
void excel_reader_clear(ExcelReader *reader);
