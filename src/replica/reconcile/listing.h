/* The faults of one table, as rows for a person. */
#pragma once

#include "query/table.h"
#include "replica/reconcile/history.h"
#include "replica/reconcile/inquiry.h"

typedef struct {
    Table *table;
    int64_t limit;      /* of the differences that are listed for each table, or 0 */
    bool spells_blanks; /* NULL and empty text are written out, where both would look the same */
} Listing;

/* With no rows. */
Table *listing_table_new(void);

/* Counts all the faults into the verdict, and lists as many as the limit allows, in the order of their keys.
 * `listing` may be NULL. */
bool listing_add(const Listing *listing, const Pairing *pairing, Inquiry *inquiry, Verdict *verdict,
                 int64_t *unlisted, GError **error);
void listing_add_lone_columns(const Listing *listing, const Pairing *pairing, Side side);
