/* Splits a text file, which may be gzipped, into records. Unlike DuckDB's reader it knows each record's line
 * in the file, and which cells were quoted. */
#pragma once

#include "mart/feed/input.h"

/* The longest record, in bytes. */
#define CSV_RECORD_LIMIT (16 << 20)

/* So many bytes may be read from the start of any cell of a record that `is_ascii`. */
#define CSV_OVERRUN 16

typedef struct CsvReader CsvReader;

/* Without its quotes or, if it had none, the spaces around it. It does not end in NUL. */
typedef struct {
    char *text;
    size_t length;
    bool quoted;
} CsvCell;

typedef struct {
    CsvCell *cells;
    size_t n_cells;
    int64_t line;                  /* on which it starts */
    const struct ExcelCell *kinds; /* of a workbook's cells; else NULL */
    bool is_ascii;                 /* if true, no cell has a NUL or a byte above 127 */
} CsvRecord;

/* The input must outlive the reader. */
CsvReader *csv_open(const Input *input, char delimiter, GError **error);
void csv_close(CsvReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvReader, csv_close)

/* The one that it was opened with, unless the file states another in a first line of sep=. */
char csv_delimiter(const CsvReader *reader);

/* For sampling: goes on at the first line that starts after that share of the file's bytes, which may be
 * inside a quoted cell. Lines are no longer counted, and a failure is forgotten. Returns false where a file
 * can only be read in order. */
bool csv_jump(CsvReader *reader, double share);

/* The next record that has a cell that is not empty; it lasts until the next call. NULL at the end of the
 * file, and after a failure. */
const CsvRecord *csv_next(CsvReader *reader, GError **error);
