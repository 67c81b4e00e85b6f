/* The rows of one segment in memory, column by column, in the order in which they came. */
#pragma once

#include "base/duck.h"
#include "cube/store/store.h"

typedef struct {
    size_t count, n_columns;
    Datum **columns;
} Rows;

/* Runs `select`, which gives these Columns, each of its sql_type. One of text is the model's own, and comes
 * once. New texts are written to `folder`, and named in `manifest`, which starts with the same dictionaries
 * as the cube. */
Rows *rows_read(const Cube *cube, const GPtrArray *columns, Duck *duck, const char *select,
                const char *folder, Manifest *manifest, GError **error);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* Fetches a column's data for some source rows. A KEY_MISSING repeats its neighbour, which widens no range
 * and breaks no run. */
void rows_gather(const Datum *column, const uint32_t *sources, size_t n, Datum *out);
