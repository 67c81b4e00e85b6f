/* What the catalog holds of a cube's archiving. Call these inside a transaction, or as the cube's writer. */
#pragma once

#include "mart/catalog.h"
#include "query/coverage.h"

/* As `archive` was last told to leave them, but for `days`, which is as far as it has come. */
bool horizons_load(Catalog *catalog, const char *cube, Horizons *horizons, GError **error);
bool horizons_save(Catalog *catalog, const char *cube, Horizons horizons, GError **error);

/* The first date that can still change: the summaries of earlier ones could not be made again. */
bool first_changeable_load(Catalog *catalog, const char *cube, Date *first, GError **error);

typedef struct {
    Summary summary;
    char *file; /* in AREA_SUMMARIES */
    int64_t rows, bytes;
    bool is_stale; /* one of its dates has changed since */
} StoredSummary;

/* With no dates, nothing held, and no file. */
StoredSummary *stored_summary_new(Date first, Date last);
void stored_summary_free(StoredSummary *stored);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredSummary, stored_summary_free)

/* Of StoredSummary, by date. */
GPtrArray *stored_summaries_load(Catalog *catalog, const char *cube, GError **error);
/* In place of those that start in its period. */
bool stored_summary_save(Catalog *catalog, const char *cube, const StoredSummary *stored, GError **error);
bool stored_summaries_delete(Catalog *catalog, const char *cube, Date first, Date last, GError **error);
