/* Finds the date, the key, and whether the rows are snapshots or events. */
#pragma once

#include "init/proposal.h"

/* Only chooses the date, and tells nothing. It adds the day of each timestamp to the sample's columns. */
bool choose_date(Proposal *proposal, GError **error);

/* Comes after that. It drops the columns that were only made to be tried. */
bool settle_structure(Proposal *proposal, GError **error);
