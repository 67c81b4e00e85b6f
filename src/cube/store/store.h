/* What a Cube is made of, for the code that builds and scans it. */
#pragma once

#include "base/workers.h"
#include "cube/cube.h"
#include "cube/store/dictionary.h"
#include "cube/store/manifest.h"
#include "cube/store/segment.h"

/* A ManifestSummary's files. */
typedef struct {
    Segment *groups, *aggregates;
} SummaryFiles;

struct Cube {
    const CubeModel *model;
    const Kernels *kernels;
    Workers *workers;
    Manifest *manifest;
    GHashTable *files;         /* a Segment for each name */
    Segment **segments;        /* for each entry of the manifest, its rows, or NULL if it is hollow */
    Segment **aggregates;      /* and its aggregates, or NULL */
    Segment **events;          /* and, in a book of loans, a part for each EventKind, or NULL */
    SummaryFiles *summaries;   /* for each of the manifest's */
    size_t n_columns;          /* the model's, and those that layers add */
    Dictionary **dictionaries; /* for each column; empty unless it holds text */
    Extremes *extremes;        /* for each column, over all segments */
    size_t rows;               /* at least as many as all segments have */
    Budget *budget;            /* in the copy that one query works on; otherwise NULL */
    /* In that copy, Query.gone. Only the query knows whether a summary can answer it, so only these dates
     * bring one in. */
    const GArray *gone;
    /* In an overlay, which makes its segments as a query reaches them. Otherwise NULL. */
    bool (*reach)(void *overlay, size_t segment, GError **error);
    void *overlay;
    /* In a cube that has only some rows of a date, the one that has them all. Otherwise NULL. */
    const Cube *whole;
};

/* What happened to a key since the date before. Each event holds the key's whole row. */
typedef enum {
    EVENT_ENTERED,
    EVENT_CHANGED, /* in something that the model's Loans watch */
    EVENT_LEFT,    /* its row is that of the date before */
    N_EVENT_KINDS,
} EventKind;

static inline const Cube *cube_whole(const Cube *cube)
{
    return cube->whole ? cube->whole : cube;
}

/* Fails with DAYBOOK_ERROR_STALE if the date has no segment, which would look like one without rows. */
bool cube_check_built(const Cube *cube, Date date, GError **error);
/* Sets that error, and returns false. */
bool cube_not_built(const Cube *cube, Date date, GError **error);

/* The first of some ascending dates, and those after it that go with it. */
typedef struct {
    size_t n_dates;
    const SummaryFiles *summary; /* which stands in for them all, since some are gone; or NULL */
} DateRun;

/* A run is either the dates within one summary's period, or dates that no summary covers. */
DateRun cube_date_run(const Cube *cube, const Date *dates, size_t n_dates);

/* As cube_open. It takes the manifest, also when it fails. */
Cube *cube_open_manifest(const CubeModel *model, const char *folder, Manifest *manifest, const Cube *previous,
                         GError **error);

/* Verifies, on all cores, those of the Strips that are not yet. Adds their sizes to `bytes`, unless it is
 * NULL. */
bool cube_verify(const Cube *cube, GPtrArray *strips, size_t *bytes, GError **error);

/* Must pass before a segment's parts are read. */
static inline bool cube_reach(const Cube *cube, size_t segment, GError **error)
{
    return !cube->reach || cube->reach(cube->overlay, segment, error);
}

/* Adds a strip, which may be NULL, to such a list. */
static inline void strips_need(GPtrArray *strips, Strip *strip)
{
    if (strip)
        g_ptr_array_add(strips, strip);
}

/* The value of a field's datum. Text is borrowed from the cube. */
Value cube_value(const Cube *cube, const Field *field, Datum datum);

/* Turns keys that hold a field's data into keys that sort as a query asks, with blanks last. The order only
 * holds among these entries, which may be moved. */
void cube_order(const Cube *cube, const Field *field, bool descending, SortEntry *entries, size_t n);

/* The sort key of a datum that is not text, or of a text's rank. */
static inline uint64_t datum_sort_key(Datum datum, bool descending)
{
    /* A blank is the one datum that wraps around to the largest key, in either direction. */
    return descending ? (uint64_t)DATUM_MAX - (uint64_t)datum : (uint64_t)datum + (uint64_t)DATUM_MAX;
}

static inline Datum datum_of_sort_key(uint64_t key, bool descending)
{
    return (Datum)(descending ? (uint64_t)DATUM_MAX - key : key - (uint64_t)DATUM_MAX);
}
