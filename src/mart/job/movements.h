/* The checks of how far a figure may move from the date before. */
#pragma once

#include "mart/feed/faults.h"
#include "mart/job/job.h"

/* As checks_judge, but a failure is DuckDB's own. */
bool movements_judge(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, Faults *failed,
                     GError **error);
