/* Fetches a database's delivery, and stages it. Each has a snapshot of its own, in which `ready` is asked,
 * the stamp is worked out and the rows are read. A fault of the source goes to the journal, and is no failure
 * of the call. */
#pragma once

#include "mart/job/job.h"

bool fetching_read(Job *job, Delivery *delivery, GError **error);
