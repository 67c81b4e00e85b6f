#pragma once

#include "query/result.h"

/* Describes the first difference beyond the noise of floats, for the caller to free, or gives NULL. */
char *result_difference(const Result *expected, const Result *actual);
