/* What is written at the foot of a table. */
#pragma once

#include "mart/feed/csv.h"

typedef enum {
    LABEL_NONE,
    LABEL_PARTLY, /* "Total for May" and "North Total", but also "Total Energies" */
    LABEL_WHOLLY, /* "Total:" */
} TotalsLabel;

TotalsLabel totals_label(const CsvCell *cell);

/* Knows what programs print below their rows. It starts as zeros. */
typedef struct {
    GRegex *count, *other;
} Notes;

void notes_clear(Notes *notes);
/* `*count` is how many rows the note says there are, or -1. */
bool notes_know(Notes *notes, const CsvCell *cell, int64_t *count);
