#include "cli/command.h"
#include "mart/report.h"

#include "model/names.h"

bool cmd_log(Call *call, GError **error)
{
    gint64 limit = 0;
    const GOptionEntry options[] = {
        {"limit", 'n', 0, G_OPTION_ARG_INT64, &limit, "Show only the last N batches", "N"},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 0, 1, error))
        return false;
    if (limit < 0)
        return error_set(error, DAYBOOK_ERROR_USAGE, "--limit cannot be negative");
    const char *cube = call->arguments[0];
    g_autoptr(Model) model = model_read(call->folder, error);
    if (!model || (cube && !name_find(model->replicas, cube) && !model_cube(model, cube, error)))
        return false;
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    g_autoptr(Table) table = catalog ? report_log(catalog, cube, limit, error) : NULL;
    return table && print_table(table, call->format, error);
}
