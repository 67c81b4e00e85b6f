/* What output.c asks of each format. */
#pragma once

#include "query/output.h"

void output_json_table(GString *out, const Table *table);
void output_json_result(GString *out, const Result *result);

void output_csv_table(GString *out, const Table *table);
void output_csv_result(GString *out, const Result *result);

void output_aligned_table(GString *out, const Table *table);
void output_aligned_result(GString *out, const Result *result);

/* Which column of one of the totals lies under a column of the result's rows, or -1 for a field that this
 * total adds up. */
int output_total_column(const Result *result, const Table *total, guint column);
