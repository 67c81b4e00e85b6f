/* Tables and results as text. Everything appended by the first two ends in a newline. */
#pragma once

#include "query/result.h"

typedef enum {
    OUTPUT_TABLE, /* aligned, for a terminal */
    OUTPUT_CSV,
    OUTPUT_JSON, /* {"columns", "rows", "count"}, and for a result also "totals", "dates" and "ms" */
} OutputFormat;

void output_table(GString *out, const Table *table, OutputFormat format);
void output_result(GString *out, const Result *result, OutputFormat format);
/* One chunk of a result whose `first` chunk has the totals. Together they read as output_result's CSV. */
void output_csv_chunk(GString *out, const Result *first, const Result *chunk, bool is_last);
void output_csv_value(GString *out, Type type, const Value *value);

/* Which column of one of the totals lies under a column of the result's rows, or -1 for a field that this
 * total adds up. */
int output_total_column(const Result *result, const Table *total, guint column);

/* For other replies in JSON: one value; and the keys that end a result's, from `dates` on, with the closing
 * brace. */
void output_json_value(GString *out, const Type *type, const Value *value);
void output_json_end(GString *out, const Result *result);

/* Appends text that is safe for a terminal: control characters and bytes that are not UTF-8 are escaped. */
void output_printable(GString *out, const char *text);
