#include "schedule/due.h"

#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "mart/gaps.h"
#include "model/timetable.h"

/* Where a date's absence starts to mean something. A day of events may be empty, so only those after the
 * newest count. */
static bool first_expected(Catalog *catalog, const CubeModel *cube, Date today, Date *first, GError **error)
{
    g_auto(Rows) rows =
        catalog_rows(catalog, "SELECT min(date), max(date) FROM parts WHERE cube = ? AND died IS NULL",
                     BIND(TEXT(cube->name)));
    *first = today - 1;
    if (rows_next(&rows) && rows_text(&rows, 0))
        *first = (Date)(cube->kind == CUBE_EVENTS ? rows_integer(&rows, 1) + 1 : rows_integer(&rows, 0));
    if (cube->start != NO_DATE)
        *first = cube->kind == CUBE_EVENTS ? MAX(*first, cube->start) : cube->start;
    return rows_finish(&rows, error);
}

static bool is_any_feed_due(const CubeModel *cube, Date date)
{
    for (guint i = 0; i < cube->feeds->len; i++)
        if (feed_is_due(cube->feeds->pdata[i], date))
            return true;
    return false;
}

/* The dates from ?2 to ?3 that are not loaded, purged, held or undone; whether each has failed; whether it is
 * waiting; and whether an input of it was taken in and had no rows. */
static const char LACKING[] =
    "WITH RECURSIVE days (day) AS (SELECT ?2 UNION ALL SELECT day + 1 FROM days WHERE day < ?3),"
    " known AS (SELECT day, outcome FROM days JOIN problems"
    "  ON cube = ?1 AND day BETWEEN first_date AND last_date)"
    " SELECT day, (day, 'failed') IN known, (day, 'waiting') IN known, EXISTS (SELECT 1 FROM inputs"
    "  WHERE cube = ?1 AND definition <> '' AND instr(name, date(day * 86400, 'unixepoch'))) FROM days"
    " WHERE NOT EXISTS (SELECT 1 FROM parts WHERE cube = ?1 AND date = day AND died IS NULL)"
    " AND day NOT IN (SELECT date FROM undone WHERE cube = ?1 AND (is_offered OR " IS_WITHDRAWN "))"
    " AND NOT EXISTS (SELECT 1 FROM horizons WHERE cube = ?1 AND day < purged)"
    " AND (day, 'held') NOT IN known ORDER BY day";

/* Those that have failed, or else those that have not come. */
static GArray *dates_lacking(Catalog *catalog, const Model *model, const CubeModel *cube, int64_t now,
                             bool failed, GError **error)
{
    Date today = zone_date(cube->schedule.zone, now), first;
    if (!first_expected(catalog, cube, today, &first, error))
        return NULL;
    g_autoptr(GArray) dates = g_array_new(false, false, sizeof(Date));
    g_autoptr(GArray) gaps = gaps_find(model, cube);
    /* A weekend must not take Friday out of sight, however short the look-back. */
    Date oldest = today - MAX(cube->look_back, 7);
    g_auto(Rows) rows =
        catalog_rows(catalog, LACKING, BIND(TEXT(cube->name), INTEGER(oldest), INTEGER(today)));
    while (rows_next(&rows)) {
        Date date = (Date)rows_integer(&rows, 0);
        bool has_failed = rows_integer(&rows, 1), is_waiting = rows_integer(&rows, 2);
        bool is_absent =
            !rows_integer(&rows, 3) && date >= first && date < today && is_any_feed_due(cube, date);
        if (failed ? has_failed : !has_failed && (is_waiting || is_absent) && !gaps_hold(gaps, date))
            g_array_append_val(dates, date);
    }
    return rows_finish(&rows, error) ? g_steal_pointer(&dates) : NULL;
}

GArray *dates_awaited(Catalog *catalog, const Model *model, const CubeModel *cube, int64_t now,
                      GError **error)
{
    g_autoptr(GArray) late = dates_lacking(catalog, model, cube, now, false, error);
    return late && late->len == 0 ? dates_lacking(catalog, model, cube, now, true, error)
                                  : g_steal_pointer(&late);
}

GArray *dates_overdue(Catalog *catalog, const Model *model, const CubeModel *cube, int64_t now,
                      GError **error)
{
    const Schedule *schedule = &cube->schedule;
    if (schedule->overdue_after == NEVER || (!schedule->times->len && !alerts_are_set(&model->alerts)))
        return g_array_new(false, false, sizeof(Date));
    GArray *dates = dates_lacking(catalog, model, cube, now, false, error);
    Date last = timetable_last_overdue(schedule, now);
    while (dates && dates->len && g_array_index(dates, Date, dates->len - 1) > last)
        g_array_set_size(dates, dates->len - 1);
    return dates;
}
