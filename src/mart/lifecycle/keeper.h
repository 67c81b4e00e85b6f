/* One job on one cube's archive: what its steps share. Each step is a batch, published in one transaction. In
 * a dry run the steps change only what is held here. */
#pragma once

#include "cube/cube_writer.h"
#include "mart/archive_state.h"
#include "mart/batch_log.h"
#include "mart/feed/loader.h"
#include "mart/lifecycle/lifecycle.h"
#include "mart/part.h"

typedef struct {
    const Model *model;
    const CubeModel *cube;
    const LifecycleOptions *options;
    Catalog *catalog;
    GPtrArray *parts;     /* the live ones, by date */
    GPtrArray *summaries; /* of StoredSummary, by date */
    GHashTable *held;     /* a set of the restored dates */
    Horizons reached, wanted;
    CubeWriter *writer;
    HistoryStore *store;         /* NULL if the model no longer has `keep:` */
    Loader *loader;              /* NULL until keeper_duck */
    GPtrArray *fields;           /* NULL until summary_fields */
    int64_t version;             /* that the step in hand publishes */
    size_t done, total;          /* for its progress */
    const BatchRequest *request; /* for the log; or NULL */
} Keeper;

/* For the holder of the cube's writer lock. The arguments must outlive it. `wanted` starts as `reached`.
 * Fails with DAYBOOK_ERROR_STALE if the cube needs a refresh. */
Keeper *keeper_open(const Model *model, const CubeModel *cube, Catalog *catalog,
                    const LifecycleOptions *options, GError **error);
void keeper_close(Keeper *keeper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keeper, keeper_close)

Duck *keeper_duck(Keeper *keeper, GError **error);
/* As part_fetch. It also fails if the mart has lost one. */
bool keeper_fetch(Keeper *keeper, const GPtrArray *parts, GError **error);

/* Whether the wanted horizons, or a hold, keep a loaded date in the mart. */
bool keeper_keeps(const Keeper *keeper, Date date);

typedef enum {
    STEP_COPY,
    STEP_ARCHIVE,
    STEP_SUMMARISE,
    STEP_RESTORE,
    STEP_PURGE,
    STEP_HOLD,
} StepKind;

typedef struct Step {
    StepKind kind;
    Date first, last;
    size_t dates;
    int64_t rows, bytes; /* -1 if not known. `work` may set them */
    const char *detail;
    bool (*work)(Keeper *keeper, struct Step *step, GError **error); /* writes files and builds the cube */
    bool (*record)(Keeper *keeper, const struct Step *step, GError **error); /* in the transaction; or NULL */
    void *data;
} Step;

/* With the dates, rows and bytes of some parts, of which there is at least one. */
Step step_of_parts(StepKind kind, const GPtrArray *parts, const char *detail);
/* After a failure the keeper is good only to be closed. */
bool keeper_run(Keeper *keeper, Step *step, GError **error);
/* Only tells the caller of it. */
void keeper_tell(const Keeper *keeper, const Step *step);
/* Publishes what is no batch. `step` may be NULL; else only its `record` is run. */
bool keeper_publish(Keeper *keeper, const Step *step, GError **error);
