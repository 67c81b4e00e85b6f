/* The model in force, which follows daybook.yaml. Any number of threads may use it. */
#pragma once

#include "pivot/pivot.h"
#include "server/gate.h"

/* One version of the model, with the engine that answers by it. */
typedef struct {
    Model *model;
    Engine *engine;
    Lru *outlines; /* of its pivots */
} Edition;

Edition *edition_ref(Edition *edition);
void edition_unref(Edition *edition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edition, edition_unref)

typedef struct Editions Editions;

/* `*first` is the model that was read, and may be used until the first editions_take. */
Editions *editions_open(const char *folder, const Model **first, GError **error);
void editions_close(Editions *editions);

/* The edition of the file as it is now or, while that is broken, of the last that was not. It fails, and
 * gives no older rights, while a sound model cannot be opened or recorded at the gate. */
Edition *editions_take(Editions *editions, Gate *gate, GError **error);

/* Why the file is not in force, for the caller to free, or NULL. */
GError *editions_fault(Editions *editions);
