/* Builds the cube's segments from the mart. */
#pragma once

#include "cube/cube_writer.h"
#include "mart/feed/loader.h"
#include "mart/part.h"

/* The first and last dates that can share a segment with this one. */
void segment_period(const CubeModel *cube, Date date, Date *first, Date *last);

/* Rebuilds what the dates in `changed` affect. They are ascending, and of one period; `parts` are all the
 * cube's parts after the change. Fails with DAYBOOK_ERROR_INPUT if the rows are at fault, and may then have
 * replaced some segments. */
bool segments_build(CubeWriter *writer, Loader *loader, const CubeModel *cube, const GPtrArray *parts,
                    const GArray *changed, GError **error);

/* The same for one date of a snapshot cube, whose rows are as they were when it was set aside. */
bool segments_fill(CubeWriter *writer, Loader *loader, const CubeModel *cube, const GPtrArray *all, Date date,
                   GError **error);

/* Fails with DAYBOOK_ERROR_MODEL if DuckDB cannot run a derived column's SQL on one row at a time. */
bool segments_check_derived(Loader *loader, const CubeModel *cube, GError **error);

/* Fails with the model's line if DuckDB's `failure` is a stored value that its column's new type cannot hold.
 */
bool segments_check_fit(const CubeModel *cube, const GError *failure, GError **error);

/* Finds the column that made a query of the parts fail, since DuckDB does not say. Returns false. */
bool segments_explain(Loader *loader, const CubeModel *cube, const GPtrArray *parts, GError *failure,
                      GError **error);
