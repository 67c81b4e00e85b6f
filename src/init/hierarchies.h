/* Finds hierarchies from what determines what: each branch lies in one region. */
#pragma once

#include "init/proposal.h"

void propose_hierarchies(Proposal *proposal);

/* Whether nearly every value of `fine` comes with one value of `coarse`, in enough rows to tell. */
bool column_determines(const Sample *sample, const SampleColumn *fine, const SampleColumn *coarse);
