#include "export/text.h"

#include "query/output.h"

#include <string.h>

static const Type TEXT = {.kind = TYPE_TEXT};

static const Field *level_field(const Page *page, Side side, size_t level)
{
    return page->layout->sides[side].fields->pdata[level];
}

static const Figure *figure_at(const Page *page, size_t index)
{
    return &g_array_index(page->layout->figures, Figure, index);
}

static void append_member(GString *out, Type type, const Value *value)
{
    if (value->state != VALUE_SET)
        g_string_append_printf(out, "(%s)", value_state_name(value->state));
    else if (type.kind == TYPE_TEXT && !*value->text)
        g_string_append(out, "\"\"");
    else
        value_append(out, type, value);
}

/* As in `par30 change -1m [kind=card]`. The total names no member. */
static char *column_name(const Page *page, const Line *column, const Figure *figure)
{
    GString *name = g_string_new(figure->measure->name);
    if (figure->show != SHOW_VALUE)
        g_string_append_printf(name, " %s", show_name(figure->show));
    if (figure->then)
        g_string_append_printf(name, " %s", strchr(figure->then->name, '@') + 1);
    for (size_t level = 0; level < column->depth + column->is_others; level++) {
        const Field *field = level_field(page, SIDE_COLUMNS, level);
        g_string_append_printf(name, level < column->depth ? " [%s=" : " [other %s", field->name);
        if (level < column->depth)
            append_member(name, field->type, &column->path[level]);
        g_string_append_c(name, ']');
    }
    return g_string_free(name, FALSE);
}

static void append_text_cell(GString *out, const char *text)
{
    output_csv_value(out, TEXT, &VALUE_TEXT(text));
    g_string_append_c(out, ',');
}

static void append_csv_header(GString *out, const Page *page)
{
    for (size_t level = 0; level < page->layout->sides[SIDE_ROWS].deepest; level++)
        append_text_cell(out, level_field(page, SIDE_ROWS, level)->name);
    for (size_t column = 0; column < page->spans[SIDE_COLUMNS].count; column++) {
        for (guint i = 0; i < page->layout->figures->len; i++) {
            g_autofree char *name = column_name(page, &page->lines[SIDE_COLUMNS][column], figure_at(page, i));
            append_text_cell(out, name);
        }
    }
    g_string_append(out, "total_over\n");
}

/* As in a query's CSV, the last column names the fields that the line adds up. */
static void append_csv_row(GString *out, const Page *page, size_t row)
{
    const Line *line = &page->lines[SIDE_ROWS][row];
    size_t levels = page->layout->sides[SIDE_ROWS].deepest;
    for (size_t level = 0; level < levels; level++) {
        if (level < line->depth)
            output_csv_value(out, level_field(page, SIDE_ROWS, level)->type, &line->path[level]);
        g_string_append(out, level == line->depth && line->is_others ? "(others)," : ",");
    }
    for (size_t column = 0; column < page->spans[SIDE_COLUMNS].count; column++) {
        for (guint i = 0; i < page->layout->figures->len; i++) {
            Value value = page_figure(page, row, column, i);
            output_csv_value(out, figure_at(page, i)->type, &value);
            g_string_append_c(out, ',');
        }
    }
    for (size_t level = line->depth; level < levels; level++)
        g_string_append_printf(out, "%s%s", level > line->depth ? " " : "",
                               level_field(page, SIDE_ROWS, level)->name);
    g_string_append_c(out, '\n');
}

void export_append_csv(GString *out, const Export *export)
{
    const Page *page = export->page;
    if (export->report) {
        output_table(out, export->table, OUTPUT_CSV);
        return;
    }
    if (!page) {
        output_csv_chunk(out, export->first, export->chunk, export_is_at_end(export));
        return;
    }
    if (page->spans[SIDE_ROWS].first == 0)
        append_csv_header(out, page);
    for (size_t row = 0; row < page->spans[SIDE_ROWS].count + export_is_at_end(export); row++)
        append_csv_row(out, page, row);
}

static void add_aligned_row(Table *table, const Page *page, size_t row)
{
    const Line *line = &page->lines[SIDE_ROWS][row];
    Value *cell = table_add_rows(table, 1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t level = 0; level < page->layout->sides[SIDE_ROWS].deepest; level++) {
        if (level < line->depth)
            append_member(g_string_truncate(text, 0), level_field(page, SIDE_ROWS, level)->type,
                          &line->path[level]);
        else
            g_string_assign(text, level == line->depth && line->is_others ? "(others)" : "(total)");
        *cell++ = table_text(table, text->str, -1);
    }
    for (size_t column = 0; column < page->spans[SIDE_COLUMNS].count; column++)
        for (guint i = 0; i < page->layout->figures->len; i++)
            *cell++ = page_figure(page, row, column, i);
}

void page_append_aligned(GString *out, const Page *page, double ms)
{
    g_autoptr(Table) table = table_new();
    size_t levels = page->layout->sides[SIDE_ROWS].deepest;
    for (size_t level = 0; level < levels; level++)
        table_add_column(table, level_field(page, SIDE_ROWS, level)->name, TEXT, NULL);
    for (size_t column = 0; column < page->spans[SIDE_COLUMNS].count; column++) {
        for (guint i = 0; i < page->layout->figures->len; i++) {
            const Figure *figure = figure_at(page, i);
            g_autofree char *name = column_name(page, &page->lines[SIDE_COLUMNS][column], figure);
            table_add_column(table, name, figure->type, figure->format);
        }
    }
    for (size_t row = 0; row <= page->spans[SIDE_ROWS].count; row++)
        add_aligned_row(table, page, row);
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_ptr_array_add(tables, table);
    output_result(out,
                  &(Result){.tables = tables,
                            .n_measures = table->columns->len - levels,
                            .count = (int64_t)page->counts[SIDE_ROWS] + 1,
                            .dates = page->dates,
                            .ms = ms},
                  OUTPUT_TABLE);
}
