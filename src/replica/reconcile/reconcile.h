/* Finds the rows in which a copy differs from its source, and mends them. docs/reconcile.md tells how. */
#pragma once

#include "replica/reconcile/listing.h"

/* The lists may be NULL. */
typedef struct {
    char *const *tables; /* of a replica, as a user writes them */
    char *const *key;
    char *const *skip;
    char *const *where;
    bool repairs;
    unsigned jobs; /* connections to each side, or 0 for the source's own number */
    Listing listing;
    Catalog *catalog; /* for the log, or NULL */
    void (*note)(const char *text, void *data);
    /* Once for each table. `failure` is NULL if it was compared. */
    void (*tell)(const Reconciliation *run, const GError *failure, void *data);
    void *data;
} ReconcileRequest;

/* A table that cannot be compared is told and logged, and fails neither of these. */

bool reconcile_replica(const Model *model, const char *name, const ReconcileRequest *request, Stop *stop,
                       GError **error);
/* Each array has the source's, and then the target's. */
bool reconcile_tables(Database *const *databases, const char *const *tables, const ReconcileRequest *request,
                      GError **error);
