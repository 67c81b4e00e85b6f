/* Reads a delivery into staged parts, one for each date that differs from the mart, and puts those dates on
 * the agenda. A fault of the file goes to the journal, and is no failure of these calls. */
#pragma once

#include "mart/job/job.h"

/* Narrows the delivery's first and last dates, where that is cheap. */
void staging_survey(Job *job, Delivery *delivery);

bool staging_read(Job *job, Delivery *delivery, GError **error);
