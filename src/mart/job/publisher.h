/* A cube's parts and segments as a refresh changes them.
 *
 * A change is published as soon as every loaded date has its segment. That is at once, unless the model has
 * changed: then all changes wait for the last rebuilt date, so that no query meets half a cube. */
#pragma once

#include "mart/job/revision.h"
#include "mart/refresh.h"

typedef struct Publisher Publisher;

typedef struct {
    Date date;
    GPtrArray *parts; /* all that the date is to have; with none it is no longer loaded */
    int64_t edition;  /* these two as in Revision */
    bool is_follower;
} Change;

/* An array of Change that owns their `parts`. */
GArray *changes_new(void);

/* For the holder of the cube's writer lock. The arguments must outlive it. It counts into `summary`. */
Publisher *publisher_open(Catalog *catalog, const Model *model, const CubeModel *cube,
                          RefreshSummary *summary, GError **error);
void publisher_close(Publisher *publisher);

/* By date, with every change so far. They last until the next change. */
const GPtrArray *publisher_parts(const Publisher *publisher);
/* True also of a date that is away, and so needs none. */
bool publisher_has_segment(const Publisher *publisher, Date date);
/* Makes parts that are away readable until the next change is published. One whose copy is damaged stays
 * missing; any other failure is DAYBOOK_ERROR_INPUT. */
bool publisher_fetch(Publisher *publisher, const GPtrArray *parts, GError **error);
/* Whether every change so far is published. */
bool publisher_is_settled(const Publisher *publisher);

/* The changes are ascending, and within one segment_period. After DAYBOOK_ERROR_INPUT nothing has changed. */
bool publisher_apply(Publisher *publisher, Loader *loader, const Change *changes, size_t count,
                     GError **error);

/* Keeps the changes from now on back, until publisher_release publishes them as one batch. */
void publisher_keep_back(Publisher *publisher);
bool publisher_release(Publisher *publisher, Loader *loader, GError **error);

/* Publishes an array of Change, ascending and of any periods, as one batch or not at all. */
bool publisher_undo(Publisher *publisher, Loader *loader, const GArray *changes, const Undoing *undoing,
                    GError **error);

/* Brings what no change touched up to the model: the aggregates, and a cube with no dates. */
bool publisher_finish(Publisher *publisher, GError **error);
