#include "cli/command.h"
#include "cli/telling.h"
#include "mart/rehearsal.h"
#include "mart/run.h"
#include "model/timetable.h"
#include "replica/open_day.h"
#include "schedule/alerts.h"

#include <unistd.h>

enum {
    MOST_MESSAGES = 20, /* of each kind, for one cube; `status` has them all */
};

static bool print_summary(const Telling *telling, const RefreshOptions *options,
                          const RefreshSummary *summary, const Rehearsal *rehearsal, GError **error)
{
    console_erase(&telling->console);
    if (telling->problems > telling->most || telling->notices > telling->most)
        console_line(&telling->console, "note",
                     "there is more than is shown here; `daybook status` lists it all");
    g_autofree char *counts = run_describe(summary);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s%s: %s\n", telling->cube, rehearsal ? " (dry run, nothing is stored)" : "",
                    counts);
    return (!rehearsal ||
            rehearsal_describe(rehearsal, telling->cube, options->from, options->to, line, error)) &&
           print_text(line, error);
}

/* Clears `clean` if any date was held or failed. */
static bool refresh_one(const Model *model, const CubeModel *cube, RefreshOptions options,
                        const Rehearsal *rehearsal, bool *clean, GError **error)
{
    const Model *acted = rehearsal ? rehearsal_model(rehearsal) : model;
    Telling telling = telling_new(cube->name);
    if (!rehearsal)
        telling.most = MOST_MESSAGES;
    if (options.today == NO_DATE)
        options.today = zone_date(cube->schedule.zone, instant_now());
    else if (!open_day_write(model, cube, options.today, acted->home, options.stop, error))
        return false;
    options.on_progress = tell_progress;
    options.on_problem = tell_problem;
    options.on_notice = tell_notice;
    options.data = &telling;
    RefreshSummary summary;
    if (!refresh_cube(acted, cube, &options, &summary, error)) {
        console_erase(&telling.console);
        return false;
    }
    *clean &= summary.held == 0 && summary.failed == 0;
    return print_summary(&telling, &options, &summary, rehearsal, error);
}

/* One cube's failure does not stop the others. The last one decides the exit status. */
static bool refresh_cubes(const Model *model, const CubeModel *only, const RefreshOptions *options,
                          GError **error)
{
    g_autoptr(Rehearsal) rehearsal = NULL;
    if (options->is_dry_run && !(rehearsal = rehearsal_open(model, options->stop, error)))
        return false;
    bool clean = true;
    g_autoptr(GError) last = NULL;
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        GError *failure = NULL;
        if ((only && cube != only) || refresh_one(model, cube, *options, rehearsal, &clean, &failure))
            continue;
        keep_last_failure(&last, failure);
        clean = false;
    }
    if (last)
        g_propagate_error(error, g_steal_pointer(&last));
    return clean;
}

bool refresh_model(const Model *model, GError **error)
{
    return refresh_cubes(model, NULL, &(RefreshOptions){.from = DATE_MIN, .to = DATE_MAX, .today = NO_DATE},
                         error);
}

/* With no kinds it still forgets the problems that have gone, so that they alert if they come back. */
static bool alert_after(const Model *model, const CubeModel *only, unsigned kinds)
{
    g_autoptr(GError) failure = NULL;
    if (!raise_alerts(model, only, kinds, &(int64_t){0}, &failure))
        print_error(failure);
    return !failure;
}

bool cmd_refresh(Call *call, GError **error)
{
    gboolean accept = false, restate = false, missing = false, is_retry = false, is_dry_run = false;
    gboolean alerts = !isatty(STDIN_FILENO) && !isatty(STDERR_FILENO);
    g_autofree char *from = NULL;
    g_autofree char *to = NULL;
    g_autofree char *today = NULL;
    const GOptionEntry entries[] = {
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run, "Check everything and store nothing", NULL},
        {"accept", 0, 0, G_OPTION_ARG_NONE, &accept, "Publish the dates that are held", NULL},
        {"restate", 0, 0, G_OPTION_ARG_NONE, &restate, "Apply today's lookups to dates that are loaded",
         NULL},
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "Leave earlier dates as they are", "DATE"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "Leave later dates as they are", "DATE"},
        {"today", 0, 0, G_OPTION_ARG_FILENAME, &today, "Act as on this day; files load whatever their dates",
         "DATE"},
        {"missing", 0, 0, G_OPTION_ARG_NONE, &missing, "Do not recheck the dates that are loaded", NULL},
        {"alert", 0, 0, G_OPTION_ARG_NONE, &alerts, "Send alerts, which is the default without a terminal",
         NULL},
        {"no-alert", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &alerts, "Send none", NULL},
        {"again", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_retry, "As `daybook retry` runs it", NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, entries, 0, 1, error))
        return false;
    RefreshOptions options = {.accept = accept,
                              .restate = restate,
                              .missing = missing,
                              .is_retry = is_retry,
                              .is_dry_run = is_dry_run,
                              .from = DATE_MIN,
                              .to = DATE_MAX,
                              .today = NO_DATE};
    if (!option_range(from, to, &options.from, &options.to, error) ||
        !option_date("--today", today, &options.today, error))
        return false;

    lower_priority();
    g_autoptr(Stop) stop = stop_new();
    options.stop = stop;
    g_autoptr(Model) model = model_read(call->folder, error);
    const CubeModel *only;
    if (!model || !call_only_cube(call, model, &only, error))
        return false;
    bool clean = refresh_cubes(model, only, &options, error);
    /* What is overdue on the real day says nothing about the one that is acted. */
    unsigned kinds = today ? ALERT_ANY & ~ALERT_OVERDUE : ALERT_ANY;
    return (is_dry_run || alert_after(model, only, alerts ? kinds : 0)) && clean;
}
