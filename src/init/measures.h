/* Chooses the measures and, for a book of loans, the buckets and `loans:`. */
#pragma once

#include "init/proposal.h"

void propose_measures(Proposal *proposal);
