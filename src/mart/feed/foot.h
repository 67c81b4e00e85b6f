/* Tells the lines at the foot of a table, which are its totals and notes, from its rows. */
#pragma once

#include "mart/feed/csv_header.h"

/* What is known of the rows above. */
typedef struct Above Above;

/* Both must outlive it. */
Above *above_new(const Input *input, const CsvHeader *header);
void above_free(Above *above);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Above, above_free)
/* Forgets the rows up to this line, where another table begins. */
void above_restart(Above *above, int64_t line);

typedef enum {
    FOOT_NONE, /* a row */
    FOOT_TOTALS,
    FOOT_NOTE,
    FOOT_MAYBE_TOTALS, /* these two are rows if others follow them */
    FOOT_MAYBE_NOTE,
    FOOT_WRONG_COUNT, /* a note such as "3 rows", below another number of them */
} FootKind;

/* Quick, for every row in turn. False only for a row that is surely not of the foot. */
bool foot_suspects(Above *above, const CsvRecord *record);

/* May read the file again, as far as `end`: the line at which the table's `n_rows` rows are over if the
 * record is not one of them. In all, that is one more pass. */
FootKind foot_judge(Above *above, const CsvRecord *record, int64_t end, int64_t n_rows);

/* Quick, for every row in turn. Whether a cell is longer than all above it, as a sum of many is, or is its
 * column's first blank. */
bool foot_stands_out(Above *above, const CsvRecord *record);

/* Whether the row at this line has a sum of the rows above that is hardly chance, whatever its words. May
 * read the file again. */
bool foot_has_sum(Above *above, int64_t line, int64_t n_rows, bool stands_out);
