/* A book of loans keeps the events of archived dates, for its vintages. */
#pragma once

#include "mart/lifecycle/keeper.h"

/* Makes those that the cube lacks, from each date's rows and those of the date before. */
bool loan_events_mend(Keeper *keeper, GError **error);
