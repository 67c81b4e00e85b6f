/* What a changed file no longer has. Events that leave one date may have moved to another, where they would
 * count twice, so such a file's changes are held together. */
#pragma once

#include "mart/job/job.h"

/* For a delivery that was just staged, while the loader still has its tally. Puts the dates that it has lost
 * on the agenda, and holds what must be held. */
bool moves_review(Job *job, Delivery *delivery, GError **error);
