/* Finds the rows of some dates that pass a query's `where`, block by block. What a filter gives on the strips
 * that several dates borrow from one base is worked out once for them all. */
#pragma once

#include "cube/scan/filter.h"

typedef struct Sieve Sieve;
typedef struct BaseMasks BaseMasks;

/* Some neighbouring rows of one part. */
typedef struct {
    const Part *part;
    size_t from, to;
    bool is_aggregate;
    BaseMasks *base_masks;
} Piece;

/* `where` may be NULL. */
Sieve *sieve_new(const Cube *cube, const Condition *where, GError **error);
void sieve_free(Sieve *sieve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sieve, sieve_free)

/* Some of the asked dates, all in one segment. */
typedef struct {
    size_t segment; /* its place in the manifest */
    const Date *dates;
    size_t n_dates;
} SegmentDates;

/* As cube_check_built. It must pass for the dates that are stepped through. */
bool segment_dates_check(const Cube *cube, const Date *dates, size_t n_dates, GError **error);
/* Steps `at`, which starts zeroed, to the next segment that has any of the ascending dates. */
bool segment_dates_next(SegmentDates *at, const Cube *cube, const Date *dates, size_t n_dates);

/* Appends the Pieces for those dates: of the segment's rows or else of `aggregate`, which is read whole
 * unless it has dates. Lists the strips that sieve_block will read in them, for cube_verify. */
void sieve_add_pieces(Sieve *sieve, const SegmentDates *at, const Part *aggregate, GArray *pieces,
                      GPtrArray *strips);

/* Sets `mask` to the rows that pass in one block of a piece. If there are none, it returns false instead.
 * Any number of threads may call it at once. */
bool sieve_block(const Sieve *sieve, const Piece *piece, size_t block, Mask *mask);

/* A share of some pieces' blocks, for one thread. */
typedef struct {
    const Piece *piece;
    size_t first, end;
} Stretch;

/* A GArray of Stretch. */
GArray *stretches_of(const Piece *pieces, size_t n);
