/* What the sheets of an xlsx workbook share: their list, the number formats and the strings. */
#pragma once

#include "mart/feed/excel/part.h"
#include "mart/feed/excel/spelling.h"

typedef struct {
    char *name, *path;
    bool hidden;
} ExcelTab;

typedef struct ExcelStrings ExcelStrings;

typedef struct {
    const Input *input;
    zip_t *zip;
    GArray *tabs;    /* of ExcelTab: the worksheets, without the charts */
    GArray *formats; /* of ExcelFormat, by a cell's style */
    ExcelStrings *strings;
    bool from_1904;
    bool awaits_calculation; /* so a formula's 0 only holds the place of its value */
} ExcelBook;

/* Whether the file starts like a workbook of any kind, or a zip archive. */
bool excel_is_book(const Input *input);

/* Refuses other kinds than xlsx by name. The input must outlive the book. */
ExcelBook *excel_book_open(const Input *input, GError **error);
void excel_book_close(ExcelBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExcelBook, excel_book_close)
