/* openapi.yaml, which lives in the binary. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* The caller owns the result. */
json_t *openapi_to_json(GError **error);
