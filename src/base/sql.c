#include "base/sql.h"

static void append_quoted(GString *sql, const char *text, char quote)
{
    g_string_append_c(sql, quote);
    for (; *text; text++) {
        if (*text == quote)
            g_string_append_c(sql, quote);
        g_string_append_c(sql, *text);
    }
    g_string_append_c(sql, quote);
}

void sql_name(GString *sql, const char *name)
{
    append_quoted(sql, name, '"');
}

void sql_text(GString *sql, const char *text)
{
    append_quoted(sql, text, '\'');
}

void sql_type(GString *sql, Type type)
{
    static const char *const names[TYPE_BAND + 1] = {[TYPE_TEXT] = "VARCHAR",
                                                     [TYPE_FLOAT] = "DOUBLE",
                                                     [TYPE_DATE] = "DATE",
                                                     [TYPE_TIMESTAMP] = "TIMESTAMP",
                                                     [TYPE_BOOLEAN] = "BOOLEAN"};
    if (type.kind == TYPE_DECIMAL)
        g_string_append_printf(sql, "DECIMAL(%d,%d)", type.precision, type.scale);
    else
        g_string_append(sql, names[type.kind] ? names[type.kind] : "BIGINT");
}

void sql_value(GString *sql, Type type, const Value *value)
{
    if (type.kind >= TYPE_YEAR)
        type = (Type){.kind = TYPE_INTEGER};
    if (value->state == VALUE_SET) {
        g_autoptr(GString) text = g_string_new(NULL);
        value_append(text, type, value);
        sql_text(sql, text->str);
    } else {
        g_string_append(sql, "NULL");
    }
    g_string_append(sql, "::");
    sql_type(sql, type);
}
