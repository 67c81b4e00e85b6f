/* Whether a cube is as it was built, and has the rows that it was built from. */
#pragma once

#include "base/duck.h"
#include "cube/cube.h"

typedef struct {
    int64_t files, bytes;
    GPtrArray *faults; /* of GError, one for each file that is missing or damaged */
} CubeFindings;

void cube_findings_clear(CubeFindings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CubeFindings, cube_findings_clear)

/* Reads every file that the manifest names. One that is damaged is deleted, as by any reader. */
bool cube_check_files(const CubeModel *model, const char *folder, const char *manifest,
                      CubeFindings *findings, GError **error);

/* The dates of the first segment that has rows and does not end before `from`. False if there is none. */
bool cube_next_segment(const Cube *cube, Date from, Date *first, Date *last);

/* Whether the segment of a date has the rows of `select`, which is as cube_writer_add takes it, in any order.
 * It may leave files in `scratch`. */
bool cube_segment_matches(const Cube *cube, Date date, Duck *duck, const char *select, const char *scratch,
                          bool *matches, GError **error);
/* Deletes its file, so that it is built again. */
void cube_segment_discard(const Cube *cube, Date date);
