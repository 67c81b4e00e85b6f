#include "model/names.h"

#include "base/text.h"

#include <string.h>

Quoted quoted(const char *text)
{
    Quoted out = {"\""};
    char *at = out.text + 1;
    const char *const full = out.text + sizeof out.text - sizeof "four...\"";
    for (; *text && at < full; text = g_utf8_find_next_char(text, NULL)) {
        gunichar code = g_utf8_get_char_validated(text, -1);
        at += g_unichar_to_utf8(g_unichar_validate(code) && !g_unichar_iscntrl(code) ? code : '?', at);
    }
    g_stpcpy(at, *text ? "...\"" : "\"");
    return out;
}

bool name_unknown(GError **error, const char *what, const char *name, const char *const *choices,
                  size_t count)
{
    error_set(error, DAYBOOK_ERROR_QUERY, "unknown %s %s", what, quoted(name).text);
    const char *nearest = text_nearest(name, choices, count);
    if (!nearest)
        return error_hint(error, "there is no %s to choose from", what);
    return error_hint(error, "did you mean %s?", quoted(nearest).text);
}

static const char *name_of(const void *item)
{
    return *(const char *const *)item;
}

bool name_unknown_among(GError **error, const char *what, const char *name, const GPtrArray *items)
{
    g_autofree const char **names = g_new(const char *, items->len + 1);
    for (guint i = 0; i < items->len; i++)
        names[i] = name_of(items->pdata[i]);
    return name_unknown(error, what, name, names, items->len);
}

int name_choose(const char *what, const char *name, const char *const *choices, GError **error)
{
    int count = 0;
    for (; choices[count]; count++)
        if (g_str_equal(choices[count], name))
            return count;
    name_unknown(error, what, name, choices, (size_t)count);
    if (g_str_has_prefix(name, "filter") && g_strv_contains(choices, "where"))
        error_hint(error, "did you mean \"where\"?");
    return -1;
}

void *name_find(const GPtrArray *items, const char *name)
{
    for (guint i = 0; i < items->len; i++)
        if (strcmp(name_of(items->pdata[i]), name) == 0)
            return items->pdata[i];
    return NULL;
}
