/* Answers the request of `daybook query`, which is a query's or a pivot's. For a workbook it may also be a
 * report's. */
#pragma once

#include "cli/command.h"
#include "engine/engine.h"

/* Prints in the call's format, to the file `output` or, if that is NULL, to stdout. */
bool query_answer(const Call *call, Engine *engine, const json_t *request, const Asker *asker,
                  const char *output, GError **error);
