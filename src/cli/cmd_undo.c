#include "cli/command.h"
#include "mart/batch_log.h"
#include "mart/undo.h"

bool cmd_undo(Call *call, GError **error)
{
    gboolean accept = false;
    const GOptionEntry options[] = {
        {"accept", 0, 0, G_OPTION_ARG_NONE, &accept, "Also if that changes a closed date", NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 1, 1, error))
        return false;
    int64_t batch;
    if (!batch_log_parse_id(call->arguments[0], &batch, error))
        return false;
    g_autoptr(Stop) stop = stop_new();
    g_autoptr(Model) model = model_read(call->folder, error);
    g_autofree char *done = model ? undo_batch(model, batch, accept, stop, error) : NULL;
    return done && print_line(error, "%s", done);
}
