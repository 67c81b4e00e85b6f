/* Exports that are ready, and wait for a browser to fetch them as it would a link. Any number of threads may
 * use it. */
#pragma once

#include "accounts/secret.h"
#include "server/shipment.h"

typedef struct Downloads Downloads;

Downloads *downloads_new(void);
void downloads_free(Downloads *downloads);

/* Takes the shipment, and returns its id. */
Secret downloads_add(Downloads *downloads, const Visitor *visitor, Shipment *shipment);
/* Gives it once, and only to the session or token that added it. Else NULL. */
Shipment *downloads_take(Downloads *downloads, const Visitor *visitor, const char *id);
/* Drops those that have waited for a minute. */
void downloads_sweep(Downloads *downloads);
