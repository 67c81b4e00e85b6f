/* One spelling for each value, whichever database and type hold it. It is the last word on whether two values
 * are equal: the hashes that databases work out only choose the rows that are fetched. */
#pragma once

#include "replica/change.h"
#include "replica/reconcile/pairing.h"

/* Appends that of a cell which is not NULL, and is spelled as row_batch_spell does. */
void canonical_append(GString *out, const ColumnPair *pair, Side side, Spelled cell);
bool canonical_equal(const ColumnPair *pair, Spelled source, Spelled target);

/* A row on its way from a batch to its hashes. */
typedef struct {
    const Pairing *pairing;
    Side side;
    guint count;     /* of the cells that it has so far */
    GString *packed; /* their own spellings, for cells_unpack */
    /* Their canonical forms, with commas between them. NULL is N, and text follows its length in characters
     * and a colon. hash_sql.c has databases build the same. */
    GString *form;
} RowForm;

RowForm row_form_new(const Pairing *pairing, Side side);
void row_form_clear(RowForm *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowForm, row_form_clear)

/* Begins again with a row's key. */
void row_form_take_key(RowForm *row, const RowBatch *batch, size_t at);
void row_form_take_rest(RowForm *row, const RowBatch *batch, size_t at);

/* The cells point into `packed`. */
void cells_unpack(const char *packed, Spelled *cells, size_t count);
size_t cells_size(const char *packed, size_t count);
