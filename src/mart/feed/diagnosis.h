/* What else is wrong with rows that have already failed to load, so that one report has it all. */
#pragma once

#include "mart/feed/faults.h"
#include "mart/feed/source.h"

/* Adds the repeated keys and the derived values that do not fit. `path` has the source's typed rows, as the
 * loader's tally counts them. With a NULL date it looks at all. What cannot be found out is left out. */
void diagnose_rows(Loader *loader, const Source *source, const char *path, const DateTally *date,
                   Faults *faults);
