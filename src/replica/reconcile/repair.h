/* Mends the faults that an inquiry found, in one transaction of the target. */
#pragma once

#include "replica/reconcile/inquiry.h"

typedef struct {
    const Pairing *pairing;
    const char *table;   /* as target_write takes it */
    const char *replica; /* whose streams must wait meanwhile, or NULL */
} RepairSite;

/* A row that the target's key has no room for, such as a second one or one with NULL there, is left out. */
bool repair_faults(const RepairSite *site, Inquiry *inquiry, GError **error);

/* Fails with DAYBOOK_ERROR_USAGE if both sides are one table, however they are reached. */
bool repair_check_apart(const Pairing *pairing, Db *const *dbs, GError **error);
