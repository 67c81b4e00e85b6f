#include "query/request_json.h"

#include "model/names.h"

const json_t *request_get(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

bool request_check_keys(const json_t *object, const char *what, const char *const *keys, GError **error)
{
    if (!json_is_object(object))
        return error_set(error, DAYBOOK_ERROR_QUERY, "%s must be a JSON object", what);
    json_t *entries = (json_t *)object;
    for (void *entry = json_object_iter(entries); entry; entry = json_object_iter_next(entries, entry)) {
        if (name_choose("key", json_object_iter_key(entry), keys, error) < 0) {
            g_prefix_error(error, "in %s: ", what);
            return false;
        }
    }
    return true;
}

bool request_text(const json_t *object, const char *key, const char **text, GError **error)
{
    const json_t *value = request_get(object, key);
    if (value)
        *text = json_string_value(value);
    return !value || *text || error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes a text", key);
}

bool request_flag(const json_t *object, const char *key, bool *flag, GError **error)
{
    const json_t *value = request_get(object, key);
    if (value)
        *flag = json_is_true(value);
    return !value || json_is_boolean(value) ||
           error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes true or false", key);
}

bool request_count(const json_t *object, const char *key, size_t most, size_t *count, GError **error)
{
    const json_t *value = request_get(object, key);
    if (!value)
        return true;
    if (!json_is_integer(value) || json_integer_value(value) < 0)
        return error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes a whole number from 0", key);
    *count = (size_t)json_integer_value(value);
    return *count <= most || error_set(error, DAYBOOK_ERROR_LIMIT, "\"%s\" is at most %zu", key, most);
}

bool request_list(const json_t *object, const char *key, size_t most, const json_t **list, GError **error)
{
    const json_t *value = request_get(object, key);
    if (!value)
        return true;
    *list = value;
    if (!json_is_array(value))
        return error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes a list", key);
    return json_array_size(value) <= most ||
           error_set(error, DAYBOOK_ERROR_LIMIT, "\"%s\" has more than %zu entries", key, most);
}
