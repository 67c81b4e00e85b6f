/* The members that explain most of a change in the balance or in PAR. */
#pragma once

#include "loans/movement.h"

typedef struct {
    const Filter *is_late; /* for PAR */
    bool explains_par;
    size_t limit;
} Explaining;

/* Adds the tables `members` and `summary`, for the book's `by`. */
bool contributions_write(const Movement *movement, const Explaining *explaining, LoanReport *report,
                         GError **error);
