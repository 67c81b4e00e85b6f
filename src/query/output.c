#include "query/output_formats.h"

#include <string.h>

static const struct {
    void (*table)(GString *out, const Table *table);
    void (*result)(GString *out, const Result *result);
} formats[] = {
    [OUTPUT_TABLE] = {output_aligned_table, output_aligned_result},
    [OUTPUT_CSV] = {output_csv_table, output_csv_result},
    [OUTPUT_JSON] = {output_json_table, output_json_result},
};

void output_table(GString *out, const Table *table, OutputFormat format)
{
    formats[format].table(out, table);
}

void output_result(GString *out, const Result *result, OutputFormat format)
{
    formats[format].result(out, result);
}

int output_total_column(const Result *result, const Table *total, guint column)
{
    const Table *rows = result->tables->pdata[0];
    guint from_end = rows->columns->len - column;
    if (from_end <= result->n_measures)
        return (int)(total->columns->len - from_end);
    const char *name = g_array_index(rows->columns, TableColumn, column).name;
    for (guint i = 0; i + result->n_measures < total->columns->len; i++)
        if (strcmp(g_array_index(total->columns, TableColumn, i).name, name) == 0)
            return (int)i;
    return -1;
}

/* Besides the control characters, those that break a line or turn the text after them around. */
static bool upsets_terminal(gunichar code)
{
    return g_unichar_iscntrl(code) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

void output_printable(GString *out, const char *text)
{
    while (*text) {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(out, *text++);
            continue;
        }
        gunichar code = g_utf8_get_char_validated(text, -1);
        if (code >= (gunichar)-2) {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        if (code == '\n' || code == '\r' || code == '\t')
            g_string_append(out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
        else if (upsets_terminal(code))
            g_string_append_printf(out, "\\u%04x", code);
        else
            g_string_append_unichar(out, code);
        text = g_utf8_next_char(text);
    }
}
