/* What each manager, or each member of another field, issued and holds. */
#pragma once

#include "loans/drill.h"
#include "loans/lateness.h"
#include "loans/sums.h"

/* Lateness on a sum that fell due this soon after issue stands in for a missed first payment. */
#define EARLY_DAYS 45
/* LENT_EXPECTED's amount counts contracts in this unit, so that its sum does not depend on the rows' order.
 */
#define EXPECTED_UNIT 0x1p52

typedef enum {
    LENT_ISSUED, /* these five count first rows */
    LENT_LATE,
    LENT_OLD_ENOUGH,
    LENT_EARLY,
    LENT_LEFT_OUT,
    LENT_OUTSTANDING, /* these two count the same contracts on the report's date */
    LENT_PAR,
    LENT_HELD, /* these two go by the member on that date */
    LENT_HELD_PAR,
    LENT_EXPECTED,
    N_LENT,
} Lent;

typedef struct {
    size_t late, par; /* in days */
    Date from;        /* the first day of issue */
} Judging;

typedef struct {
    const Field *field;
    KeyNumbers numbers;
    Sums sums; /* N_LENT for each */
} Lenders;

typedef struct {
    Lateness *lateness;
    Judging judging;
    Date first_ranked; /* the first day of issue with a known history */
    Lenders issuers, holders;

    Roster *today;
    Filter *past_par;
    KeyNumbers strata;
    Sums benchmark;      /* for each stratum, those never late and then the others */
    int64_t *rates;      /* for each stratum, in EXPECTED_UNIT */
    uint32_t *issuer_of; /* by key: the issuer's number plus one, or 0 */
    Currencies issued, outstanding, held;
    Lent marked;
    Mask *marks;
} Lending;

Lending *lending_new(const Book *book, Judging judging, GError **error);
void lending_free(Lending *lending);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lending, lending_free)

/* Fills in the sums of the issuers and the holders. */
bool lending_count(Lending *lending, GError **error);
/* Finishes the figure with the rows that one of the sums counts. */
bool lending_mark(Lending *lending, Lent sum, Drill *drill, GError **error);
