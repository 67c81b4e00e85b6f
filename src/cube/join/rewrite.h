/* Turns a query with fields at other dates into a plain one, over an overlay of the cube.
 *
 * There each such field is a column of its own, which is blank where the key is absent or has moved, or the
 * date is not loaded. For each other date, one more column says which of those it is. */
#pragma once

#include "cube/store/store.h"

typedef struct Rewrite Rewrite;

/* NULL if the query has no such fields. It borrows both arguments. */
Rewrite *rewrite_new(const Cube *cube, const Query *query);
void rewrite_free(Rewrite *rewrite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rewrite, rewrite_free)

const Cube *rewrite_cube(Rewrite *rewrite);
const Query *rewrite_query(const Rewrite *rewrite);

/* The answer to the original query, given that to the plain one. It is unfinished if the budget stops. */
Result *rewrite_result(Rewrite *rewrite, const Result *plain, Budget *budget);
