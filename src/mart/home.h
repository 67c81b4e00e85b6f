/* Where things lie in a home. */
#pragma once

#include "base/error.h"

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

const char *area_name(Area area);

/* Each for the caller to free. */
char *home_folder(const char *home, Area area, const char *cube);
char *catalog_path(const char *home);
/* Where this process may make a folder for what it needs only while it runs. Removes those of dead processes.
 */
char *home_scratch(const char *home, GError **error);

/* Fails for root in another user's home: what root stored, the owner could neither read nor delete. */
bool home_check_not_intruding(const char *home, GError **error);
