#pragma once

#include "base/error.h"

/* A line with daybook's version and the instruction set in use, and then one for each library, as it is
 * loaded. */
bool print_version(GError **error);
