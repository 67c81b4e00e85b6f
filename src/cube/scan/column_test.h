/* Tests one column's blocks against a set of data, in their encoded form. */
#pragma once

#include "cube/scan/intervals.h"

typedef enum {
    VERDICT_NONE = 1, /* no row passes */
    VERDICT_ALL = 2,
    VERDICT_SOME = VERDICT_NONE | VERDICT_ALL, /* only the rows can tell */
} Verdict;

typedef struct {
    GArray *intervals;
    uint32_t *bitmap; /* for many intervals: a bit for each datum from one below `covers.min` to its max */
    Extremes covers;
} ColumnTest;

/* Call once the intervals are final, with the column's extremes. */
void column_test_prepare(ColumnTest *test, Extremes extremes, Charge *charge);
void column_test_clear(ColumnTest *test);

static inline bool column_test_holds(const ColumnTest *test, Datum datum)
{
    const Interval *intervals = (const Interval *)test->intervals->data;
    size_t at = intervals_seek(intervals, test->intervals->len, datum);
    return at < test->intervals->len && intervals[at].low <= datum;
}

static inline Verdict column_test_verdict(const ColumnTest *test, Extremes extremes)
{
    const Interval *intervals = (const Interval *)test->intervals->data;
    size_t n = test->intervals->len;
    Verdict blanks = !extremes.has_blank                  ? 0
                     : n && intervals->low == DATUM_BLANK ? VERDICT_ALL
                                                          : VERDICT_NONE;
    if (extremes.min > extremes.max)
        return blanks ? blanks : VERDICT_NONE;
    size_t at = intervals_seek(intervals, n, extremes.min);
    if (at == n || intervals[at].low > extremes.max)
        return blanks | VERDICT_NONE;
    return intervals[at].low <= extremes.min && intervals[at].high >= extremes.max ? blanks | VERDICT_ALL
                                                                                   : VERDICT_SOME;
}

/* Clears the rows that fail, in a block whose verdict is VERDICT_SOME. */
void column_test_keep(const ColumnTest *test, const Block *block, const Kernels *kernels, Mask *mask);
