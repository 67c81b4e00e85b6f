/* The options of `extract`, read and checked. */
#pragma once

#include "cli/command.h"
#include "sources/extract/relation.h"

typedef struct {
    RelationRequest request;
    char *path; /* NULL for stdout */
    bool is_parquet;
} ExtractItem;

typedef struct {
    GArray *items; /* of ExtractItem */
    GArray *parameters;
    GStringChunk *texts; /* that the two above point into */
    unsigned jobs;       /* 0 if it is not given */
    bool explains, no_snapshot;
} ExtractFlags;

bool extract_flags_read(ExtractFlags *flags, Call *call, GError **error);
void extract_flags_clear(ExtractFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExtractFlags, extract_flags_clear)
