/* What the scheduler gives each kind of task, several times a second. A task starts the children that are
 * due, and concludes those that have ended. It never waits for one. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

/* How long a task waits before it judges a child's end. A service manager signals the server and its children
 * together, and the server must hear of it first, or it would take the run for cancelled and not catch up. */
#define SETTLE_MICROS 500000

typedef struct {
    /* The model in force, or NULL. It lasts until `release` is given what was put in `hold`. */
    const Model *(*take_model)(void *data, void **hold);
    void (*release)(void *hold);
    void (*log_note)(const char *note);
    void (*log_error)(const char *context, const GError *error);
    void *data;
} SchedulerHost;

typedef struct {
    const SchedulerHost *host;
    const Model *model;
    Catalog *catalog;
    int64_t now;
    bool leads; /* this server runs the home's schedule */
} Tick;
