#include "pivot/path.h"

#include "model/literal.h"

#include <string.h>

static Type type_at(const GPtrArray *fields, size_t level)
{
    return ((const Field *)fields->pdata[level])->type;
}

void path_key(GString *key, const GPtrArray *fields, const Value *path, size_t depth)
{
    g_string_truncate(key, 0);
    for (size_t level = 0; level < depth; level++) {
        value_append(g_string_append_c(key, (char)('0' + path[level].state)), type_at(fields, level),
                     &path[level]);
        g_string_append_c(key, '\xff'); /* which no UTF-8 holds */
    }
}

static bool read_state(const char *name, Value *value, GError **error)
{
    for (value->state = VALUE_BLANK; value->state <= VALUE_UNLOADED; value->state++)
        if (g_strcmp0(name, value_state_name(value->state)) == 0)
            return true;
    return error_set(error, DAYBOOK_ERROR_QUERY, "a member's path holds something that is no value");
}

static bool read_value(Type type, const json_t *json, Value *value, GError **error)
{
    *value = VALUE_NONE;
    if (json_is_null(json))
        return true;
    if (json_is_object(json) || json_is_array(json))
        return read_state(json_string_value(json_object_get(json, "is")), value, error);
    if (type.kind == TYPE_TEXT && !json_is_string(json))
        return error_set(error, DAYBOOK_ERROR_QUERY, "a member's path needs its text in quotes");
    g_autofree char *dumped = json_is_string(json) ? NULL : json_dumps(json, JSON_ENCODE_ANY);
    Literal literal;
    if (!literal_parse(type, LITERAL_STORED, dumped ? dumped : json_string_value(json), &literal, error))
        return false;
    *value = literal.value;
    return literal.side == LITERAL_EXACT ||
           error_set(error, DAYBOOK_ERROR_QUERY, "a member's path has a number that its field cannot hold");
}

bool path_read(const GPtrArray *fields, const json_t *json, Value path[PATH_MAX_DEPTH], GError **error)
{
    if (!json_is_array(json) || json_array_size(json) > fields->len) {
        error_set(error, DAYBOOK_ERROR_QUERY, "a member's path must be a list of at most %u values",
                  fields->len);
        return error_hint(error, "give one value for each of its side's fields, from the first");
    }
    for (size_t level = 0; level < json_array_size(json); level++)
        if (!read_value(type_at(fields, level), json_array_get(json, level), &path[level], error))
            return false;
    return true;
}

int path_compare(const GPtrArray *fields, const Value *a, const Value *b, size_t depth)
{
    for (size_t level = 0; level < depth; level++) {
        Type type = type_at(fields, level);
        bool are_texts = type.kind == TYPE_TEXT && a[level].state == VALUE_SET && b[level].state == VALUE_SET;
        /* Most of those compared are equal, which bytes tell sooner than an order that ignores case. */
        if (are_texts && (a[level].text == b[level].text || strcmp(a[level].text, b[level].text) == 0))
            continue;
        int order = value_compare(type, &a[level], &b[level]);
        if (order)
            return order;
    }
    return 0;
}
