/* The rows of one segment in memory, column by column, in the order in which they came. */
#pragma once

#include "base/duck.h"
#include "cube/store/store.h"

typedef struct {
    size_t count, n_columns;
    Datum **columns;
} Rows;

/* Runs `select`, as cube_writer_add takes it. New texts are written to `folder`, and named in `manifest`,
 * which starts with the same dictionaries as the cube. */
Rows *rows_read(const Cube *cube, Duck *duck, const char *select, const char *folder, Manifest *manifest,
                GError **error);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)
