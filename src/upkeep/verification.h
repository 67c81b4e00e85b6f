/* One run of `verify`: what its steps share. */
#pragma once

#include "base/duck.h"
#include "mart/catalog.h"
#include "upkeep/upkeep.h"

/* One line of its table. */
typedef struct {
    int64_t files, bytes, mended, lost;
} FileCounts;

typedef struct {
    const Model *model;
    const Upkeep *upkeep;
    Catalog *catalog;
    char *scratch; /* a folder of its own */
    Duck *duck;
    GHashTable *doubted; /* the paths of the parts that are lost or cannot be trusted */
} Verification;

/* Counts the problem, and tells of it. It takes the error. */
void verification_report(const Verification *verification, FileCounts *counts, GError *problem);

/* Checks one cube's StoredItems of one place. */
bool verify_items(Verification *verification, const CubeModel *cube, const GPtrArray *items,
                  FileCounts *counts, GError **error);
/* Checks the cube's files, and then its rows against the mart's. Comes after the mart's own check. */
bool verify_cube(Verification *verification, const CubeModel *cube, FileCounts *counts, GError **error);
/* Checks the copy and the snapshots of a replica. */
void verify_replica(Verification *verification, const char *name, FileCounts *counts);
