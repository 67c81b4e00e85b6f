/* Sets of data, as sorted intervals that do not touch. A blank is the least datum, and is in a set like any
 * other. */
#pragma once

#include "cube/store/store.h"

typedef struct {
    Datum low, high; /* both inclusive */
} Interval;

/* The data of a leaf's column that pass it, as a GArray of Interval. A text column's dictionary has been
 * verified. The array is added to `charge`. If the budget stops, this and intervals_tidy lose members. */
GArray *intervals_of(const Cube *cube, const Condition *leaf, Charge *charge);

GArray *intervals_new(void);
/* Makes a set of intervals that were appended in any order. */
void intervals_tidy(GArray *intervals, Budget *budget);
void intervals_invert(GArray *intervals);

/* The place of the first interval that does not end before `datum`. */
static inline size_t intervals_seek(const Interval *intervals, size_t n, Datum datum)
{
    size_t low = 0;
    while (n > 0) {
        size_t half = n / 2;
        bool before = intervals[low + half].high < datum;
        low = before ? low + half + 1 : low;
        n = before ? n - half - 1 : half;
    }
    return low;
}
