#include "base/variables.h"

char *variables_fill(const char *text, VariableAppender *append, GError **error)
{
    g_autoptr(GRegex) variable = g_regex_new("\\$\\{(\\w+)\\}", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) pieces = g_regex_split(variable, text, 0);
    g_autoptr(GString) filled = g_string_new(pieces[0]);
    for (size_t i = 1; i < g_strv_length(pieces); i += 2) {
        const char *value = g_getenv(pieces[i]);
        if (!value) {
            error_set(error, DAYBOOK_ERROR_USAGE, "the environment has no variable %s", pieces[i]);
            return NULL;
        }
        g_autofree char *rest = g_strjoinv("", pieces + i + 1);
        if (append)
            append(filled, value, rest);
        else
            g_string_append(filled, value);
        g_string_append(filled, pieces[i + 1] ? pieces[i + 1] : "");
    }
    return g_string_free(g_steal_pointer(&filled), false);
}
