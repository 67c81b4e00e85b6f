/* Puts back what a batch replaced, as one new batch. */
#pragma once

#include "base/stop.h"
#include "model/model.h"

/* Takes the writer's lock of the batch's cube. `accept` lets it change closed dates. Returns a line that says
 * what it did, for the caller to free. */
char *undo_batch(const Model *model, int64_t batch, bool accept, Stop *stop, GError **error);
