/* CSV: a blank is an empty cell, and empty text is "". */
#include "query/output_formats.h"

#include <string.h>

/* A spreadsheet runs a cell that starts with one of these, even in quotes, unless an apostrophe leads. */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@\t\r\n", *text);
}

static void append_text(GString *out, const char *text)
{
    size_t length = strlen(text);
    bool is_formula = looks_like_formula(text);
    if (length && !is_formula && text[0] != ' ' && text[length - 1] != ' ' && !strpbrk(text, ",;\"\t\r\n")) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    g_string_append(out, is_formula ? "\"'" : "\"");
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

void output_csv_value(GString *out, Type type, const Value *value)
{
    if (value->state == VALUE_SET && type.kind == TYPE_TEXT)
        append_text(out, value->text);
    else if (value->state == VALUE_SET && type.kind == TYPE_BAND)
        append_text(out, type.labels[(size_t)value->number]);
    else if (value->state > VALUE_BLANK)
        g_string_append_printf(out, "(%s)", value_state_name(value->state));
    else
        value_append(out, type, value);
}

static void append_cell(GString *out, const Table *table, size_t row, guint column)
{
    output_csv_value(out, g_array_index(table->columns, TableColumn, column).type,
                     &table_row(table, row)[column]);
}

static void append_header(GString *out, const Table *table, const char *end)
{
    for (guint i = 0; i < table->columns->len; i++) {
        if (i)
            g_string_append_c(out, ',');
        append_text(out, g_array_index(table->columns, TableColumn, i).name);
    }
    g_string_append(out, end);
}

static void append_rows(GString *out, const Table *table, const char *end)
{
    for (size_t row = 0; row < table->n_rows; row++) {
        for (guint i = 0; i < table->columns->len; i++) {
            if (i)
                g_string_append_c(out, ',');
            append_cell(out, table, row, i);
        }
        g_string_append(out, end);
    }
}

static void append_total(GString *out, const Result *result, const Table *total)
{
    const GArray *columns = ((const Table *)result->tables->pdata[0])->columns;
    g_autofree int *places = g_new(int, columns->len);
    g_autoptr(GString) over = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        places[i] = output_total_column(result, total, i);
        if (places[i] < 0)
            g_string_append_printf(over, "%s%s", over->len ? " " : "",
                                   g_array_index(columns, TableColumn, i).name);
    }
    for (size_t row = 0; row < total->n_rows; row++) {
        for (guint i = 0; i < columns->len; i++) {
            if (places[i] >= 0)
                append_cell(out, total, row, (guint)places[i]);
            g_string_append_c(out, ',');
        }
        append_text(out, over->str);
        g_string_append_c(out, '\n');
    }
}

void output_csv_table(GString *out, const Table *table)
{
    append_header(out, table, "\n");
    append_rows(out, table, "\n");
}

/* A total's row would look like that of a blank member, so a last column names the fields that it adds up. */
void output_csv_chunk(GString *out, const Result *first, const Result *chunk, bool is_last)
{
    bool has_totals = first->tables->len > 1;
    if (chunk == first)
        append_header(out, first->tables->pdata[0], has_totals ? ",total_over\n" : "\n");
    append_rows(out, chunk->tables->pdata[0], has_totals ? ",\n" : "\n");
    for (guint i = 1; is_last && i < first->tables->len; i++)
        append_total(out, first, first->tables->pdata[i]);
}

void output_csv_result(GString *out, const Result *result)
{
    output_csv_chunk(out, result, result, true);
}
