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

/* Takes the rows of the segments from `first` to `last`, none of which reaches beyond those, out of the cube.
 * A book of loans keeps their events, and each such date is then "hollow": cube_writer_has is false for it.
 */
void cube_writer_set_aside(CubeWriter *writer, Date first, Date last);
/* Takes them out whole, as if they had never been loaded. */
void cube_writer_remove(CubeWriter *writer, Date first, Date last);
/* As cube_writer_add, for a date that may be hollow and whose rows are then the same as they were: its events
 * and the next date's stay good. It builds no events itself, and cube_writer_add none that need the rows of a
 * hollow date. */
bool cube_writer_fill(CubeWriter *writer, Duck *duck, const char *select, Date date, GError **error);
/* Whether the model wants events for a date of a snapshot cube, and the cube lacks them or the whole date.
 * Once that date and the one before have their rows, cube_writer_update_events builds them. */
bool cube_writer_lacks_events(const CubeWriter *writer, Date date);
bool cube_writer_update_events(CubeWriter *writer, Date date, GError **error);

/* The figures of a month or a year, which answer for all its dates where a query needs some that have no
 * rows. */
typedef struct {
    Date first, last;
    const char *stamp;        /* tells it from others of the same period */
    const GPtrArray *figures; /* of const Measure *, none of them a formula or a distinct count */
    /* A row for each group. First come all the model's columns, each of its sql_type: a value that is right
     * for each of the column's fields that the groups agree on, or NULL if there is none; the date is never
     * NULL. Then the count of rows, and for each figure three more: how many rows pass its `where`, how many
     * of those have a value, and the sum, least or greatest value, or NULL. An exact sum is a DECIMAL(38,
     * scale). */
    const char *select;
} CubeSummary;

/* Builds and syncs it, in place of every summary that overlaps it. */
bool cube_writer_add_summary(CubeWriter *writer, Duck *duck, const CubeSummary *summary, GError **error);
/* The stamp of the summary that starts on that date, or NULL. */
const char *cube_writer_summary_stamp(const CubeWriter *writer, Date first);
void cube_writer_remove_summaries(CubeWriter *writer, Date first, Date last);

/* Builds the aggregates again for each segment whose own were chosen for other bands, hierarchies or
 * measures; queries are right without that, but slower. Also builds the events that the model now wants. */
bool cube_writer_update(CubeWriter *writer, GError **error);

/* The manifest as it now stands, as text for the caller to free. */
char *cube_writer_manifest(const CubeWriter *writer);
/* The names, within the folder, of all the files that it needs. Free with g_strfreev. */
char **cube_writer_files(const CubeWriter *writer);
