/* The rows of one worksheet, as the records of a text file. Hidden rows are rows like any other. */
#pragma once

#include "mart/feed/csv.h"
#include "mart/feed/excel/book.h"

typedef enum {
    EXCEL_TEXT, /* or nothing, or a boolean */
    EXCEL_NUMBER,
    EXCEL_DATE,
    EXCEL_ERROR,      /* such as #N/A */
    EXCEL_UNCOMPUTED, /* a formula that was saved without its value */
} ExcelKind;

/* What a cell's text does not say. */
typedef struct ExcelCell {
    ExcelKind kind;
    const char *currency; /* of a number: what its format shows, or empty */
} ExcelCell;

typedef struct ExcelRows ExcelRows;

/* The book must outlive the rows. */
ExcelRows *excel_rows_open(ExcelBook *book, const ExcelTab *tab, GError **error);
void excel_rows_close(ExcelRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExcelRows, excel_rows_close)

/* As csv_next. A record is as wide as the widest so far, and its line is its row. Numbers have the decimal
 * mark that the notation states, or else a point. */
const CsvRecord *excel_rows_next(ExcelRows *rows, GError **error);
