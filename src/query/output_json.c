/* Every click's reply passes through here, so values are written straight into the buffer. */
#include "query/output_formats.h"

#include "query/marks.h"

#include <math.h>
#include <string.h>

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
        value_append(out, *type, value);
    } else {
        g_string_append_c(out, '"');
        value_append(out, *type, value);
        g_string_append_c(out, '"');
    }
}

void output_json_value(GString *out, const Type *type, const Value *value)
{
    append_value(out, type, value);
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
    g_string_append_printf(out, "%" G_GINT64_FORMAT, count);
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

    output_json_end(g_string_append_c(out, ']'), result);
}

void output_json_end(GString *out, const Result *result)
{
    g_string_append(out, ",\"dates\":[");
    for (guint i = 0; i < result->dates->len; i++) {
        if (i)
            g_string_append_c(out, ',');
        append_string(out, date_text(g_array_index(result->dates, Date, i)).text);
    }

    g_string_append_c(out, ']');
    json_auto_t *marks = result->marks ? marks_to_json(result->marks) : NULL;
    g_autofree char *spelled = json_dumps(marks, JSON_COMPACT);
    if (spelled)
        g_string_append_printf(out, ",\"marks\":%s", spelled);
    json_auto_t *grain = result->is_coarse ? horizons_to_json(result->horizons) : NULL;
    g_autofree char *grain_text = json_dumps(grain, JSON_COMPACT);
    if (grain_text)
        g_string_append_printf(out, ",\"grain\":%s", grain_text);
    if (result->is_narrowed)
        g_string_append(out, ",\"narrowed\":true");
    if (result->scanned)
        g_string_append_printf(out, ",\"scanned\":%zu", result->scanned);
    if (result->shows_version)
        g_string_append_printf(out, ",\"version\":%" G_GINT64_FORMAT, result->version);
    g_string_append(out, ",\"ms\":");
    value_append(out, (Type){.kind = TYPE_DECIMAL, .scale = 3}, &VALUE_NUMBER(llround(result->ms * 1000)));
    g_string_append(out, "}\n");
}
