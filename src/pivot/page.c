#include "pivot/page.h"

#include "pivot/periods.h"

void page_free(Page *page)
{
    g_clear_pointer(&page->cells, cells_free);
    g_clear_pointer(&page->dates, g_array_unref);
    g_clear_pointer(&page->marks, g_array_unref);
    g_clear_pointer(&page->periods_then, g_ptr_array_unref);
    g_ptr_array_unref(page->memory);
    g_free(page);
}

static void *keep(Page *page, void *memory)
{
    g_ptr_array_add(page->memory, memory);
    return memory;
}

static size_t count_lines(const Page *page, Side side)
{
    return page->spans[side].count + (side == SIDE_ROWS);
}

static Line line_of(Page *page, Side side, uint32_t id)
{
    const GPtrArray *fields = page->layout->sides[side].fields;
    const Member *member = outline_member(page->outlines[side], id);
    Value path[PATH_MAX_DEPTH];
    size_t depth = outline_path(page->outlines[side], fields, id, path);
    return (Line){.member = id,
                  .path = keep(page, g_memdup2(path, depth * sizeof *path)),
                  .depth = depth,
                  .is_others = member->is_others,
                  .is_open = member->is_open && depth,
                  .can_open = !member->is_others && depth && depth < fields->len};
}

static void list_lines(Page *page, Side side, Span window)
{
    const GArray *lines = page->outlines[side]->lines;
    size_t count = page->counts[side] = lines->len + page->outlines[side]->n_unlisted - (side == SIDE_ROWS),
           first = MIN(window.first, count);
    page->spans[side] = (Span){first, MIN(window.count, count - first)};
    page->lines[side] = keep(page, g_new(Line, count_lines(page, side) + 1));
    for (size_t i = 0; i < count_lines(page, side); i++)
        page->lines[side][i] =
            line_of(page, side,
                    i < page->spans[side].count ? g_array_index(lines, uint32_t, first + i) : OUTLINE_ROOT);
}

static bool check_size(const Page *page, GError **error)
{
    size_t rows = page->spans[SIDE_ROWS].count, columns = page->spans[SIDE_COLUMNS].count;
    if (rows <= PAGE_MAX_LINES && columns <= PAGE_MAX_LINES &&
        rows * columns * MAX(page->layout->figures->len, 1) <= PAGE_MAX_FIGURES)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT, "a window has at most %d rows, as many columns, and %d figures",
              PAGE_MAX_LINES, PAGE_MAX_FIGURES);
    return error_hint(error, "fetch it in smaller windows, or export it");
}

static void date_lines(Page *page, Side side)
{
    const GArray *allowed = page->layout->dates;
    const GPtrArray *fields = page->layout->sides[side].fields;
    for (Line *line = page->lines[side]; line < page->lines[side] + page->spans[side].count; line++) {
        if (page->layout->cube->kind == CUBE_EVENTS || !line->depth || line->is_others ||
            !layout_is_date(page->layout, fields->pdata[line->depth - 1]))
            continue;
        for (guint i = allowed->len; i-- > 0 && !line->has_date;) {
            line->date = g_array_index(allowed, Date, i);
            line->has_date =
                !coverage_is_gone(page->layout->coverage, line->date) &&
                period_holds(page->layout, side, (PathSoFar){line->path, line->depth}, line->date);
        }
    }
}

static Plan *plan_cells(const Inquiry *inquiry, size_t depth, GError **error)
{
    const Layout *layout = inquiry->layout;
    json_auto_t *question = question_new(layout);
    for (Side side = 0; side < N_SIDES; side++)
        question_by_first(question, layout->sides[side].fields, MIN(depth, layout->sides[side].deepest));
    for (guint i = 0; i < layout->measures->len; i++)
        question_measure(question, layout->measures->pdata[i]);
    return inquiry_plan(inquiry, question, error);
}

/* One month may be open to its days while others have only a summary, so that no one query has all the cells.
 * Their own queries refuse what cannot be answered. */
static Plan *plan_finest_cells(const Inquiry *inquiry, GError **error)
{
    const Layout *layout = inquiry->layout;
    size_t depth = MAX(layout->sides[SIDE_ROWS].deepest, layout->sides[SIDE_COLUMNS].deepest);
    for (; depth > 1 && layout_has_archive(layout); depth--) {
        Plan *plan = plan_cells(inquiry, depth, NULL);
        if (plan)
            return plan;
    }
    return plan_cells(inquiry, depth, error);
}

static bool find_dates(Page *page, const Inquiry *inquiry, GError **error)
{
    const Layout *layout = page->layout;
    g_autoptr(Plan) plan = plan_finest_cells(inquiry, error);
    if (!plan)
        return false;
    page->dates = query_row_dates(plan->query, true);
    page->marks = mart_view_marks(plan->view, layout->cube, plan->query->dates);

    for (Side side = 0; side < N_SIDES; side++)
        date_lines(page, side);
    return true;
}

static GArray *period_then(const Inquiry *inquiry, const Figure *figure, GError **error)
{
    if (!figure->then || !measure_reads_all_dates(figure->then))
        return g_array_new(FALSE, FALSE, sizeof(Date));
    json_auto_t *question = question_new(inquiry->layout);
    question_measure(question, figure->then);
    g_autoptr(Plan) plan = inquiry_plan(inquiry, question, error);
    return plan ? query_row_dates(plan->query, false) : NULL;
}

static bool find_periods_then(Page *page, const Inquiry *inquiry, GError **error)
{
    page->periods_then = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < page->layout->figures->len; i++) {
        GArray *dates = period_then(inquiry, &g_array_index(page->layout->figures, Figure, i), error);
        if (!dates)
            return false;
        g_ptr_array_add(page->periods_then, dates);
    }
    return true;
}

/* The members whose cell a figure of these is a share of. */
static void find_base(const Page *page, const Figure *figure, uint32_t members[N_SIDES])
{
    size_t depths[N_SIDES];
    for (Side side = 0; side < N_SIDES; side++)
        depths[side] = outline_member(page->outlines[side], members[side])->depth;
    figure_base_depths(figure, page->layout->sides[SIDE_ROWS].fields->len > 0, depths);
    for (Side side = 0; side < N_SIDES; side++)
        while (outline_member(page->outlines[side], members[side])->depth > depths[side])
            members[side] = outline_member(page->outlines[side], members[side])->parent;
}

static GArray *needed_members(const Page *page, Side side)
{
    const GArray *figures = page->layout->figures;
    GArray *needed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const Line *line = page->lines[side]; line < page->lines[side] + count_lines(page, side); line++) {
        g_array_append_val(needed, line->member);
        for (guint i = 0; i < figures->len; i++) {
            uint32_t base[N_SIDES] = {OUTLINE_ROOT, OUTLINE_ROOT};
            base[side] = line->member;
            find_base(page, &g_array_index(figures, Figure, i), base);
            if (base[side] != line->member)
                g_array_append_val(needed, base[side]);
        }
    }
    return needed;
}

Page *page_new(const Inquiry *inquiry, Outline *const outlines[N_SIDES], const Span window[N_SIDES],
               GError **error)
{
    g_autoptr(Page) page = g_new(Page, 1);
    *page = (Page){inquiry->layout,
                   {outlines[SIDE_ROWS], outlines[SIDE_COLUMNS]},
                   .memory = g_ptr_array_new_with_free_func(g_free)};
    for (Side side = 0; side < N_SIDES; side++)
        list_lines(page, side, (Span){window[side].first, MIN(window[side].count, PAGE_MAX_LINES + 1)});
    if (!check_size(page, error) || !find_dates(page, inquiry, error) ||
        !find_periods_then(page, inquiry, error))
        return NULL;
    g_autoptr(GArray) rows = needed_members(page, SIDE_ROWS);
    g_autoptr(GArray) columns = needed_members(page, SIDE_COLUMNS);
    Inquiry own = *inquiry;
    page->cells = cells_fetch(&own, outlines, (GArray *[]){rows, columns}, error);
    page->remarks = own.remarks;
    return page->cells ? g_steal_pointer(&page) : NULL;
}

bool page_has_rows(const Page *page, size_t row, size_t column)
{
    return cells_at(page->cells, (uint32_t[]){page->lines[SIDE_ROWS][row].member,
                                              page->lines[SIDE_COLUMNS][column].member}) != NULL;
}

static Amount measure_at(const Page *page, const uint32_t members[N_SIDES], const Figure *figure,
                         const Measure *measure)
{
    GPtrArray *measures = page->layout->measures;
    const Value *values = cells_at(page->cells, members);
    guint index;
    if (!values || !g_ptr_array_find(measures, measure, &index))
        return AMOUNT_NONE;
    return (Amount){values[index], figure->has_units ? values[measures->len + index] : VALUE_NONE};
}

Value page_unit(const Page *page, size_t row, size_t column, size_t figure)
{
    const Figure *shown = &g_array_index(page->layout->figures, Figure, figure);
    uint32_t members[] = {page->lines[SIDE_ROWS][row].member, page->lines[SIDE_COLUMNS][column].member};
    Value unit = measure_at(page, members, shown, shown->measure).unit;
    return unit.state == VALUE_BLANK && shown->then ? measure_at(page, members, shown, shown->then).unit
                                                    : unit;
}

Value page_figure(const Page *page, size_t row, size_t column, size_t figure)
{
    const Figure *shown = &g_array_index(page->layout->figures, Figure, figure);
    uint32_t members[] = {page->lines[SIDE_ROWS][row].member, page->lines[SIDE_COLUMNS][column].member};
    Amount own = measure_at(page, members, shown, shown->measure);
    if (shown->show == SHOW_VALUE)
        return own.value;
    const Line *down = &page->lines[SIDE_ROWS][row], *across = &page->lines[SIDE_COLUMNS][column];
    if (page_has_rows(page, row, column) &&
        period_is_cut_short(page->layout, shown,
                            (PathSoFar[]){{down->path, down->depth}, {across->path, across->depth}}))
        return (Value){.state = VALUE_UNLOADED};
    find_base(page, shown, members);
    return figure_value(shown, own,
                        measure_at(page, members, shown, shown->then ? shown->then : shown->measure));
}

bool page_date_then(const Page *page, const Figure *figure, Date *date)
{
    Date last;
    return figure->then && !measure_reads_all_dates(figure->then) &&
           coverage_last_kept(page->layout->coverage, page->dates, &last) &&
           other_date_from(figure->then->at, last, date);
}
