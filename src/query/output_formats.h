/* What output.c asks of each format. */
#pragma once

#include "query/output.h"

void output_json_table(GString *out, const Table *table);
void output_json_result(GString *out, const Result *result);

void output_csv_table(GString *out, const Table *table);
void output_csv_result(GString *out, const Result *result);

void output_aligned_table(GString *out, const Table *table);
void output_aligned_result(GString *out, const Result *result);
