/* The conditions of --where. Each is SQL, or else a column, a test and a bare value, as in as_of=2026-12-30.
 */
#pragma once

#include "replica/reconcile/pairing.h"

/* All the conditions as one. Values for one column and `=` are alternatives. */
DbSql *row_filter_sql(char *const *conditions, const Pairing *pairing, Side side, Db *db, GError **error);

/* Whether a key is sure to meet them on both sides or on neither. */
bool row_filter_is_of_key(char *const *conditions, const Pairing *pairing);

/* The first column that a bare test names and the table lacks, for the caller to free; or NULL. */
char *row_filter_lacks(char *const *conditions, const Shape *shape);
