/* A condition compiled for one cube: ands and ors of tests, with all that concern one column merged into one.
 */
#pragma once

#include "cube/scan/column_test.h"

typedef struct Filter {
    GPtrArray *children; /* of Filter; NULL in a test */
    bool any;            /* whether the children are joined by or */
    size_t column;
    ColumnTest test;
    Charge charge; /* in the outermost, for all tests */
} Filter;

/* A NULL condition passes all rows. The result is always an and. */
Filter *filter_new(const Cube *cube, const Condition *condition, GError **error);
void filter_free(Filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)

/* Lists the strips that the filter reads in a part, for cube_verify. */
void filter_needs(const Filter *filter, const Part *part, GPtrArray *strips);
/* Whether all of them are its base's. */
bool filter_is_borrowed(const Filter *filter, const Part *part);

/* What a block's extremes alone can tell. */
Verdict filter_verdict(const Filter *filter, const Part *part, size_t block);
/* Clears the rows that fail, and says whether any are left of the mask, which was not empty. */
bool filter_keep(const Filter *filter, const Part *part, size_t block, const Kernels *kernels, Mask *mask);
