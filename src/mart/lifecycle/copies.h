/* The parts' files in the history store. See the table `copies`. */
#pragma once

#include "mart/lifecycle/keeper.h"

/* Reads the part's copy from the store. One that is missing or damaged is forgotten, so that it is made
 * again. */
bool copy_check(Keeper *keeper, Part *part, GError **error);

/* Writes a copy of each part, reads it back and compares its rows. The parts then name them. */
bool copies_make(Keeper *keeper, const GPtrArray *parts, GError **error);
/* Makes those live, in the step's transaction. */
bool copies_record(Keeper *keeper, const GPtrArray *parts, GError **error);

/* Deletes the copies that a killed job left and, once no reader needs them, those that were purged or written
 * again. Those of corrected parts it moves out of the years' folders. */
bool copies_tidy(Keeper *keeper, GError **error);
