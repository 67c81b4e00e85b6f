/* The feeds, lookups, columns and structure of a model for some files. */
#pragma once

#include "init/proposal.h"

bool propose_from_files(Proposal *proposal, GError **error);
