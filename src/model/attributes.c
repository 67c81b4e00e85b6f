#include "model/attributes.h"

#include "model/literal.h"

bool attribute_is_named(const ConditionParser *parser, const json_t *json)
{
    return parser->use == CONDITION_FOR_ROLE && json_object_size(json) == 1 && json_object_get(json, "user");
}

/* An empty text is no value: `starts` and `contains` would pass everything. */
static bool check_attribute_value(const Condition *subject, const json_t *value, GError **error)
{
    Literal literal;
    if (!json_string_length(value))
        return error_set(error, DAYBOOK_ERROR_QUERY, "the value is empty");
    return literal_parse(subject->field->type, LITERAL_STORED, json_string_value(value), &literal, error);
}

/* Appends the values that {"user": NAME} stands for. */
static bool read_attribute(ConditionParser *parser, const Condition *subject, const json_t *json,
                           json_t *values, GError **error)
{
    const char *name = json_string_value(json_object_get(json, "user"));
    if (!name)
        return error_set(error, DAYBOOK_ERROR_QUERY, "\"user\" takes the name of one attribute");
    if (parser->attributes_read &&
        !g_ptr_array_find_with_equal_func(parser->attributes_read, name, g_str_equal, NULL))
        g_ptr_array_add(parser->attributes_read, g_strdup(name));
    json_t *given = json_object_get(parser->attributes, name);
    bool is_usable = json_array_size(given) > 0;
    for (size_t i = 0; is_usable && i < json_array_size(given); i++)
        is_usable = check_attribute_value(subject, json_array_get(given, i),
                                          parser->misfit && !*parser->misfit ? parser->misfit : NULL);
    if (is_usable)
        json_array_extend(values, given);
    parser->lacks_attribute |= !is_usable;
    return true;
}

json_t *attributes_fill_in(ConditionParser *parser, const Condition *subject, const json_t *json,
                           GError **error)
{
    json_auto_t *values = json_array();
    for (size_t i = 0; i < (json_is_array(json) ? json_array_size(json) : 1); i++) {
        json_t *member = json_is_array(json) ? json_array_get(json, i) : (json_t *)json;
        if (!attribute_is_named(parser, member))
            json_array_append(values, member);
        else if (!read_attribute(parser, subject, member, values, error))
            return NULL;
    }
    return json_incref(values);
}
