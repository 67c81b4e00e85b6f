/* Reads a delivery into staged parts, one for each date that differs from the mart, and puts those dates on
 * the agenda. A fault of the file goes to the journal, and is no failure of these calls. */
#pragma once

#include "mart/feed/source.h"
#include "mart/job/job.h"

/* It can only be run if the lookups were started before. */
Reading staging_reading(const Job *job, const Feed *feed);

/* Narrows the delivery's first and last dates, where that is cheap. */
void staging_survey(Job *job, Delivery *delivery);

bool staging_read(Job *job, Delivery *delivery, GError **error);
/* The same for a date that a database has no rows for. */
bool staging_read_nothing(Job *job, Delivery *delivery, GError **error);

/* Stops the dates of a delivery that cannot be read. */
void staging_reject(Job *job, Delivery *delivery, const GError *problem);
