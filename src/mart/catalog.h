/* The catalog: which files are live in each numbered version, and the batch log. SQLite, in WAL mode. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* For one thread at a time. */
typedef struct Catalog Catalog;

/* Opens the catalog in `home`, and makes both if they are not there. */
Catalog *catalog_open(const char *home, GError **error);
void catalog_close(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_close)

/* The newest version's number. It is cheap enough to ask before every query. */
bool catalog_version(Catalog *catalog, int64_t *version, GError **error);

const char *catalog_home(const Catalog *catalog);

/* The folders of a home. Each holds one folder for each cube. */
typedef enum {
    AREA_MART,    /* the parts */
    AREA_LOOKUPS, /* the versions of lookups that parts were joined with */
    AREA_CUBE,    /* the cube's segments */
    AREA_SUMMARIES,
    AREA_TRACES,  /* see job/traces.h */
    AREA_STAGING, /* the work of the running job */
} Area;

/* The one file in AREA_TRACES that is not named after a part. */
#define TRACES_RECIPE "recipe"

/* For the caller to free. */
char *home_folder(const char *home, Area area, const char *cube);
