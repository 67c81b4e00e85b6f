/* The table for people. It is laid out in two passes, so that no cell's text is kept: the first measures the
 * columns and the second writes them. */
#include "query/output_formats.h"

#include <math.h>
#include <string.h>

#define GAP 2

typedef struct {
    const Table *rows;
    const Result *result; /* or NULL */
    size_t *widths;
    GString *cell;
    GString *out; /* NULL while measuring */
} Layout;

static size_t display_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar code = g_utf8_get_char(text);
        width += code < 0x80 ? 1 : g_unichar_iszerowidth(code) ? 0 : g_unichar_iswide(code) ? 2 : 1;
    }
    return width;
}

static void separate_thousands(GString *number)
{
    size_t first = number->str[0] == '-';
    size_t end = first + strspn(number->str + first, "0123456789");
    while (end > first + 3) {
        end -= 3;
        g_string_insert_c(number, (gssize)end, ',');
    }
}

/* Four decimals, or more where that would leave under four digits. */
static void append_rounded(GString *cell, double real)
{
    if (real != 0 && (fabs(real) < 0.1 || fabs(real) >= 1e18)) {
        g_string_append_printf(cell, "%.4g", real);
        return;
    }
    g_string_append_printf(cell, "%.4f", real);
}

/* Adds one to the last digit. The first is a zero, which takes any carry. */
static void round_up(GString *digits)
{
    size_t at = digits->len - 1;
    for (; digits->str[at] == '9'; at--)
        digits->str[at] = '0';
    digits->str[at]++;
}

/* Rounds the digits of the value's spelling, halves away from zero, as the web app does. */
static void append_formatted(GString *cell, Type type, const Value *value, const char *format)
{
    const char *pattern = g_str_equal(format, "percent") ? "0.00%" : format;
    bool is_percent = g_str_has_suffix(pattern, "%");
    int decimals = pattern[1] == '.' ? (int)strspn(pattern + 2, "0") : 0;

    g_autoptr(GString) digits = g_string_new(NULL);
    value_append(digits, type, value);
    bool is_negative = digits->str[0] == '-';
    g_string_erase(digits, 0, is_negative);
    const char *exponent = strpbrk(digits->str, "eE");
    int point = (int)strspn(digits->str, "0123456789") + (is_percent ? 2 : 0) +
                (exponent ? (int)g_ascii_strtoll(exponent + 1, NULL, 10) : 0);
    g_string_truncate(digits, strcspn(digits->str, "eE"));
    g_string_replace(digits, ".", "", 1);
    do
        g_string_prepend_c(digits, '0');
    while (++point < 1);

    size_t kept = (size_t)point + (size_t)decimals;
    while (digits->len <= kept)
        g_string_append_c(digits, '0');
    bool is_half = digits->str[kept] >= '5';
    g_string_truncate(digits, kept);
    if (is_half)
        round_up(digits);
    int zeros = (int)strspn(digits->str, "0");
    int first = MIN(zeros, point - 1);
    g_string_append_printf(cell, "%s%.*s%s%s%s", is_negative && digits->str[zeros] ? "-" : "", point - first,
                           digits->str + first, decimals ? "." : "", digits->str + point,
                           is_percent ? "%" : "");
}

static void write_value(GString *cell, const TableColumn *column, const Value *value, bool is_figure)
{
    Type type = column->type;
    if (value->state > VALUE_BLANK) {
        g_string_append_printf(cell, "(%s)", value_state_name(value->state));
    } else if (value->state == VALUE_BLANK) {
        g_string_append(cell, type.kind == TYPE_TEXT || type.kind == TYPE_BAND ? "(blank)" : "-");
    } else if (type.kind == TYPE_TEXT) {
        output_printable(cell, *value->text ? value->text : "\"\"");
    } else if (type.kind == TYPE_BAND) {
        output_printable(cell, type.labels[(size_t)value->number]);
    } else if (type_is_numeric(type) && column->format) {
        append_formatted(cell, type, value, column->format);
    } else if (type.kind == TYPE_FLOAT && is_figure) {
        append_rounded(cell, value->real);
    } else {
        value_append(cell, type, value);
    }
    if (type.kind == TYPE_DECIMAL || (type_is_numeric(type) && is_figure))
        separate_thousands(cell);
}

static void append_repeated(GString *out, char character, size_t count)
{
    while (count--)
        g_string_append_c(out, character);
}

/* Measures or writes layout->cell, and empties it. */
static void place_cell(Layout *layout, guint column)
{
    size_t width = display_width(layout->cell->str);
    layout->widths[column] = MAX(layout->widths[column], width);
    if (layout->out) {
        bool is_last = column + 1 == layout->rows->columns->len;
        bool to_right = type_is_numeric(g_array_index(layout->rows->columns, TableColumn, column).type);
        size_t padding = layout->widths[column] - width;
        append_repeated(layout->out, ' ', to_right ? padding : 0);
        g_string_append_len(layout->out, layout->cell->str, (gssize)layout->cell->len);
        if (is_last)
            g_string_append_c(layout->out, '\n');
        else
            append_repeated(layout->out, ' ', (to_right ? 0 : padding) + GAP);
    }
    g_string_truncate(layout->cell, 0);
}

/* A query's integer field is more often a code than an amount. Other tables do not say, so there a number is
 * a figure unless it could be a year. */
static bool is_figure(const Layout *layout, guint column, const Value *value)
{
    if (layout->result)
        return column + layout->result->n_measures >= layout->rows->columns->len;
    return g_array_index(layout->rows->columns, TableColumn, column).type.kind == TYPE_INTEGER &&
           value->state == VALUE_SET && (value->number < 1900 || value->number > 2200);
}

static void place_rows(Layout *layout, const Table *table)
{
    const GArray *columns = layout->rows->columns;
    for (guint i = 0; i < columns->len; i++) {
        append_repeated(layout->cell, '-', layout->widths[i]);
        place_cell(layout, i);
    }
    for (size_t row = 0; row < table->n_rows; row++) {
        for (guint i = 0; i < columns->len; i++) {
            int place = table == layout->rows ? (int)i : output_total_column(layout->result, table, i);
            if (place < 0)
                g_string_append(layout->cell, "(total)");
            else
                write_value(layout->cell, &g_array_index(columns, TableColumn, i),
                            &table_row(table, row)[place],
                            is_figure(layout, i, &table_row(table, row)[place]));
            place_cell(layout, i);
        }
    }
}

static void place_all(Layout *layout)
{
    for (guint i = 0; i < layout->rows->columns->len; i++) {
        output_printable(layout->cell, g_array_index(layout->rows->columns, TableColumn, i).name);
        place_cell(layout, i);
    }
    place_rows(layout, layout->rows);
    for (guint i = 1; layout->result && i < layout->result->tables->len; i++) {
        const Table *total = layout->result->tables->pdata[i];
        if (total->n_rows)
            place_rows(layout, total);
    }
}

static void lay_out(GString *out, const Table *rows, const Result *result)
{
    g_autofree size_t *widths = g_new0(size_t, rows->columns->len);
    g_autoptr(GString) cell = g_string_new(NULL);
    Layout layout = {rows, result, widths, cell, NULL};
    place_all(&layout);
    layout.out = out;
    place_all(&layout);
}

static void append_count(GString *out, int64_t count)
{
    g_autoptr(GString) number = g_string_new(NULL);
    value_append(number, (Type){.kind = TYPE_INTEGER}, &VALUE_NUMBER(count));
    separate_thousands(number);
    g_string_append(out, number->str);
}

static void append_footer(GString *out, const Result *result)
{
    int64_t shown = (int64_t)((const Table *)result->tables->pdata[0])->n_rows;
    g_string_append_c(out, '\n');
    if (shown != result->count) {
        append_count(out, shown);
        g_string_append(out, " of ");
    }
    append_count(out, result->count);
    g_string_append(out, result->count == 1 ? " row" : " rows");

    guint n_dates = result->dates->len;
    const Date *dates = (const Date *)result->dates->data;
    if (n_dates == 0)
        g_string_append(out, ", on no loaded date");
    else if (n_dates == 1)
        g_string_append_printf(out, ", on %s", date_text(dates[0]).text);
    else
        g_string_append_printf(out, ", on %u dates from %s to %s", n_dates, date_text(dates[0]).text,
                               date_text(dates[n_dates - 1]).text);
    g_string_append_printf(out, ", in %.1f ms\n", result->ms);
}

void output_aligned_table(GString *out, const Table *table)
{
    lay_out(out, table, NULL);
}

void output_aligned_result(GString *out, const Result *result)
{
    lay_out(out, result->tables->pdata[0], result);
    append_footer(out, result);
}
