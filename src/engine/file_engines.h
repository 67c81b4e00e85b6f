/* Runs a query on files: the mart's and the history store's, through DuckDB or Trino. */
#pragma once

#include "engine/engine.h"

typedef struct FileEngines FileEngines;

/* Starts nothing yet. Any number of threads may use it. */
FileEngines *file_engines_new(const Model *model);
void file_engines_free(FileEngines *engines);
/* As engine_stop_remote. */
void file_engines_stop_remote(FileEngines *engines);

/* With EXECUTOR_CUBE, the model chooses. */
Result *file_engines_run(FileEngines *engines, const MartView *view, const Query *query, Executor executor,
                         Budget *budget, GError **error);
