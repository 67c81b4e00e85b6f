/* The one way in for queries: a request, on the newest version of the data, through the chosen executor. */
#pragma once

#include "base/duck.h"
#include "mart/mart_view.h"
#include "query/result.h"

/* Any number of threads may use it. */
typedef struct Engine Engine;

typedef enum {
    EXECUTOR_CUBE,
    EXECUTOR_DUCKDB,
} Executor;

/* The model must outlive the engine. */
Engine *engine_open(const Model *model, GError **error);
void engine_close(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_close)

/* The newest version, for the caller to unref. */
MartView *engine_view(Engine *engine, GError **error);

/* The result may share its tables with the cache, and must not be changed. */
Result *engine_query(Engine *engine, const json_t *request, Executor executor, GError **error);

/* A DuckDB that spills into a folder of this process's own, in the model's home. */
Duck *engine_start_duck(const Model *model, GError **error);
