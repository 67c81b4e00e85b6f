/* Gives a replica up. */
#pragma once

#include "base/stop.h"
#include "model/model.h"

/* Takes the replica's slots, publications and triggers out of its source. The target's tables stay. */
bool replica_remove(const Model *model, const char *name, Stop *stop, GError **error);
