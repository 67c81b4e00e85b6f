/* Which problems someone is told of. The catalog remembers each for as long as it lasts, so it alerts once.
 */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

typedef enum {
    ALERT_FAILED = 1,
    ALERT_HELD = 2,
    ALERT_OVERDUE = 4,
    ALERT_UNMATCHED = 8,
    ALERT_ANY = 15,
} AlertKind;

/* Forgets the cube's problems that have gone, and queues an alert for each new one of these kinds. */
bool alerts_review(Catalog *catalog, const Model *model, const CubeModel *cube, unsigned kinds, int64_t now,
                   GError **error);
