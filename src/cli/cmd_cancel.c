#include "cli/command.h"
#include "mart/run.h"

bool cmd_cancel(Call *call, GError **error)
{
    if (!call_parse(call, NULL, 0, 1, error))
        return false;
    g_autoptr(Model) model = model_read(call->folder, error);
    const CubeModel *only;
    g_autoptr(GPtrArray) stopped =
        model && call_only_cube(call, model, &only, error) ? runs_cancel(model, only, error) : NULL;
    if (!stopped)
        return false;
    g_autoptr(GString) text = g_string_new(stopped->len ? "" : "nothing is running\n");
    for (guint i = 0; i < stopped->len; i++)
        g_string_append_printf(text, "%s: cancelled\n", (const char *)stopped->pdata[i]);
    return print_text(text, error);
}
