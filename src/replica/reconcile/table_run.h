/* What both forms of `reconcile` do with each pair of tables. */
#pragma once

#include "replica/reconcile/reconcile.h"
#include "replica/reconcile/repair.h"

typedef struct {
    const ReconcileRequest *request;
    Reconciliation record;
    const Follower *follower; /* or NULL */
    /* May be NULL. It comes before a repair, which it may forbid. */
    bool (*allow_repair)(const Pairing *pairing, void *data, GError **error);
    void *data;
} TableRun;

void reconcile_note(const ReconcileRequest *request, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Compares, lists, and if it is asked for repairs and compares again. */
bool table_run_compare(TableRun *run, const Pairing *pairing, GError **error);
/* Tells and logs how it went. */
bool table_run_finish(TableRun *run, const GError *failure, GError **error);
