/* A cube with the column of each borrower's worst bucket, made in memory for each segment that is reached. */
#pragma once

#include "cube/store/store.h"

typedef struct Borrowers Borrowers;

/* It borrows its arguments. Only the rows that pass `deciders` count for their borrowers. */
Borrowers *borrowers_new(const Cube *under, const Condition *deciders);
void borrowers_free(Borrowers *borrowers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Borrowers, borrowers_free)

const Cube *borrowers_cube(const Borrowers *borrowers);
