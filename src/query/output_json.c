/* Every click's reply passes through here, so values are written straight into the buffer. */
#include "query/output_formats.h"

#include <math.h>
#include <string.h>

/* Enough for a quoted 64-bit number with a sign, a point and the zeros of any scale. */
#define LONGEST_NUMBER 48

static inline void put(GString *out, const char *bytes, size_t length)
{
    if (G_UNLIKELY(out->len + length >= out->allocated_len)) {
        g_string_append_len(out, bytes, (gssize)length);
        return;
    }
    memcpy(out->str + out->len, bytes, length);
    out->len += length;
    out->str[out->len] = '\0';
}

static void append_string(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (;;) {
        const char *plain = text;
        while ((unsigned char)*text >= 0x20 && *text != '"' && *text != '\\')
            text++;
        put(out, plain, (size_t)(text - plain));
        if (!*text)
            break;
        if (*text == '"' || *text == '\\')
            put(out, (char[]){'\\', *text}, 2);
        else
            g_string_append_printf(out, "\\u%04x", (unsigned)*text);
        text++;
    }
    g_string_append_c(out, '"');
}

static void append_small_number(GString *out, int64_t number, int scale)
{
    char digits[LONGEST_NUMBER];
    char *const end = digits + sizeof digits;
    char *at = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    for (int place = 0; place < scale; place++, rest /= 10)
        *--at = (char)('0' + rest % 10);
    if (scale)
        *--at = '.';
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--at = '-';
    put(out, at, (size_t)(end - at));
}

static void append_unquoted(GString *out, const Type *type, const Value *value)
{
    bool is_exact = type->kind == TYPE_INTEGER || type->kind == TYPE_DECIMAL;
    if (is_exact && value->number == (int64_t)value->number)
        append_small_number(out, (int64_t)value->number, type->scale);
    else if (type->kind == TYPE_FLOAT && fabs(value->real) < 1e15 &&
             value->real == (double)(int64_t)value->real)
        append_small_number(out, (int64_t)value->real, 0);
    else
        value_append(out, *type, value);
}

static void append_value(GString *out, const Type *type, const Value *value)
{
    if (value->state == VALUE_BLANK) {
        put(out, "null", 4);
    } else if (value->state != VALUE_SET) {
        g_string_append(out, "{\"is\":");
        append_string(out, value_state_name(value->state));
        g_string_append_c(out, '}');
    } else if (type->kind == TYPE_TEXT) {
        append_string(out, value->text);
    } else if (type->kind == TYPE_BAND) {
        append_string(out, type->labels[(size_t)value->number]);
    } else if (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT || type->kind == TYPE_BOOLEAN) {
        append_unquoted(out, type, value);
    } else {
        g_string_append_c(out, '"');
        append_unquoted(out, type, value);
        g_string_append_c(out, '"');
    }
}

static void append_names(GString *out, const Table *table, size_t count)
{
    g_string_append_c(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i)
            g_string_append_c(out, ',');
        append_string(out, g_array_index(table->columns, TableColumn, i).name);
    }
    g_string_append_c(out, ']');
}

static void append_rows(GString *out, const Table *table)
{
    const TableColumn *columns = &g_array_index(table->columns, TableColumn, 0);
    g_string_append(out, ",\"rows\":[");
    for (size_t row = 0; row < table->n_rows; row++) {
        const Value *cells = table_row(table, row);
        if (row)
            g_string_append_c(out, ',');
        g_string_append_c(out, '[');
        for (guint i = 0; i < table->columns->len; i++) {
            if (i)
                g_string_append_c(out, ',');
            append_value(out, &columns[i].type, &cells[i]);
        }
        g_string_append_c(out, ']');
    }
    g_string_append_c(out, ']');
}

static void open_object(GString *out, const Table *table, int64_t count)
{
    g_string_append(out, "{\"columns\":");
    append_names(out, table, table->columns->len);
    append_rows(out, table);
    g_string_append(out, ",\"count\":");
    append_small_number(out, count, 0);
}

void output_json_table(GString *out, const Table *table)
{
    open_object(out, table, (int64_t)table->n_rows);
    g_string_append(out, "}\n");
}

void output_json_result(GString *out, const Result *result)
{
    open_object(out, result->tables->pdata[0], result->count);

    g_string_append(out, ",\"totals\":[");
    for (guint i = 1; i < result->tables->len; i++) {
        const Table *total = result->tables->pdata[i];
        g_string_append(out, i > 1 ? ",{\"by\":" : "{\"by\":");
        append_names(out, total, total->columns->len - result->n_measures);
        append_rows(out, total);
        g_string_append_c(out, '}');
    }

    g_string_append(out, "],\"dates\":[");
    for (guint i = 0; i < result->dates->len; i++) {
        if (i)
            g_string_append_c(out, ',');
        append_string(out, date_text(g_array_index(result->dates, Date, i)).text);
    }

    g_string_append_c(out, ']');
    if (result->scanned)
        g_string_append_printf(out, ",\"scanned\":%zu", result->scanned);
    g_string_append(out, ",\"ms\":");
    append_small_number(out, llround(result->ms * 1000), 3);
    g_string_append(out, "}\n");
}
