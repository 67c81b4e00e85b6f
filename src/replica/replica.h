/* One of the model's replicas: its databases, and which table goes where. Any number of threads may read it.
 */
#pragma once

#include "replica/capture/capture.h"

typedef struct {
    const Model *model;
    const ReplicaSetting *setting;
    Database *source;
    Database *target; /* for the mart, a SQLite file in the folder */
    const CaptureKind *capture;
    char *folder; /* its own, in the home */
} Replica;

/* It opens no connection. The model must outlive it. */
Replica *replica_open(const Model *model, const ReplicaSetting *setting, Stop *stop, GError **error);
void replica_free(Replica *replica);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replica, replica_free)

/* Fails with DAYBOOK_ERROR_QUERY and the nearest name. */
const ReplicaSetting *replica_named(const Model *model, const char *name, GError **error);

/* NULL if there is none of that name. */
const CaptureKind *capture_kind_named(const char *name);

typedef struct {
    char *name;   /* Shape.name; or, if there is no such table, as the model has it */
    char *target; /* its name there */
    const TableSetting *setting;
    Shape *shape;         /* without what is skipped. NULL if there is a problem */
    GError *problem;      /* why it cannot be replicated, or NULL */
    char **unknown_skips; /* with a shape: the names in `skip` that are no columns */
} Mapping;

/* An array of Mapping for the tables of one stream, or with 0 of all, as the source now has them. An entry
 * that names a table comes before any pattern that matches it. */
GPtrArray *replica_map(const Replica *replica, Db *source, unsigned stream, GError **error);
