/* What rows add up to on each date, gathered while a query writes them, so that they are read only once.
 *
 *     daybook_tally(date, line, hash, anything BOOLEAN, unmatched BOOLEAN...) counts a row, and gives `line`
 *     daybook_fault(date, line, column, text, key)                            notes a bad cell; gives NULL
 */
#pragma once

#include "base/duck.h"
#include "mart/feed/cell.h"
#include "mart/feed/faults.h"
#include "mart/feed/input.h"

typedef struct {
    int64_t line;
    size_t column;
    GString *text; /* NULL for a blank */
    GString *key;  /* spelled for a message, or NULL */
} BadCell;

/* Those of one column that have one fault. */
typedef struct {
    size_t column;
    CellFault fault; /* CELL_GOOD for a blank */
    int64_t count;
    size_t n_first;
    BadCell first[CASES_SHOWN]; /* by line */
} BadCells;

typedef struct {
    Date date; /* NO_DATE for the rows that have none */
    int64_t rows;
    uint64_t digest;
    int64_t n_bad;
    GArray *bad;         /* of BadCells; NULL with none */
    int64_t unmatched[]; /* by lookup */
} DateTally;

typedef struct {
    GMutex mutex;
    size_t n_lookups;
    const CellRule *rules; /* by column, for a query that notes faults */
    GTree *dates;          /* of DateTally */
} Tally;

/* Each key points to a Date within its value. */
GTree *date_tree_new(GDestroyNotify free_value);

/* The tally must outlive the Duck. */
bool tally_register(Tally *tally, Duck *duck, GError **error);
/* Starts again, before a query. */
void tally_reset(Tally *tally, size_t n_lookups);
void tally_clear(Tally *tally);

/* Adds the date, with no rows, if it is not there. */
DateTally *tally_date(Tally *tally, Date date);
/* Its DateTally, by date. They last until the next reset. */
GPtrArray *tally_list(const Tally *tally);

/* Of BadCells, in the order of their first lines: those of one date or, with NULL, of all. They borrow their
 * texts from the tally. */
GArray *tally_bad_cells(const Tally *tally, const DateTally *date);
