/* The alerts that are queued, until each of the model's channels has taken them. */
#pragma once

#include "mart/catalog.h"
#include "schedule/channels.h"

typedef struct {
    int64_t count;
    int64_t next_try; /* NEVER if there are none */
    char *fault;      /* of the last try, or NULL */
} Outbox;

void outbox_clear(Outbox *outbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outbox, outbox_clear)

/* Of one cube, or with NULL of all. */
bool outbox_read(Catalog *catalog, const Model *model, const char *cube, int64_t now, Outbox *outbox,
                 GError **error);

/* Tries them all now. A channel that fails does not keep them from the other. */
bool outbox_send(Catalog *catalog, const Model *model, const atomic_bool *abandon, GError **error);
