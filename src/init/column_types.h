/* Gives a sample's columns their types, by the rules that will load them. */
#pragma once

#include "init/proposal.h"

/* Adds to the notation what the sample proves, and a file alone might leave open. Fails where only the user
 * can settle that. `place` names the data in messages. */
bool type_columns(const Proposal *proposal, Sample *sample, Notation *notation, const char *place,
                  GError **error);

/* Reports the types that were chosen by a column's name, or for want of values. */
void tell_types(const Proposal *proposal);

/* Whether it looks like an amount of money. */
bool column_is_money(const SampleColumn *column);
