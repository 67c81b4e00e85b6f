#include "pivot/periods.h"

/* A history may start after a weekend or a holiday, and still hold all of its first month. */
#define GRACE_DAYS 5

bool period_holds(const Layout *layout, Side side, PathSoFar path, Date date)
{
    for (size_t level = 0; level < path.depth; level++) {
        const Field *field = layout->sides[side].fields->pdata[level];
        if (layout_is_date(layout, field) &&
            field_value(field, &VALUE_NUMBER(date)).number != path.values[level].number)
            return false;
    }
    return true;
}

bool period_is_cut_short(const Layout *layout, const Figure *figure, const PathSoFar paths[N_SIDES])
{
    const OtherDate *step = figure->then ? figure->then->at : NULL;
    if (!step || !step->is_step || !measure_reads_all_dates(figure->then))
        return false;
    for (guint i = 0; i < layout->dates->len; i++) {
        Date date = g_array_index(layout->dates, Date, i), then = other_date_step(step, date);
        Date first = g_array_index(step->loaded, Date, 0);
        if (then >= first || (date > first && then >= first - GRACE_DAYS))
            break;
        if (period_holds(layout, SIDE_ROWS, paths[SIDE_ROWS], date) &&
            period_holds(layout, SIDE_COLUMNS, paths[SIDE_COLUMNS], date))
            return true;
    }
    return false;
}
