#pragma once

#include "query/result.h"

/* Describes the first difference, for the caller to free. NULL if there is none, but for the noise of floats.
 */
char *result_difference(const Result *expected, const Result *actual);
