/* What each path answers, and to whom. Every route is described in openapi.yaml. */
#pragma once

#include "server/editions.h"

/* What the server's own routes need beside the rest. */
typedef struct Site Site;

/* One request that has passed the checks of its Host, its origin and the route's access. */
typedef struct {
    const Request *request;
    const Visitor *visitor; /* NULL on a route that is open */
    const char *argument;   /* what stood for the path's {name}, or NULL */
    const Model *model;     /* these two stay as they are until the reply is made */
    Engine *engine;
    Gate *gate;
    Site *site;
    Edition *edition; /* which holds the model and the engine, for a reply that goes on after its handler */
    size_t *streamed; /* where such a reply counts its bytes */
} Visit;

typedef enum {
    ACCESS_OPEN,
    ACCESS_SIGNED_IN,
    ACCESS_ADMIN,
} Access;

typedef struct {
    const char *method; /* GET also answers HEAD */
    const char *path;   /* one of its segments may be a {name} */
    Access access;
    Reply (*answer)(const Visit *visit);
} Route;

/* One row for each method of a path. The last row has no path. */
extern const Route routes[];
