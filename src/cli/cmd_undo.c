#include "cli/command.h"
#include "mart/undo.h"

bool cmd_undo(Call *call, GError **error)
{
    gboolean accept = false;
    const GOptionEntry options[] = {
        {"accept", 0, 0, G_OPTION_ARG_NONE, &accept, "Also if that changes a closed date", NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 1, 1, error))
        return false;
    gint64 batch;
    if (!g_ascii_string_to_signed(call->arguments[0], 10, 1, G_MAXINT64, &batch, NULL)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "\"%s\" is not the number of a batch", call->arguments[0]);
        return error_hint(error, "`daybook log` lists them");
    }
    g_autoptr(Stop) stop = stop_new();
    g_autoptr(Model) model = model_read(call->folder, error);
    g_autofree char *done = model ? undo_batch(model, batch, accept, stop, error) : NULL;
    if (!done)
        return false;
    g_autoptr(GString) line = g_string_new(NULL);
    output_printable(line, done);
    return print_text(g_string_append_c(line, '\n'), error);
}
