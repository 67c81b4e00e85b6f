/* The dates that each store of one cube answers for, in one version. */
#pragma once

#include "mart/part.h"
#include "query/coverage.h"

typedef struct Stores Stores;

/* `parts` are the cube's live ones. With a NULL catalog, nothing is archived. */
Stores *stores_load(Catalog *catalog, const char *cube, const GPtrArray *parts, GError **error);
void stores_free(Stores *stores);

const Coverage *stores_coverage(const Stores *stores, StoreKind store);
