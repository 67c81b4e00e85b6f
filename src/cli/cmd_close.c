#include "cli/command.h"
#include "mart/closing.h"

bool cmd_close(Call *call, GError **error)
{
    gboolean reopen = false, lift = false;
    g_autofree char *text = NULL;
    const GOptionEntry options[] = {
        {"through", 0, 0, G_OPTION_ARG_FILENAME, &text, "The last date to close", "DATE"},
        {"reopen", 0, 0, G_OPTION_ARG_NONE, &reopen, "Open the closed dates after that one again", NULL},
        {"lift", 0, 0, G_OPTION_ARG_NONE, &lift, "Open all dates again", NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 1, 1, error))
        return false;
    if (!text == !lift) {
        error_set(error, DAYBOOK_ERROR_USAGE, "close needs either --through or --lift");
        return error_hint(error, "as in `daybook close CUBE --through YYYY-MM-DD`");
    }
    Date through = NO_DATE;
    if (!option_date("--through", text, &through, error))
        return false;
    g_autoptr(Model) model = model_read(call->folder, error);
    const CubeModel *cube = model ? model_cube(model, call->arguments[0], error) : NULL;
    g_autofree char *done = cube ? closing_set(model, cube, through, reopen || lift, error) : NULL;
    return done && print_line(error, "%s: %s", cube->name, done);
}
