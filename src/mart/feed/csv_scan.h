/* The table function daybook_csv(): one text file's columns, all of them text, and then LINE_COLUMN. */
#pragma once

#include "base/duck.h"
#include "mart/feed/csv_header.h"

#include "mart/feed/faults.h"

/* It belongs to the Duck. */
typedef struct CsvScan CsvScan;

CsvScan *csv_scan_register(Duck *duck, GError **error);

/* Makes the function read this file, and takes the header. The input must outlive the queries.
 *
 * Where a cell is not valid text, the function gives text with a NUL, for the query to refuse. With `opaque`
 * the query is the user's own: it gets the rows in order, and such a cell is a problem of the whole file. */
void csv_scan_point(CsvScan *scan, const Input *input, CsvHeader *header, bool opaque);

/* Adds why the queries since the last call left rows out, as with a row that has too few cells. Returns the
 * line of a last row of totals, which they did not leave out, or 0. */
int64_t csv_scan_take_faults(CsvScan *scan, Faults *faults);
