/* A book's events, folded: each contract's first row, and when it was first seen more than some days late. */
#pragma once

#include "cube/join/key_numbers.h"
#include "loans/history.h"

typedef struct {
    const Book *book;
    History *history;
    const Field *ever_late; /* the book's, if it can tell of that many days; else NULL */
    const Roster *entered;
    Mask *firsts; /* for each of its blocks: the first rows that the user may see */
    KeyNumbers keys;
    uint16_t *states;  /* by key */
    int32_t *earliest; /* by key, if wanted */
} Lateness;

/* With `wants_dues`, it also finds each contract's earliest missed due date. */
Lateness *lateness_fold(const Book *book, size_t days, bool wants_dues, GError **error);
void lateness_free(Lateness *lateness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lateness, lateness_free)

#define LATENESS_SEEN 0x8000

/* The place in History.dates of the first date that shows the key that late, or -1. */
static inline int lateness_date(const Lateness *lateness, uint32_t key)
{
    return (lateness->states[key] & ~LATENESS_SEEN) - 1;
}

/* After DATE_MAX if it was never seen late. */
static inline Date lateness_earliest_due(const Lateness *lateness, uint32_t key)
{
    return DATE_MAX + 1 - lateness->earliest[key];
}

/* The selected rows' days of issue, or DATUM_BLANK. `out` has BLOCK_ROOM. */
void lateness_read_opened(const Lateness *lateness, const Tile *tile, Selection *selection, Datum *out);

/* The field of the amount issued. */
static inline const Field *amount_issued(const Book *book)
{
    return book->parts[book->parts[LOAN_PRINCIPAL] ? LOAN_PRINCIPAL : LOAN_BALANCE];
}

/* The field of the month or quarter of issue, or NULL if the model has no date of issue. */
const Field *period_of_issue(const CubeModel *cube, FieldKind kind);

/* Adds the notes that all reports on it need. */
void lateness_note(const Lateness *lateness, LoanReport *report);
