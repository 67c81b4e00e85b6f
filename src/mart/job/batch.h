/* Makes a cube's next state durable, and then visible, in one transaction. */
#pragma once

#include "cube/cube_writer.h"
#include "mart/job/revision.h"
#include "mart/refresh.h"

typedef struct {
    const CubeModel *cube;
    const GPtrArray *before, *after; /* all the cube's parts */
    const CubeWriter *writer;
    size_t n_built; /* dates whose segments were built; some may have the parts they had */
    Date first_built, last_built;
    int64_t started;         /* in seconds since 1970 */
    const GArray *revisions; /* of Revision, by date */
    const Undoing *undoing;  /* or NULL */
} Batch;

/* Moves the staged parts into the mart and gives them their ids, logs the batch, and adds it to `summary`. */
bool batch_commit(const Batch *batch, Catalog *catalog, RefreshSummary *summary, GError **error);

/* The first and the last thing that the transaction of any batch does. */
bool batch_next_version(Catalog *catalog, int64_t *version, GError **error);
bool batch_write_cube(Catalog *catalog, const CubeModel *model, const CubeWriter *writer, int64_t version,
                      GError **error);
