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
    GMutex lock;
} Numbering;

void numbering_init(Numbering *numbering, const Cube *cube, const Field *field);
void numbering_clear(Numbering *numbering);

typedef struct {
    TallyKind kind;
    uint64_t *words;       /* the table, moved on to the tally's word */
    const Block *block;    /* what is tallied, or NULL when counting */
    const Field *field;    /* if not NULL, this field of the block is */
    const uint32_t *ranks; /* for the least or greatest text */
    Numbering *numbering;  /* and */
    IdSpace *space;        /* for a distinct count */
} Intake;

/* `places` has a group for each selected row. */
void feed_rows(const Intake *intake, Selection *selection, const uint32_t *places);
/* The same for a TALLY_SUM that is not wide, and at once for the count of rows in `counts`. */
void feed_sum_and_count(const Intake *intake, uint64_t *counts, Selection *selection, const uint32_t *places);

/* Spans of a block, as the kernels take them, each with one group. */
typedef struct {
    size_t n;
    uint16_t ends[BLOCK_ROOM];
    uint32_t counts[BLOCK_ROOM]; /* of selected rows */
    const uint32_t *places;
} Spans;

void feed_spans(const Intake *intake, Selection *selection, const Spans *spans);
