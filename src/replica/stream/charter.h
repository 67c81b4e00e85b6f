/* One version of the model, with one of its replicas. Shared by counting references. */
#pragma once

#include "replica/replica.h"

typedef struct {
    Model *model;
    Replica *replica;
} Charter;

/* `text` is that of daybook.yaml. */
Charter *charter_new(const char *folder, const GString *text, const char *replica, Stop *stop,
                     GError **error);
Charter *charter_ref(Charter *charter);
void charter_unref(Charter *charter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Charter, charter_unref)

/* Bit N - 1 is set for each stream N that it has. */
uint32_t charter_streams(const Charter *charter);
