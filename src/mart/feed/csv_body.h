/* The records of a file that are its rows: not what stands above its header, the header again where files
 * were joined, rules of dashes, or the totals and notes at its foot. */
#pragma once

#include "mart/feed/csv_header.h"

typedef struct CsvBody CsvBody;

/* The input and the header must outlive it. */
CsvBody *csv_body_open(const Input *input, const CsvHeader *header, GError **error);
void csv_body_close(CsvBody *body);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvBody, csv_body_close)

/* As csv_next. A row may have the wrong number of cells. If the foot cannot be told from the rows, that is a
 * failure at the end of the file. */
const CsvRecord *csv_body_next(CsvBody *body, GError **error);

/* After such a failure, the line of the record in doubt; else 0. It may have been given as a row. */
int64_t csv_body_doubted_line(const CsvBody *body);
