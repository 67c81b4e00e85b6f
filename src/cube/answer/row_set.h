/* Some rows of a cube, as masks over their blocks, and splitting them by one key of a list's order. What
 * returns a pointer gives NULL if the cube's budget stops. */
#pragma once

#include "cube/scan/sieve.h"

typedef struct {
    const Part *part;
    size_t block, count;
    Mask mask;
} BlockRows;

typedef struct {
    GPtrArray *blocks; /* of BlockRows, none empty, in the cube's order */
    size_t count;
    Charge charge;
} RowSet;

void row_set_free(RowSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowSet, row_set_free)

/* The rows of the pieces that pass the sieve. */
RowSet *row_set_sieve(const Cube *cube, const Sieve *sieve, const GArray *pieces);

/* Sort keys, as datum_sort_key gives them, from `low` to `high`. A blank's is UINT64_MAX. */
typedef struct {
    uint64_t low, high;
} KeyRange;

enum {
    HISTOGRAM_BITS = 11,
    HISTOGRAM_BLANKS = 1 << HISTOGRAM_BITS, /* the last bucket */
};

typedef struct {
    KeyRange range; /* of all keys but the blanks' */
    int shift;
    size_t counts[HISTOGRAM_BLANKS + 1];
} Histogram;

/* A range that holds the keys of all rows that are not blank, and whether any may be. */
KeyRange row_set_range(const RowSet *set, const Cube *cube, const OrderKey *key, bool *blanks);
/* Counts the rows in even buckets of such a range. The caller frees it. */
Histogram *row_set_histogram(const RowSet *set, const Cube *cube, const OrderKey *key, KeyRange range);
/* The keys of the buckets from `first` to `last`. */
KeyRange histogram_range(const Histogram *histogram, size_t first, size_t last);
/* The rows whose key is in a range. */
RowSet *row_set_within(const RowSet *set, const Cube *cube, const OrderKey *key, KeyRange range);
