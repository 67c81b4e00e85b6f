#include "cli/command.h"
#include "mart/withdraw.h"

bool cmd_withdraw(Call *call, GError **error)
{
    gboolean accept = false, is_dry_run = false;
    g_autofree char *from = NULL;
    g_autofree char *to = NULL;
    const GOptionEntry entries[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "The first date to take out", "DATE"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "The last", "DATE"},
        {"accept", 0, 0, G_OPTION_ARG_NONE, &accept, "Also if a date is closed", NULL},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run, "Say what would go, and change nothing", NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, entries, 1, 1, error))
        return false;
    if (!from || !to) {
        error_set(error, DAYBOOK_ERROR_USAGE, "withdraw needs both --from and --to");
        return error_hint(error, "for one date, give it to both");
    }
    g_autoptr(Stop) stop = stop_new();
    g_autofree char *actor = command_line_actor();
    WithdrawOptions options = {.actor = actor, .accept = accept, .is_dry_run = is_dry_run, .stop = stop};
    if (!option_range(from, to, &options.from, &options.to, error))
        return false;
    g_autoptr(Model) model = model_read(call->folder, error);
    const CubeModel *cube = model ? model_cube(model, call->arguments[0], error) : NULL;
    g_autofree char *done = cube ? withdraw_dates(model, cube, &options, error) : NULL;
    return done && print_line(error, "%s", done);
}
