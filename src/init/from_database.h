/* The feed, columns and structure of a model for a table or a query. */
#pragma once

#include "init/proposal.h"

bool propose_from_database(Proposal *proposal, GError **error);
