/* A roll matrix: the contracts inside on one date, by their bucket then and their fate on another. */
#pragma once

#include "cube/join/key_numbers.h"
#include "loans/drill.h"
#include "loans/movement.h"
#include "loans/sums.h"

/* A bucket's digit is 0 for a blank, and its band plus one otherwise. A fate is a closing bucket's digit, or
 * `n_digits` for moved, or more for an exit: one more plus the reason's number. */
typedef struct {
    Movement *movement;
    KeyNumbers buckets;
    size_t n_digits, n_fates;
    uint16_t current; /* the digit of the bucket that holds 0 days */
    Filter *is_current;
    /* By closing slot, with every exit as the first. Each is xor `current`, so that most stay 0. */
    uint16_t *fates;
    Sums sums;
} Matrix;

Matrix *matrix_new(const Book *book, Date from, Date to, bool with_reasons, GError **error);
void matrix_free(Matrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, matrix_free)

/* Each gives sums that last until the next call: by opening digit and then by fate; or, for the new
 * contracts, by closing digit. */
const Sum *matrix_count(Matrix *matrix, GError **error);
const Sum *matrix_count_new(Matrix *matrix, GError **error);

/* These mark the same rows instead. `wanted` has an entry for each of the sums. */
void matrix_mark(Matrix *matrix, const bool *wanted, Drill *drill);
void matrix_mark_new(Matrix *matrix, Drill *drill);
