/* All of a query's rows in chunks, from the version of the data that was newest at the start. Memory does not
 * grow with their number. For one thread at a time. */
#pragma once

#include "engine/engine.h"

typedef struct Export Export;

/* It borrows the engine. */
Export *export_new(Engine *engine, const json_t *request);
void export_free(Export *export);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Export, export_free)

/* The next rows, in the result's first table, from the roles that may export. Only the first chunk has the
 * totals, and it may have no rows. After a failure the same chunk can be asked for again. */
Result *export_next(Export *export, const Asker *asker, GError **error);

/* These two are known once the first chunk is. */
int64_t export_count(const Export *export);
bool export_is_done(const Export *export);
