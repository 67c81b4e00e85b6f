/* Adds the rows of one block to one tally of their groups. A group is given by its place: the index of its
 * first word in the table. */
#pragma once

#include "base/key_table.h"
#include "cube/scan/tallies.h"
#include "cube/store/selection.h"

/* Numbers the values of a distinct count, for all threads. */
typedef struct {
    Datum first;
    size_t bound;
    KeyTable *seen; /* only for values that are too far apart to be their own numbers */
    Charge charge;
    GMutex lock;
} Numbering;

void numbering_init(Numbering *numbering, const Cube *cube, const Field *field);
void numbering_clear(Numbering *numbering);

/* Counts share the loop of a sum where they can, since it has found their groups already. */
typedef struct {
    TallyKind kind;
    uint64_t *words;       /* the table, moved on to the tally's word */
    const Block *block;    /* what is tallied; NULL for TALLY_ROWS */
    uint64_t *rows;        /* in feed_rows of a TALLY_SUM, unless NULL: where to count the rows too */
    uint64_t *values;      /* in a sum, unless NULL: where to count those that are not blank */
    bool is_far;           /* whether the table is too large for the nearest caches */
    const Field *field;    /* if not NULL, this field of the block is tallied */
    const uint32_t *ranks; /* for the least or greatest text */
    Numbering *numbering;  /* and */
    IdSpace *space;        /* for a distinct count */
} Intake;

/* `places` has a group for each selected row. */
void feed_rows(const Intake *intake, Selection *selection, const uint32_t *places);

/* Spans of a block, as the kernels take them, each with one group. */
typedef struct {
    size_t n;
    uint16_t ends[BLOCK_ROOM];
    uint32_t counts[BLOCK_ROOM]; /* of selected rows */
    const uint32_t *places;
} Spans;

void feed_spans(const Intake *intake, Selection *selection, const Spans *spans);

/* Whether the tally can be worked out from the block's codes, without decoding them. */
static inline bool intake_has_codes(const Intake *intake)
{
    return intake->block->encoding != ENCODING_WIDE && !intake->field && !intake->ranks &&
           intake->kind != TALLY_REAL_SUM && !(intake->kind == TALLY_DISTINCT && intake->numbering->seen);
}

/* What a code stands for in a distinct count, less the code. */
static inline uint32_t intake_id_delta(const Intake *intake)
{
    return (uint32_t)(intake->block->origin - (uint64_t)intake->numbering->first);
}

/* A datum as TALLY_MIN or TALLY_MAX keeps it. */
static inline uint64_t intake_extreme(const Intake *intake, Datum datum)
{
    return ~datum_sort_key(datum, intake->kind == TALLY_MAX);
}
