/* What rows add up to on each date, gathered while a query writes them, so that they are read only once.
 *
 *     daybook_tally(date, line, hash, anything BOOLEAN, unmatched BOOLEAN...) counts a row, and gives `line`
 *     daybook_fault(date, line, column, text, key)                            notes a bad cell, and gives
 * NULL
 */
#pragma once

#include "base/duck.h"
#include "mart/feed/input.h"

typedef struct {
    int64_t line;
    size_t column;
    GString *text; /* NULL for a blank */
    GString *key;  /* spelled for a message, or NULL */
} BadCell;

typedef struct {
    Date date; /* NO_DATE for the rows that have none */
    int64_t rows;
    uint64_t digest;
    int64_t n_bad;
    BadCell first_bad;
    int64_t unmatched[]; /* by lookup */
} DateTally;

typedef struct {
    GMutex mutex;
    size_t n_lookups;
    GTree *dates; /* of DateTally */
} Tally;

/* The tally must outlive the Duck. */
bool tally_register(Tally *tally, Duck *duck, GError **error);
/* Starts again, before a query. */
void tally_reset(Tally *tally, size_t n_lookups);
void tally_clear(Tally *tally);

/* Adds the date, with no rows, if it is not there. */
DateTally *tally_date(Tally *tally, Date date);
/* Its DateTally, by date. They last until the next reset. */
GPtrArray *tally_list(const Tally *tally);
