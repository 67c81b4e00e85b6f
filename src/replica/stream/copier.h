/* Copies tables from one snapshot of the source into hidden tables of the target, on a thread of its own. */
#pragma once

#include "replica/stream/charter.h"

#include <stdatomic.h>

typedef struct {
    char *name, *hidden;
    Shape *shape;
    _Atomic int64_t rows, expected;
    atomic_bool is_void; /* set by whoever no longer wants it */
    atomic_bool is_over; /* after which `failure` may be read */
    GError *failure;
} CopyJob;

typedef struct {
    Charter *charter;
    char *capture;
    GPtrArray *jobs; /* of CopyJob */
    Moment moment;   /* of the snapshot, once `has_moment` */
    atomic_bool has_moment, has_ended;
    GError *failure; /* which stopped the jobs that are not over */
    GThread *thread;
} Copier;

Copier *copier_new(Charter *charter, const char *capture);
void copier_add(Copier *copier, const char *name, const char *hidden, Shape *shape);
void copier_start(Copier *copier);
/* Abandons what is left, and waits for the thread. */
void copier_free(Copier *copier);

/* The job for a table, unless it is void; or NULL. `copier` may be NULL. */
CopyJob *copier_job(const Copier *copier, const char *name);
