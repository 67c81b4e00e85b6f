/* A row's cells, or some of them, in one block of memory. */
#pragma once

#include "replica/change.h"
#include "sources/shape.h"

typedef struct {
    size_t size;  /* of what follows */
    char bytes[]; /* for each cell its state, its length and its text */
} PackedRow;

/* All the shape's cells, or only those of its key. For g_free. */
PackedRow *row_pack(const Shape *shape, const Spelled *cells);
PackedRow *row_pack_key(const Shape *shape, const Spelled *cells);

/* These set a cell for each column, which points into the row. Those that a key lacks are NULL. */
void row_unpack(const PackedRow *row, const Shape *shape, Spelled *cells);
void row_unpack_key(const PackedRow *key, const Shape *shape, Spelled *cells);

guint packed_row_hash(const void *row);
gboolean packed_row_equal(const void *a, const void *b);

/* Adds them to the batch, as one row. None may be SPELLED_UNCHANGED. */
bool row_supply(RowBatch *batch, const Spelled *cells, GError **error);
