/* Keeps out of a refresh what an undo took out, until its feed gives something else or the user accepts it.
 */
#pragma once

#include "mart/job/job.h"

/* Before any reading: has the inputs read again whose undone rows are accepted, or may have moved. */
bool undone_plan(Job *job, GError **error);

/* For a delivery that was just staged: takes its undone parts off the agenda. */
bool undone_review(Job *job, Delivery *delivery, GError **error);

/* Fails with DAYBOOK_ERROR_INPUT if a date that is not loaded would lack rows that stay out. */
bool undone_check_whole(const Job *job, Date date, GError **error);
