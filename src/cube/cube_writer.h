/* Builds the files of a cube's next version. It changes and deletes no file that a manifest names: the caller
 * publishes the new manifest, and collects the files that are no longer named. */
#pragma once

#include "base/duck.h"
#include "model/model.h"

typedef struct CubeWriter CubeWriter;

/* A segment of events should hold no more rows than this, unless one date does. It is built in memory. */
static inline int64_t cube_segment_rows(const CubeModel *model)
{
    return 96000000 / MAX(model->columns->len, 12);
}

/* Continues from `manifest`, which may be NULL. Segments that were built for other columns than the model's,
 * or whose files are missing or malformed, are dropped: cube_writer_has says which dates to add again. */
CubeWriter *cube_writer_open(const CubeModel *model, const char *folder, const char *manifest,
                             GError **error);
void cube_writer_close(CubeWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CubeWriter, cube_writer_close)

/* Whether a segment covers the date and, if so, the dates that it spans. `first` and `last` may be NULL. */
bool cube_writer_has(const CubeWriter *writer, Date date, Date *first, Date *last);

/* Builds and syncs one segment for the dates from `first` to `last`, in place of every segment that overlaps
 * them. A snapshot cube has one date to a segment. `select` gives the rows, of which there may be none: all
 * of the model's columns, derived ones too, in order, each of its sql_type. A value that a cube cannot hold
 * (see TypeKind) fails with DAYBOOK_ERROR_INPUT. After a failure the writer is as it was. */
bool cube_writer_add(CubeWriter *writer, Duck *duck, const char *select, Date first, Date last,
                     GError **error);

/* Builds the aggregates again for each segment whose own were chosen for other bands, hierarchies or
 * measures; queries are right without that, but slower. Also builds the events that the model now wants. */
bool cube_writer_update(CubeWriter *writer, GError **error);

/* The manifest as it now stands, as text for the caller to free. */
char *cube_writer_manifest(const CubeWriter *writer);
/* The names, within the folder, of all the files that it needs. Free with g_strfreev. */
char **cube_writer_files(const CubeWriter *writer);
