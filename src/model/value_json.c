#include "model/value_json.h"

#include "base/date.h"

json_t *value_to_json(Type type, const Value *value)
{
    /* A browser would round a larger integer. */
    const int64_t safe = INT64_C(1) << 53;
    if (value->state == VALUE_BLANK)
        return json_null();
    if (value->state != VALUE_SET)
        return json_pack("{ss}", "is", value_state_name(value->state));
    if (type.kind == TYPE_BOOLEAN)
        return json_boolean(value->number);
    if (type.kind == TYPE_FLOAT)
        return json_real(value->real);
    if (type.kind == TYPE_INTEGER && value->number > -safe && value->number < safe)
        return json_integer((json_int_t)value->number);
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, type, value);
    return json_string(text->str);
}

json_t *dates_to_json(const GArray *dates)
{
    json_t *days = json_array();
    for (guint i = 0; i < dates->len; i++)
        json_array_append_new(days, json_string(date_text(g_array_index(dates, Date, i)).text));
    return days;
}
