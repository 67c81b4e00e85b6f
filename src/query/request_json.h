/* Reading the parts of a query's or a pivot's request. A key that is null counts as missing, and leaves its
 * result alone. All fail with DAYBOOK_ERROR_QUERY or _LIMIT. */
#pragma once

#include "base/error.h"

#include <jansson.h>

const json_t *request_get(const json_t *object, const char *key);
/* Checks for an object with only these keys. `what` names it in a message. */
bool request_check_keys(const json_t *object, const char *what, const char *const *keys, GError **error);
bool request_text(const json_t *object, const char *key, const char **text, GError **error);
bool request_flag(const json_t *object, const char *key, bool *flag, GError **error);
bool request_count(const json_t *object, const char *key, size_t most, size_t *count, GError **error);
bool request_list(const json_t *object, const char *key, size_t most, const json_t **list, GError **error);
