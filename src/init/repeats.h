/* Refuses data in which a model would count something twice. Each check comes after the date is chosen. */
#pragma once

#include "init/proposal.h"

/* A feed whose rows another feed has too, as a second download does. */
bool check_no_copies(const Proposal *proposal, GError **error);

/* A last row with the sum of the others, under a label that the loader does not know. */
bool check_no_hidden_totals(const Proposal *proposal, GError **error);

/* Rows that would be events, but are one book again and again: in each file, or for each month of a column.
 */
bool check_no_repeated_book(const Proposal *proposal, GError **error);
