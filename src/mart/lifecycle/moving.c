#include "mart/lifecycle/moving.h"

#include "base/period.h"
#include "mart/catalog_sql.h"
#include "mart/job/segments.h"
#include "mart/lifecycle/copies.h"
#include "mart/part_sql.h"

static void set_away(const GPtrArray *parts, bool is_away)
{
    for (guint i = 0; i < parts->len; i++)
        ((Part *)parts->pdata[i])->is_away = is_away;
}

/* The statement may use the part's id as ?1, and must use the version as ?2. */
static bool update_each(Keeper *keeper, const char *sql, const GPtrArray *parts, GError **error)
{
    for (guint i = 0; i < parts->len; i++)
        if (!catalog_run(keeper->catalog, sql,
                         BIND(INTEGER(((const Part *)parts->pdata[i])->id), INTEGER(keeper->version)), error))
            return false;
    return true;
}

/* Events share segments, so the month is built again from the dates that are in the mart. */
static bool rebuild_month(Keeper *keeper, Date date, GError **error)
{
    Date first = date_start_of_month(date), last = date_end_of_month(date);
    g_autoptr(GPtrArray) all = parts_between(keeper->parts, first, last);
    g_autoptr(GPtrArray) staying = parts_at_home(all);
    g_autoptr(GArray) dates = parts_dates(staying);
    cube_writer_remove(keeper->writer, first, last);
    return dates->len == 0 || (keeper_duck(keeper, error) && segments_build(keeper->writer, keeper->loader,
                                                                            keeper->cube, all, dates, error));
}

static bool take_out_of_cube(Keeper *keeper, const GPtrArray *parts, void (*take)(CubeWriter *, Date, Date),
                             GError **error)
{
    g_autoptr(GArray) dates = parts_dates(parts);
    if (keeper->cube->kind == CUBE_EVENTS)
        return dates->len == 0 || rebuild_month(keeper, g_array_index(dates, Date, 0), error);
    for (guint i = 0; i < dates->len; i++)
        take(keeper->writer, g_array_index(dates, Date, i), g_array_index(dates, Date, i));
    return true;
}

typedef struct {
    GPtrArray *uncopied;
    const GPtrArray *leaving;
} Departure;

static bool send_away(Keeper *keeper, Step *step, GError **error)
{
    const Departure *departure = step->data;
    g_autoptr(GPtrArray) copied_before = parts_without(departure->leaving, departure->uncopied);
    for (guint i = 0; i < copied_before->len; i++) {
        Part *part = copied_before->pdata[i];
        if (!copy_check(keeper, part, error))
            return false;
        if (!part->copy.key)
            g_ptr_array_add(departure->uncopied, part_ref(part));
    }
    if (!copies_make(keeper, departure->uncopied, error))
        return false;
    set_away(departure->leaving, true);
    return take_out_of_cube(keeper, departure->leaving, cube_writer_set_aside, error);
}

static bool record_departure(Keeper *keeper, const Step *step, GError **error)
{
    const Departure *departure = step->data;
    return copies_record(keeper, departure->uncopied, error) &&
           update_each(keeper, "UPDATE parts SET departed = ?2 WHERE id = ?1", departure->leaving, error);
}

static char *describe_departure(const Keeper *keeper, const GPtrArray *uncopied, const GPtrArray *leaving)
{
    g_autofree char *place = history_store_address(keeper->store, "");
    g_autoptr(GPtrArray) staying = parts_without(uncopied, leaving);
    g_autoptr(GArray) dates = parts_dates(staying);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s", uncopied->len ? "to" : "already in", place);
    if (leaving->len && dates->len)
        g_string_append_printf(text, "; %u more %s copied, and stay%s in the mart", dates->len,
                               dates->len == 1 ? "is" : "are", dates->len == 1 ? "s" : "");
    return g_string_free(text, false);
}

bool move_out(Keeper *keeper, const GPtrArray *uncopied, const GPtrArray *leaving, Date days, GError **error)
{
    g_autoptr(GPtrArray) copying = parts_between(uncopied, DATE_MIN, DATE_MAX);
    g_autofree char *detail = describe_departure(keeper, uncopied, leaving);
    Step step = leaving->len ? step_of_parts(STEP_ARCHIVE, leaving, detail)
                             : step_of_parts(STEP_COPY, uncopied, detail);
    step.work = send_away;
    step.record = record_departure;
    step.data = &(Departure){copying, leaving};
    keeper->reached.days = MAX(keeper->reached.days, days);
    if (!keeper_run(keeper, &step, error))
        return false;
    set_away(leaving, true);
    return true;
}

typedef struct {
    const GPtrArray *parts;
    Date until;
} Return;

static bool fill_dates(Keeper *keeper, const GPtrArray *parts, GError **error)
{
    g_autoptr(GArray) dates = parts_dates(parts);
    for (guint i = 0; i < dates->len; i++)
        if (!segments_fill(keeper->writer, keeper->loader, keeper->cube, parts, g_array_index(dates, Date, i),
                           error))
            return false;
    return true;
}

static bool bring_back(Keeper *keeper, Step *step, GError **error)
{
    const GPtrArray *parts = ((const Return *)step->data)->parts;
    if (!keeper_fetch(keeper, parts, error) || !keeper_duck(keeper, error))
        return false;
    set_away(parts, false);
    return keeper->cube->kind == CUBE_EVENTS ? rebuild_month(keeper, step->first, error)
                                             : fill_dates(keeper, parts, error);
}

static bool record_holds(Keeper *keeper, const Step *step, GError **error)
{
    const Return *back = step->data;
    g_autoptr(GArray) dates = parts_dates(back->parts);
    for (guint i = 0; back->until != NO_DATE && i < dates->len; i++)
        if (!catalog_run(
                keeper->catalog,
                "INSERT INTO restored (cube, date, until) VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET until = max(until, excluded.until)",
                BIND(TEXT(keeper->cube->name), INTEGER(g_array_index(dates, Date, i)), INTEGER(back->until)),
                error))
            return false;
    return true;
}

static bool record_return(Keeper *keeper, const Step *step, GError **error)
{
    return update_each(keeper, "UPDATE parts SET departed = NULL WHERE id = ?1 AND ?2",
                       ((const Return *)step->data)->parts, error) &&
           record_holds(keeper, step, error);
}

static char *describe_hold(Date until)
{
    return until == NO_DATE ? g_strdup("`keep:` now keeps them")
                            : g_strconcat("held through ", date_text(until).text, NULL);
}

bool move_back(Keeper *keeper, const GPtrArray *parts, Date until, GError **error)
{
    g_autofree char *detail = describe_hold(until);
    Step step = step_of_parts(STEP_RESTORE, parts, detail);
    step.work = bring_back;
    step.record = record_return;
    step.data = &(Return){parts, until};
    if (!keeper_run(keeper, &step, error))
        return false;
    set_away(parts, false);
    return true;
}

bool hold_dates(Keeper *keeper, const GPtrArray *parts, Date until, GError **error)
{
    g_autofree char *hold = describe_hold(until);
    g_autofree char *detail = g_strconcat("in the mart already; ", hold, NULL);
    Step step = step_of_parts(STEP_HOLD, parts, detail);
    step.record = record_holds;
    step.data = &(Return){parts, until};
    if (!keeper_publish(keeper, &step, error))
        return false;
    keeper_tell(keeper, &step);
    return true;
}

static void forget_dates(Keeper *keeper, const GPtrArray *parts)
{
    g_autoptr(GPtrArray) none = parts_new();
    for (guint i = 0; i < parts->len; i++)
        parts_replace_date(keeper->parts, ((const Part *)parts->pdata[i])->date, none);
}

static bool drop_dates(Keeper *keeper, Step *step, GError **error)
{
    forget_dates(keeper, step->data);
    return take_out_of_cube(keeper, step->data, cube_writer_remove, error);
}

/* Earlier versions go too, and with them any undo. */
static bool record_purge(Keeper *keeper, const Step *step, GError **error)
{
    static const char *const statements[] = {
        "UPDATE copies SET part = NULL, state = 'purged', died = ?4 WHERE cube = ?1 AND date BETWEEN ?2 AND "
        "?3",
        "UPDATE revisions SET is_kept = 0 WHERE cube = ?1 AND date BETWEEN ?2 AND ?3 AND ?4"};
    if (!update_each(keeper, "UPDATE parts SET died = ?2 WHERE id = ?1", step->data, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        if (!catalog_run(keeper->catalog, statements[i],
                         BIND(TEXT(keeper->cube->name), INTEGER(date_start_of_month(step->first)),
                              INTEGER(date_end_of_month(step->first)), INTEGER(keeper->version)),
                         error))
            return false;
    return true;
}

bool purge_month(Keeper *keeper, Date month, GError **error)
{
    g_autoptr(GPtrArray) all = parts_between(keeper->parts, month, date_end_of_month(month));
    g_autoptr(GPtrArray) dying = parts_new();
    g_autoptr(GPtrArray) affected = parts_new();
    for (guint i = 0; i < all->len; i++) {
        Part *part = all->pdata[i];
        bool dies = part->is_away || !keeper_keeps(keeper, part->date);
        if (dies)
            g_ptr_array_add(dying, part_ref(part));
        if (dies || part->copy.key)
            g_ptr_array_add(affected, part_ref(part));
        g_clear_pointer(&part->copy.key, g_free);
    }
    if (affected->len == 0)
        return true;
    Step step = step_of_parts(STEP_PURGE, affected,
                              dying->len == affected->len
                                  ? "deleted for good"
                                  : "deleted for good, but for the dates that the mart keeps");
    step.work = drop_dates;
    step.record = record_purge;
    step.data = dying;
    keeper->reached.purged = MAX(keeper->reached.purged, date_end_of_month(month) + 1);
    keeper->reached.days = MAX(keeper->reached.days, date_end_of_month(month) + 1);
    if (!keeper_run(keeper, &step, error))
        return false;
    forget_dates(keeper, dying);
    /* So that a dry run sees which loan events must be made again. It builds nothing. */
    return !keeper->options->is_dry_run || keeper->cube->kind == CUBE_EVENTS ||
           take_out_of_cube(keeper, dying, cube_writer_remove, error);
}
