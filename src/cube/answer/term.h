/* A measure compiled against the scans that it needs. Each scan is a pass over the cells' dates, and a row of
 * the result has the tallies of those passes in which it had rows. */
#pragma once

#include "cube/scan/tallies.h"

typedef enum {
    PASS_LAST, /* reads each cell's last date */
    PASS_POOL, /* all its dates together */
    PASS_EACH, /* each of them alone, for the folds */
} PassKind;

typedef struct {
    PassKind kind;
    const OtherDate *at; /* or NULL */
    Tallies *tallies;
    bool shown; /* whether it makes rows appear */
} Pass;

/* The dates that a pass reads for a cell, which at another date may be none. */
const Date *pass_dates(const Pass *pass, const DateCell *cell, size_t *count);

/* One measure's fold over the dates of one row. */
typedef struct {
    Value value;
    uint32_t seen; /* dates with rows */
    uint32_t set;  /* of those, dates with a value */
    Unit unit;
} Fold;

/* What a row's measures are worked out from. */
typedef struct {
    const uint64_t **words; /* for each pass; NULL where it had no rows */
    Fold *folds;
    const DateCell *cell;
} RowTallies;

typedef struct Term Term;

typedef struct {
    const Cube *cube;
    GArray *passes;      /* of Pass */
    GPtrArray *folds;    /* of Term */
    GPtrArray *terms;    /* owns them all */
    GStringChunk *units; /* their spellings */
    bool overflowed;     /* a formula has passed 38 digits */
} Terms;

void terms_init(Terms *terms, const Cube *cube);
void terms_clear(Terms *terms);

static inline Pass *terms_pass(const Terms *terms, size_t index)
{
    return &g_array_index(terms->passes, Pass, index);
}

/* Makes sure that the pass is run, and returns its index. */
size_t terms_add_pass(Terms *terms, PassKind kind, const OtherDate *at);
const Term *terms_add(Terms *terms, const Measure *measure);

/* Takes one date into the row's folds: that of its words for a PASS_EACH. */
void terms_fold(Terms *terms, size_t pass, const RowTallies *row);

Value term_value(Terms *terms, const Term *term, const RowTallies *row);
