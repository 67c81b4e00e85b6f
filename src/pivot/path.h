/* A member's path: one value for each field of its side, from the first. */
#pragma once

#include "base/error.h"
#include "model/field.h"

#include <jansson.h>

#define PATH_MAX_DEPTH 16

/* Sets `key` to a text that only this path has. */
void path_key(GString *key, const GPtrArray *fields, const Value *path, size_t depth);
/* Reads a path as a reply spells it. Its texts are borrowed. */
bool path_read(const GPtrArray *fields, const json_t *json, Value path[PATH_MAX_DEPTH], GError **error);
/* In the order that a query gives. */
int path_compare(const GPtrArray *fields, const Value *a, const Value *b, size_t depth);
