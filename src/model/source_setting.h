/* One entry of `sources:`. */
#pragma once

#include <stdbool.h>

#define SOURCE_MOST_JOBS 256

typedef struct {
    char *name;
    char *url;     /* as written. Its ${NAME} are read only when it is used, so a server needs none of them */
    unsigned jobs; /* connections at most, or 0 for one for each core */
    bool no_snapshot; /* several connections may be used even if they cannot see one state */
    int line;
} SourceSetting;
