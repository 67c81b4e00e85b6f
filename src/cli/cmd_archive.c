/* `archive` and `restore`. */
#include "cli/command.h"
#include "cli/telling.h"
#include "mart/lifecycle/lifecycle.h"
#include "model/timetable.h"

typedef struct {
    Telling telling;
    LifecycleOptions options;
    Date today; /* as given, or NO_DATE */
} Moving;

static bool turn_to(Moving *moving, const CubeModel *cube, GError **error)
{
    moving->telling.cube = cube->name;
    moving->options.today =
        moving->today == NO_DATE ? zone_date(cube->schedule.zone, instant_now()) : moving->today;
    moving->options.on_progress = tell_progress;
    moving->options.data = &moving->telling;
    return lifecycle_check_kept(cube, error);
}

static bool print_steps(const Call *call, const Moving *moving, const char *when_idle, GError **error)
{
    const Table *steps = moving->options.steps;
    console_erase(&moving->telling.console);
    if (steps->n_rows == 0 && when_idle)
        console_line(&moving->telling.console, "note", when_idle);
    else if (moving->options.is_dry_run)
        console_line(&moving->telling.console, "note", "this is a dry run; nothing has moved");
    return (steps->n_rows == 0 && call->format == OUTPUT_TABLE) || print_table(steps, call->format, error);
}

bool cmd_archive(Call *call, GError **error)
{
    gboolean is_dry_run = false;
    g_autofree char *today = NULL;
    const GOptionEntry entries[] = {
        {"today", 0, 0, G_OPTION_ARG_FILENAME, &today, "Act as on this day", "DATE"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run,
         "Show the plan, with rows and bytes, and move nothing", NULL},
        G_OPTION_ENTRY_NULL};
    Moving moving = {telling_new(NULL), .today = NO_DATE};
    if (!call_parse(call, entries, 0, 1, error) || !option_date("--today", today, &moving.today, error))
        return false;
    lower_priority();
    g_autoptr(Stop) stop = stop_new();
    g_autoptr(Model) model = model_read(call->folder, error);
    const CubeModel *only;
    if (!model || !call_only_cube(call, model, &only, error))
        return false;

    g_autoptr(Table) steps = lifecycle_table();
    moving.options = (LifecycleOptions){.is_dry_run = is_dry_run, .stop = stop, .steps = steps};
    bool has_policy = false;
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        if ((only && cube != only) || !turn_to(&moving, cube, NULL))
            continue;
        has_policy = true;
        g_autoptr(GError) failure = NULL;
        if ((!is_dry_run && !mend_if_unbuilt(model, cube, &failure)) ||
            !lifecycle_archive(model, cube, &moving.options, &failure))
            tell_problem(failure, &moving.telling);
    }
    bool is_clean = moving.telling.problems == 0;
    const char *when_idle = !has_policy ? "without `keep:` in daybook.yaml, nothing moves"
                            : is_clean  ? "nothing is due to move"
                                        : NULL;
    return print_steps(call, &moving, when_idle, error) && is_clean;
}

static bool check_range(Date from, Date to, bool is_release, int days, GError **error)
{
    if (!is_release && (from == DATE_MIN || to == DATE_MAX)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "restore needs --from and --to");
        return error_hint(error, "for one day, give both the same date");
    }
    return days == G_MININT || (!is_release && days >= 0 && days <= MOST_DAYS_HELD) ||
           error_set(error, DAYBOOK_ERROR_USAGE,
                     "--days takes a number from 0 to %d, and cannot go with --release", MOST_DAYS_HELD);
}

bool cmd_restore(Call *call, GError **error)
{
    gboolean is_dry_run = false, is_release = false;
    int days = G_MININT;
    g_autofree char *first = NULL;
    g_autofree char *last = NULL;
    g_autofree char *today = NULL;
    const GOptionEntry entries[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &first, "The first date", "DATE"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &last, "The last date", "DATE"},
        {"days", 0, 0, G_OPTION_ARG_INT, &days, "Hold them for this many days, not for `restore_for`", "N"},
        {"release", 0, 0, G_OPTION_ARG_NONE, &is_release,
         "End the hold on these dates, or on all, and archive them again", NULL},
        {"today", 0, 0, G_OPTION_ARG_FILENAME, &today, "Act as on this day", "DATE"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run,
         "Show the plan, with rows and bytes, and move nothing", NULL},
        G_OPTION_ENTRY_NULL};
    Moving moving = {telling_new(NULL), .today = NO_DATE};
    Date from = DATE_MIN, to = DATE_MAX;
    if (!call_parse(call, entries, 1, 1, error) || !option_range(first, last, &from, &to, error) ||
        !option_date("--today", today, &moving.today, error) ||
        !check_range(from, to, is_release, days, error))
        return false;
    lower_priority();
    g_autoptr(Stop) stop = stop_new();
    g_autoptr(Model) model = model_read(call->folder, error);
    const CubeModel *cube = model ? model_cube(model, call->arguments[0], error) : NULL;
    g_autoptr(Table) steps = lifecycle_table();
    moving.options = (LifecycleOptions){.is_dry_run = is_dry_run, .stop = stop, .steps = steps};
    if (!cube || !turn_to(&moving, cube, error) || (!is_dry_run && !mend_if_unbuilt(model, cube, error)))
        return false;

    Date until = MIN(moving.options.today + (days == G_MININT ? cube->keep->restore_days : days), DATE_MAX);
    bool is_done = is_release ? lifecycle_release(model, cube, from, to, &moving.options, error)
                              : lifecycle_restore(model, cube, from, to, until, &moving.options, error);
    return print_steps(call, &moving, is_done ? "no date had to leave the mart" : NULL,
                       is_done ? error : NULL) &&
           is_done;
}
