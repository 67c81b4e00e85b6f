/* A workbook's shared strings. They are read only as far as cells need them, so a sheet's first rows come
 * quickly. */
#pragma once

#include "mart/feed/excel/book.h"

/* `path` is NULL if the book has none. */
ExcelStrings *excel_strings_new(const ExcelBook *book, const char *path);
void excel_strings_free(ExcelStrings *strings);

/* Appends the string whose number a cell stores. */
bool excel_strings_append(ExcelStrings *strings, const char *number, GString *out, GError **error);
/* Reads the rest, since only the end of a part shows whether its checksum is right. */
bool excel_strings_verify(ExcelStrings *strings, GError **error);
