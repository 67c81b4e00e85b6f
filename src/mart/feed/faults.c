#include "mart/feed/faults.h"

#include "query/output.h"

enum {
    MOST_KINDS = 20,
    LONGEST_LINE = 600, /* in characters */
};

Faults faults_new(void)
{
    return (Faults){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free), 0};
}

void faults_clear(Faults *faults)
{
    g_ptr_array_unref(faults->lines);
    g_ptr_array_unref(faults->hints);
}

void faults_add(Faults *faults, const char *line, const char *hint)
{
    if (++faults->n_kinds > MOST_KINDS)
        return;
    g_ptr_array_add(faults->lines, g_strdup(line));
    if (hint && !g_ptr_array_find_with_equal_func(faults->hints, hint, g_str_equal, NULL))
        g_ptr_array_add(faults->hints, g_strdup(hint));
}

void faults_add_error(Faults *faults, const GError *error)
{
    faults_add(faults, error->message, error_get_hint(error));
}

void faults_add_case(Faults *faults, const char *line)
{
    if (faults->n_kinds <= MOST_KINDS)
        g_ptr_array_add(faults->lines, g_strconcat("  ", line, NULL));
}

/* A line break in a cell must not pass for one of the report's own. */
static GString *join_lines(const GPtrArray *lines)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        output_printable(line, lines->pdata[i]);
        if (g_utf8_strlen(line->str, -1) > LONGEST_LINE) {
            g_string_truncate(line, (size_t)(g_utf8_offset_to_pointer(line->str, LONGEST_LINE) - line->str));
            g_string_append(line, "...");
        }
        g_string_append_printf(text, "%s%s", i ? "\n" : "", line->str);
    }
    return text;
}

bool faults_check(const Faults *faults, GError **error)
{
    if (faults->n_kinds == 0)
        return true;
    g_autoptr(GString) message = join_lines(faults->lines);
    g_autoptr(GString) hints = join_lines(faults->hints);
    if (faults->n_kinds > MOST_KINDS)
        g_string_append_printf(message, "\nand %zu more", faults->n_kinds - MOST_KINDS);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s", message->str);
    return hints->len && error_hint(error, "%s", hints->str);
}

void faults_append_count(GString *line, int64_t count, const char *things)
{
    if (count > 1)
        g_string_append_printf(line, " (the first of %" G_GINT64_FORMAT " %s)", count, things);
}
