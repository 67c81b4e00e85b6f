/* Events in a database that have moved to another date. The date that they left may lie before the look-back,
 * or be unable to change, and they must not count twice. */
#pragma once

#include "mart/job/job.h"

/* Comes before staged days are reviewed. Rechecks each loaded date that has an event which they gain, and
 * stages it if it has changed. If that date stays as it is, the events are withheld. */
bool shifts_review(Job *job, GError **error);
