#include "cli/command.h"
#include "mart/report.h"

bool cmd_status(Call *call, GError **error)
{
    if (!call_parse(call, NULL, 0, 1, error))
        return false;
    const char *cube = call->arguments[0];
    g_autoptr(Model) model = model_read(call->folder, error);
    if (!model || (cube && !model_cube(model, cube, error)))
        return false;
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    g_autoptr(Table) table = catalog ? report_status(catalog, model, cube, error) : NULL;
    return table && print_table(table, call->format, error);
}
