/* Refuses a change of the model that would lose or misstate what is stored. */
#pragma once

#include "mart/job/job.h"

/* Comes before the job changes anything. With --accept it records what the user may accept. */
bool vetting_run(Job *job, GError **error);
