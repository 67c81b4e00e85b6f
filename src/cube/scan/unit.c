#include "cube/scan/unit.h"

#include "model/per.h"

void unit_append(GString *out, Unit unit)
{
    if (unit.value.state == VALUE_BLANK)
        g_string_append(out, UNIT_OF_BLANK);
    else if (unit.field)
        value_append(out, unit.field->type, &unit.value);
}

static bool are_same(Unit a, Unit b)
{
    if (a.value.state != VALUE_SET || b.value.state != VALUE_SET)
        return a.value.state == b.value.state;
    if (a.field->type.kind == b.field->type.kind)
        return a.field->type.kind == TYPE_TEXT ? g_str_equal(a.value.text, b.value.text)
                                               : a.value.number == b.value.number;
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    unit_append(first, a);
    unit_append(second, b);
    return g_string_equal(first, second);
}

Unit unit_join(Unit a, Unit b)
{
    if (!a.field || !b.field)
        return a.field ? a : b;
    return are_same(a, b) ? a : (Unit){a.field, {.state = VALUE_MIXED}};
}
