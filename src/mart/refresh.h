/* Feeds to mart to cube: loads what is new or changed, and publishes each date whole. */
#pragma once

#include "base/stop.h"
#include "model/model.h"

typedef struct {
    bool accept;     /* publish what would be held */
    bool restate;    /* apply today's lookups to dates that are already loaded */
    bool missing;    /* leave the dates that are loaded unchecked */
    bool is_retry;   /* log a problem even if the last refresh had it too */
    bool is_dry_run; /* in a Rehearsal's home: archive nothing again */
    Date from, to;   /* only these dates; DATE_MIN and DATE_MAX for all */
    Date today;      /* databases are asked for the dates before it */
    Stop *stop;      /* through which it can be cancelled, or NULL */
    /* Each may be NULL. A problem stops some dates, and the refresh goes on with the others. */
    void (*on_progress)(const char *message, size_t done, size_t total, void *data);
    void (*on_problem)(const GError *problem, void *data);
    void (*on_notice)(const char *message, void *data); /* of something that is no fault */
    void *data;
} RefreshOptions;

/* Counts of dates, and of the rows that were published. */
typedef struct {
    size_t loaded, replaced, unchanged, held, failed;
    size_t removed, rebuilt, waiting;
    int64_t rows;
} RefreshSummary;

/* Fails only if it could not go on at all; see `summary` for the dates that were held or failed. */
bool refresh_cube(const Model *model, const CubeModel *cube, const RefreshOptions *options,
                  RefreshSummary *summary, GError **error);
