#include "pivot/page.h"
#include "query/output.h"

static const Type TEXT = {.kind = TYPE_TEXT};

static void append_text(GString *out, const char *key, const char *text)
{
    g_string_append_printf(out, ",\"%s\":", key);
    output_json_value(out, &TEXT, &VALUE_TEXT(text));
}

static void append_except(GString *out, const Outline *outline, const Field *field, uint32_t others)
{
    uint32_t first = outline_member(outline, outline_member(outline, others)->parent)->first_child;
    g_string_append(out, ",\"except\":[");
    for (uint32_t sibling = first; sibling < others; sibling++) {
        Value value = member_value(outline_member(outline, sibling), field->type);
        output_json_value(g_string_append(out, sibling > first ? "," : ""), &field->type, &value);
    }
    g_string_append_c(out, ']');
}

static void append_line(GString *out, const Page *page, Side side, const Line *line)
{
    const GPtrArray *fields = page->layout->sides[side].fields;
    g_string_append(out, "{\"path\":[");
    for (size_t level = 0; level < line->depth; level++)
        output_json_value(g_string_append(out, level ? "," : ""),
                          &((const Field *)fields->pdata[level])->type, &line->path[level]);
    g_string_append_c(out, ']');
    if (line->is_others)
        append_except(out, page->outlines[side], fields->pdata[line->depth], line->member);
    if (line->can_open)
        g_string_append(out, line->is_open ? ",\"open\":true" : ",\"open\":false");
    if (line->has_date)
        append_text(out, "date", date_text(line->date).text);
    g_string_append_c(out, '}');
}

static void append_side(GString *out, const Page *page, Side side)
{
    g_string_append_printf(out, "{\"count\":%zu,\"first\":%zu,\"left_out\":%zu,\"lines\":[",
                           page->counts[side], page->spans[side].first, page->outlines[side]->n_left_out);
    for (size_t i = 0; i < page->spans[side].count; i++)
        append_line(g_string_append(out, i ? "," : ""), page, side, &page->lines[side][i]);
    g_string_append(out, "]}");
}

static void append_period(GString *out, const GArray *dates)
{
    for (guint i = 0; i < dates->len; i++)
        g_string_append_printf(out, "%s\"%s\"", i ? "," : ",\"since_dates\":[",
                               date_text(g_array_index(dates, Date, i)).text);
    if (dates->len)
        g_string_append_c(out, ']');
}

/* Each currency that the window's cells have, once. */
static void append_units(GString *out, const Page *page, size_t figure)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_string_append(out, ",\"units\":[");
    for (size_t row = 0; row <= page->spans[SIDE_ROWS].count; row++) {
        for (size_t column = 0; column < page->spans[SIDE_COLUMNS].count; column++) {
            Value unit = page_unit(page, row, column, figure);
            if (unit.state == VALUE_SET && g_hash_table_add(seen, (void *)unit.text))
                output_json_value(g_string_append(out, g_hash_table_size(seen) > 1 ? "," : ""), &TEXT, &unit);
        }
    }
    g_string_append_c(out, ']');
}

static void append_figures(GString *out, const Page *page)
{
    g_string_append(out, ",\"values\":[");
    for (guint i = 0; i < page->layout->figures->len; i++) {
        const Figure *figure = &g_array_index(page->layout->figures, Figure, i);
        g_string_append_printf(out, "%s{\"type\":\"%s\"", i ? "," : "", type_kind_name(figure->type.kind));
        if (figure->type.kind == TYPE_DECIMAL)
            g_string_append_printf(out, ",\"scale\":%d", figure->type.scale);
        if (figure->format)
            append_text(out, "format", figure->format);
        if (figure_is_linear(figure))
            g_string_append(out, ",\"linear\":true");
        if (figure->has_units)
            append_units(out, page, i);
        Date then;
        if (page_date_then(page, figure, &then))
            append_text(out, "since", date_text(then).text);
        append_period(out, page->periods_then->pdata[i]);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

static void append_cell(GString *out, const Page *page, size_t row, size_t column)
{
    if (!page_has_rows(page, row, column)) {
        g_string_append(out, "null");
        return;
    }
    for (guint i = 0; i < page->layout->figures->len; i++) {
        Value value = page_figure(page, row, column, i);
        output_json_value(g_string_append_c(out, i ? ',' : '['),
                          &g_array_index(page->layout->figures, Figure, i).type, &value);
    }
    g_string_append_c(out, ']');
}

static void append_row(GString *out, const Page *page, size_t row)
{
    g_string_append_c(out, '[');
    for (size_t column = 0; column < page->spans[SIDE_COLUMNS].count; column++)
        append_cell(g_string_append(out, column ? "," : ""), page, row, column);
    g_string_append_c(out, ']');
}

void page_append_json(GString *out, const Page *page, int64_t version, double ms)
{
    append_side(g_string_append(out, "{\"rows\":"), page, SIDE_ROWS);
    append_side(g_string_append(out, ",\"columns\":"), page, SIDE_COLUMNS);
    append_figures(out, page);
    g_string_append(out, ",\"cells\":[");
    for (size_t row = 0; row < page->spans[SIDE_ROWS].count; row++)
        append_row(g_string_append(out, row ? "," : ""), page, row);
    append_row(g_string_append(out, "],\"total\":"), page, page->spans[SIDE_ROWS].count);
    output_json_end(out, &(Result){.dates = page->dates,
                                   .marks = page->marks,
                                   .is_narrowed = page->remarks.is_narrowed,
                                   .is_coarse = page->remarks.is_coarse,
                                   .horizons = page->layout->coverage->horizons,
                                   .version = version,
                                   .shows_version = true,
                                   .ms = ms});
}
