/* The steps that make, and drop, the summaries of months and years. */
#pragma once

#include "mart/lifecycle/keeper.h"

/* Drops those that the wanted horizons have no place for, and gives the cube those that it lacks. */
bool summaries_settle(Keeper *keeper, GError **error);

/* Each does nothing unless the period should have a summary, and has none that is up to date. A month of a
 * year that is yet to be summarised gets one too, so that the year need not be read from the history store. A
 * year whose months stay gets theirs. */
bool summarise_month(Keeper *keeper, Date month, GError **error);
bool summarise_year(Keeper *keeper, Date year, GError **error);
