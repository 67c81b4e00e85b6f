/* Moves detail between the mart and the history store. Each call takes the cube's writer lock, and can be
 * killed at any point and made again. */
#pragma once

#include "base/stop.h"
#include "mart/catalog.h"
#include "model/model.h"
#include "query/table.h"

enum {
    MOST_DAYS_HELD = 36600
};

typedef struct {
    Date today;
    bool is_dry_run; /* it changes nothing, and tells what it would */
    Stop *stop;      /* or NULL */
    void (*on_progress)(const char *message, size_t done, size_t total, void *data); /* or NULL */
    void *data;
    /* NULL, or from lifecycle_table. It gains a row for each step that is done, also if a later one fails. */
    Table *steps;
} LifecycleOptions;

/* cube, step (copy, archive, summarise, restore, purge or hold), first, last, dates, rows, bytes, detail. */
Table *lifecycle_table(void);

/* Fails with DAYBOOK_ERROR_USAGE if the cube has no `keep:`. */
bool lifecycle_check_kept(const CubeModel *cube, GError **error);

/* Applies the cube's `keep:`, which it must have, and ends the holds whose time has run out. */
bool lifecycle_archive(const Model *model, const CubeModel *cube, const LifecycleOptions *options,
                       GError **error);

/* Brings the archived dates of a range back, and holds them through the day `until`. */
bool lifecycle_restore(const Model *model, const CubeModel *cube, Date from, Date to, Date until,
                       const LifecycleOptions *options, GError **error);
/* Ends the holds on a range, and takes its dates out of the mart again. */
bool lifecycle_release(const Model *model, const CubeModel *cube, Date from, Date to,
                       const LifecycleOptions *options, GError **error);

/* For the holder of the cube's writer lock, once it has published: archives again the archived dates that it
 * has changed, and makes the summaries and the loans' events that the model now wants. */
bool lifecycle_settle(const Model *model, const CubeModel *cube, Catalog *catalog,
                      const LifecycleOptions *options, GError **error);
