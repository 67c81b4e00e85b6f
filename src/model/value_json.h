/* Values and dates as a request spells them. The caller owns each result. */
#pragma once

#include "base/value.h"

#include <jansson.h>

/* A condition reads it back as the same value. */
json_t *value_to_json(Type type, const Value *value);
/* A list, given a GArray of Date. */
json_t *dates_to_json(const GArray *dates);
