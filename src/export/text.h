/* Exports and pivots as text. Like a query's output, they go by names and not by labels. */
#pragma once

#include "export/export.h"

/* The chunk in hand, with the header if it is the first and the totals if it is the last. */
void export_append_csv(GString *out, const Export *export);

/* For a terminal. */
void page_append_aligned(GString *out, const Page *page, double ms);
