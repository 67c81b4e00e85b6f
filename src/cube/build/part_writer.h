/* Writes a file of parts, as segment_open reads it. */
#pragma once

#include "cube/store/store.h"

typedef struct {
    int32_t column; /* as in StripIndex */
    uint64_t id;
    const Datum *data; /* by source row; NULL for STRIP_PRESENT */
} StripSource;

typedef struct {
    size_t rows;
    const uint32_t
        *sources;       /* for each row its source row, or KEY_MISSING for a gap; NULL if they are the same */
    const Datum *dates; /* by source row, ascending along the part's rows; NULL if it has none */
    GArray *strips;     /* of StripSource */
    bool leans;
} PartSource;

typedef struct PartWriter PartWriter;

PartWriter *part_writer_new(Workers *workers, const char *folder, Date first, const char *suffix,
                            GError **error);
void part_writer_free(PartWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PartWriter, part_writer_free)

void part_writer_add(PartWriter *writer, const PartSource *part);
/* Syncs the file, and returns its name for the caller to free. */
char *part_writer_finish(PartWriter *writer, GError **error);
