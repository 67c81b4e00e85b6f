/* A pivot as the screen shows it: one indented column of members, a line of headings for each level of the
 * columns, and one for the values. */
#include "export/cells.h"
#include "export/sheets.h"
#include "export/wording.h"

#define DEEPEST_OUTLINE 7

typedef struct {
    Workbook *workbook;
    const Export *export; /* whose page has all the columns */
    const Layout *layout;
    size_t n_figures;
    Pattern *figures[LAYOUT_MAX_FIGURES];
    Pattern *levels[N_SIDES][PATH_MAX_DEPTH];
} Grid;

static size_t place_of(const Grid *grid, size_t column)
{
    return 1 + column * MAX(grid->n_figures, 1);
}

/* The last member of the line's path, with the day that it shows if it is a period. */
static void write_member(const Grid *grid, Side side, const Line *line, size_t level, size_t place, Look look)
{
    Workbook *workbook = grid->workbook;
    const Field *field = grid->layout->sides[side].fields->pdata[level];
    const Value *value = &line->path[level];
    if (!line->has_date || level + 1 < line->depth || field->kind == FIELD_COLUMN) {
        cell_member(workbook, place, field->type, value, grid->levels[side][level], look);
    } else if (field->kind == FIELD_MONTH) {
        cell_value(workbook, place, field->column->type, &VALUE_NUMBER(line->date),
                   pattern_of_month_end(workbook), look);
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        value_append(text, field->type, value);
        g_string_append_printf(text, " (as of %s)", date_text(line->date).text);
        cell_text(workbook, place, text->str, look);
    }
}

static bool share_member(const Grid *grid, const Line *a, const Line *b, size_t level)
{
    return a->depth > level && b->depth > level &&
           path_compare(grid->layout->sides[SIDE_COLUMNS].fields, a->path, b->path, level + 1) == 0;
}

/* A member's own column is the last of those under its heading. */
static void write_heading(const Grid *grid, const Line *last, size_t level, size_t first_place,
                          size_t end_place)
{
    Workbook *workbook = grid->workbook;
    Look look = {.tone = end_place - first_place > 1 ? TONE_SPAN : TONE_FIGURE_HEADING};
    uint8_t width = workbook->widths[first_place];
    cells_merge(workbook, first_place, end_place - 1, look);
    if (level < last->depth)
        write_member(grid, SIDE_COLUMNS, last, level, first_place, look);
    else if (level == last->depth && (last->is_others || last->is_open || !last->depth))
        cell_word(workbook, first_place, last->is_others ? WORD_OTHERS : WORD_TOTAL, look);
    else
        cell_empty(workbook, first_place, look);
    if (look.tone == TONE_SPAN)
        workbook->widths[first_place] = (uint8_t)MAX(width, workbook->widths[first_place] / 2);
}

static void write_level(const Grid *grid, size_t level)
{
    const Page *page = grid->export->page;
    const Line *lines = page->lines[SIDE_COLUMNS];
    size_t count = page->spans[SIDE_COLUMNS].count;
    g_autoptr(GString) label = g_string_new(NULL);
    wording_field(label, grid->layout->sides[SIDE_COLUMNS].fields->pdata[level]);
    cell_text(grid->workbook, 0, label->str, (Look){.tone = TONE_FIGURE_HEADING});
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && share_member(grid, &lines[first], &lines[end], level);)
            end++;
        write_heading(grid, &lines[end - 1], level, place_of(grid, first), place_of(grid, end));
    }
}

static void write_labels(const Grid *grid)
{
    const Shelf *rows = &grid->layout->sides[SIDE_ROWS];
    g_autoptr(GString) label = g_string_new(NULL);
    for (size_t level = 0; level < rows->deepest; level++)
        wording_field(g_string_append(label, level ? " / " : ""), rows->fields->pdata[level]);
    cell_text(grid->workbook, 0, label->str, (Look){.tone = TONE_HEADING});
    for (size_t i = 0; i < grid->n_figures; i++) {
        wording_figure(g_string_truncate(label, 0), &g_array_index(grid->layout->figures, Figure, i));
        for (size_t column = 0; column < grid->export->page->spans[SIDE_COLUMNS].count; column++)
            cell_text(grid->workbook, place_of(grid, column) + i, label->str,
                      (Look){.tone = TONE_FIGURE_HEADING});
    }
}

static bool start_sheet(const Grid *grid, GError **error)
{
    Workbook *workbook = grid->workbook;
    size_t levels = grid->layout->sides[SIDE_COLUMNS].deepest;
    if (!sheets_add(workbook, levels + 1, 1, error))
        return false;
    /* A subtotal stands above its members. */
    worksheet_outline_settings(workbook->sheet, LXW_TRUE, LXW_FALSE, LXW_TRUE, LXW_FALSE);
    for (size_t level = 0; level < levels; level++, workbook->row++)
        write_level(grid, level);
    write_labels(grid);
    return workbook_next_row(workbook, error);
}

static void write_figures(const Grid *grid, size_t row, Tone tone)
{
    const Page *page = grid->export->page;
    for (size_t column = 0; column < page->spans[SIDE_COLUMNS].count; column++) {
        const Line *line = &page->lines[SIDE_COLUMNS][column];
        bool is_sum = line->is_open || (!line->depth && !line->is_others && page->counts[SIDE_COLUMNS] > 1);
        Look look = {.tone = is_sum ? MAX(tone, TONE_SUBTOTAL) : tone};
        for (size_t i = 0; i < grid->n_figures; i++) {
            Value value = page_figure(page, row, column, i);
            cell_value(grid->workbook, place_of(grid, column) + i,
                       g_array_index(grid->layout->figures, Figure, i).type, &value, grid->figures[i], look);
        }
    }
}

static void write_row(const Grid *grid, size_t row)
{
    Workbook *workbook = grid->workbook;
    const Line *line = &grid->export->page->lines[SIDE_ROWS][row];
    size_t depth = line->depth + line->is_others;
    Tone tone = line->is_open ? TONE_SUBTOTAL : TONE_PLAIN;
    Look look = {.tone = depth ? tone : TONE_TOTAL, .indent = (uint8_t)(MAX(depth, 1) - 1), .is_label = true};
    if (look.indent)
        workbook_note(workbook, worksheet_set_row_opt(
                                    workbook->sheet, workbook->row, LXW_DEF_ROW_HEIGHT, NULL,
                                    &(lxw_row_col_options){.level = MIN(look.indent, DEEPEST_OUTLINE)}));
    if (line->is_others || !depth)
        cell_word(workbook, 0, depth ? WORD_OTHERS : WORD_TOTAL, look);
    else
        write_member(grid, SIDE_ROWS, line, depth - 1, 0, look);
    write_figures(grid, row, look.tone);
}

static bool write_page(const Grid *grid, GError **error)
{
    size_t count = grid->export->page->spans[SIDE_ROWS].count + export_is_at_end(grid->export);
    for (size_t row = 0; row < count; row++) {
        if (sheets_are_full(grid->workbook) && !start_sheet(grid, error))
            return false;
        write_row(grid, row);
        if (!workbook_next_row(grid->workbook, error))
            return false;
    }
    return true;
}

bool sheets_write_pivot(Workbook *workbook, Export *export, GError **error)
{
    const Layout *layout = export->pivot->layout;
    Grid grid = {workbook, export, layout, .n_figures = layout->figures->len};
    for (size_t i = 0; i < grid.n_figures; i++) {
        const Figure *figure = &g_array_index(layout->figures, Figure, i);
        grid.figures[i] = pattern_of_figure(workbook, figure->type, figure->format, figure->then != NULL);
    }
    for (Side side = 0; side < N_SIDES; side++)
        for (size_t level = 0; level < layout->sides[side].deepest; level++)
            grid.levels[side][level] =
                pattern_of_field(workbook, ((const Field *)layout->sides[side].fields->pdata[level])->type);
    while (write_page(&grid, error)) {
        if (export_is_at_end(export))
            return true;
        if (!export_advance(export, error))
            return false;
    }
    return false;
}
