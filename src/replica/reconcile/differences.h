/* The rows of the suspect buckets, fetched from both sides and matched by their canonical forms. No
 * database's order or collation has a part in it. */
#pragma once

#include "replica/reconcile/row_sorter.h"
#include "replica/reconcile/sighting.h"

/* `rows` gets the count of those from the source. */
RowSorter *suspects_fetch(Sighting *sighting, const Buckets *suspects, int64_t *rows, GError **error);

/* A row is missing if it has no target, extra if it has no source, and otherwise changed. Where a key has
 * several rows, equal ones cancel, and the rest are missing or extra unless one of each is left. */
typedef struct {
    const char *packed[N_SIDES]; /* for cells_unpack, or NULL */
    int64_t copies;
    bool is_key_shared; /* by several rows of one side */
    uint64_t key;       /* a hash of the key */
    uint64_t mark;      /* a hash of the key, both rows and `copies` */
} Difference;

typedef bool DifferenceReceiver(const Difference *difference, void *data, GError **error);
bool differences_walk(RowSorter *rows, DifferenceReceiver *receive, void *data, GError **error);
