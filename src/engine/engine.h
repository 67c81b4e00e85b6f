/* The one way in for queries: a request, within a user's rights, on the newest version of the data, through
 * the chosen executor. */
#pragma once

#include "base/duck.h"
#include "cube/cube.h"
#include "engine/queue.h"
#include "loans/report.h"
#include "mart/mart_view.h"
#include "model/user.h"
#include "query/result.h"

/* Any number of threads may use it. */
typedef struct Engine Engine;

typedef enum {
    EXECUTOR_CUBE, /* or, for rows in the history store, what the model chooses */
    EXECUTOR_DUCKDB,
    EXECUTOR_TRINO,
} Executor;

/* Holds several queries on one cube to one version of the data: the newest when the first of them ran. It
 * starts as zeros. */
typedef struct {
    MartView *view;
    Cube *cube;
} Pin;

void pin_clear(Pin *pin);

/* Who asks, and how. */
typedef struct {
    const User *user;   /* NULL for whoever runs the command line, who sees everything */
    bool is_export;     /* only the roles that may export count */
    bool ignores_grain; /* for a plan that only gives names and dates, and is never run */
    Executor executor;
    Budget *budget; /* NULL for the command line's: no limit of time, and budget_memory_share() */
    Queue *queue;   /* where to wait for a turn, or NULL. It needs a budget */
    Pin *pin;       /* or NULL */
} Asker;

/* The model must outlive the engine. */
Engine *engine_open(const Model *model, GError **error);
void engine_close(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_close)

/* Whether a query on the cube has failed with DAYBOOK_ERROR_UNBUILT since the last call. */
bool engine_take_unbuilt(Engine *engine, const CubeModel *cube);

/* Cancels what would outlive this process, which is about to end: its statements in Trino. */
void engine_stop_remote(Engine *engine);

const Model *engine_model(const Engine *engine);
/* The newest version, for the caller to unref. */
MartView *engine_view(Engine *engine, GError **error);

/* The result may share its tables with the cache, and must not be changed. Fails with DAYBOOK_ERROR_DENIED if
 * none of the user's roles allows the query. */
Result *engine_query(Engine *engine, const json_t *request, const Asker *asker, GError **error);

/* One of the reports on a book of loans, from the cube unless it takes "store". Fails as engine_query does.
 */
LoanReport *engine_report(Engine *engine, const json_t *request, const Asker *asker, GError **error);

/* A query that is checked, narrowed and given its dates, but not run. It borrows the asker's user. */
typedef struct {
    Rights *rights;
    MartView *view;
    const Coverage *coverage; /* of the request's store */
    Cube *cube;               /* NULL unless it is known to be needed */
    struct Narrowed *behind;  /* the rows that a query with `behind` reads, or NULL */
    LoanReport *source;       /* the report that found them, without its tables */
    Query *query;
} Plan;

Plan *engine_plan(Engine *engine, const json_t *request, const Asker *asker, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* A DuckDB that spills into a folder of this process's own, in the model's home. */
Duck *engine_start_duck(const Model *model, GError **error);
