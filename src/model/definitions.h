/* A query's `define`: bands and formulas of a user's own, which the model does not have. */
#pragma once

#include "model/model.h"

#define DEFINITIONS_MAX 100

/* It is counted, since results borrow its labels and formats. */
typedef struct {
    CubeModel names; /* for finding names only: those that it was given, and its own */
    GPtrArray *bands, *formulas;
} Definitions;

/* They may use the fields and measures in `shown`. Fails with DAYBOOK_ERROR_QUERY or _LIMIT. */
Definitions *definitions_read(const CubeModel *shown, const json_t *json, GError **error);
Definitions *definitions_ref(Definitions *definitions);
void definitions_unref(Definitions *definitions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Definitions, definitions_unref)
