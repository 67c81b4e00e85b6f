/* A measure compiled against the scans that it needs. Each scan is a pass over the cells' dates, and a row of
 * the result has the tallies of those passes in which it had rows. */
#pragma once

#include "cube/scan/tallies.h"

typedef enum {
    PASS_LAST, /* reads each cell's last date */
    PASS_POOL, /* all its dates together */
    PASS_EACH, /* each of them alone, for the folds */
    PASS_KINDS,
} PassKind;

/* One measure's fold over the dates of one row. */
typedef struct {
    Value value;
    uint32_t seen; /* dates with rows */
    uint32_t set;  /* of those, dates with a value */
} Fold;

/* What a row's measures are worked out from. */
typedef struct {
    const uint64_t *words[PASS_KINDS]; /* NULL for a pass without rows */
    Fold *folds;
    size_t n_dates; /* in its cell */
} RowTallies;

typedef struct Term Term;

typedef struct {
    const Cube *cube;
    Tallies *passes[PASS_KINDS]; /* NULL where none is needed */
    GPtrArray *folds;            /* of Term */
    GPtrArray *terms;            /* owns them all */
    bool overflowed;             /* a formula has passed 38 digits */
} Terms;

void terms_init(Terms *terms, const Cube *cube);
void terms_clear(Terms *terms);

/* Makes sure that the pass is run. */
Tallies *terms_pass(Terms *terms, PassKind kind);
const Term *terms_add(Terms *terms, const Measure *measure);

/* Takes one date into the row's folds: that of its words for PASS_EACH. */
void terms_fold(Terms *terms, const RowTallies *row);

Value term_value(Terms *terms, const Term *term, const RowTallies *row);
