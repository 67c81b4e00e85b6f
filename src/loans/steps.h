/* The steps from one date's balance to another's. */
#pragma once

#include "loans/movement.h"
#include "loans/sums.h"

/* The sums of exits follow these, one for each reason. */
typedef enum {
    STEP_OPENING,
    STEP_NEW,
    STEP_TRANSFERS_IN,
    STEP_INCREASES,
    STEP_DECREASES,
    STEP_EXITS,
    STEP_TRANSFERS_OUT,
    STEP_CLOSING,
    N_STEPS,
} Step;

typedef struct {
    Movement *movement;
    Datum *opening; /* by opening slot, for the rows inside: the balance, with 0 for a blank */
    Sums sums;
    const bool *wanted; /* in marking, for each of the sums */
    Mask *marks;
} Steps;

bool steps_init(Steps *steps, const Book *book, Date from, Date to, GError **error);
/* It may also be given zeros. */
void steps_clear(Steps *steps);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Steps, steps_clear)

/* Call one of these two, once. */
const Sum *steps_count(Steps *steps);
/* Marks the rows of one date that the wanted sums count. */
void steps_mark(Steps *steps, int side, const bool *wanted, Mask *marks);
