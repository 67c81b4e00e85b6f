#include "mart/lifecycle/loan_events.h"

#include "base/period.h"
#include "mart/job/segments.h"

typedef struct {
    const GArray *dates; /* all the cube's */
    guint first, end;    /* the places of one month's */
} Mending;

static bool give_rows(Keeper *keeper, Date date, GArray *filled, GError **error)
{
    if (cube_writer_has(keeper->writer, date, NULL, NULL))
        return true;
    g_autoptr(GPtrArray) parts = parts_between(keeper->parts, date, date);
    g_array_append_val(filled, date);
    return keeper_fetch(keeper, parts, error) && keeper_duck(keeper, error) &&
           segments_fill(keeper->writer, keeper->loader, keeper->cube, parts, date, error);
}

static bool mend_month(Keeper *keeper, Step *step, GError **error)
{
    const Mending *mending = step->data;
    const Date *dates = (const Date *)mending->dates->data;
    g_autoptr(GArray) filled = g_array_new(false, false, sizeof(Date));
    for (guint i = mending->first; i < mending->end; i++)
        if (cube_writer_lacks_events(keeper->writer, dates[i]) &&
            !((i == 0 || give_rows(keeper, dates[i - 1], filled, error)) &&
              give_rows(keeper, dates[i], filled, error) &&
              cube_writer_update_events(keeper->writer, dates[i], error)))
            return false;
    for (guint i = 0; i < filled->len; i++)
        cube_writer_set_aside(keeper->writer, g_array_index(filled, Date, i), g_array_index(filled, Date, i));
    return true;
}

bool loan_events_mend(Keeper *keeper, GError **error)
{
    g_autoptr(GArray) dates = parts_dates(keeper->parts);
    for (guint i = 0; i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        if (!cube_writer_lacks_events(keeper->writer, date))
            continue;
        Mending mending = {dates, i, dates_through(dates, date_end_of_month(date))};
        Step step = {STEP_SUMMARISE,
                     date,
                     g_array_index(dates, Date, mending.end - 1),
                     mending.end - i,
                     -1,
                     -1,
                     "the loans' events",
                     mend_month,
                     NULL,
                     &mending};
        if (!keeper_run(keeper, &step, error))
            return false;
        i = mending.end - 1;
    }
    return true;
}
