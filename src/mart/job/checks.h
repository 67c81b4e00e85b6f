/* Judges a date by the cube's `checks`. */
#pragma once

#include "mart/feed/faults.h"
#include "mart/job/job.h"

/* Adds a kind of fault for each check that the date would fail with the parts `after`, in place of `before`.
 * Fails with DAYBOOK_ERROR_INPUT if its rows cannot be read, as when a derived value does not fit. */
bool checks_judge(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, Faults *failed,
                  GError **error);
