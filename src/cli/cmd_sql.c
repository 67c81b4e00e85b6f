#include "cli/command.h"
#include "engine/user_sql.h"

bool cmd_sql(Call *call, GError **error)
{
    if (!call_parse(call, NULL, 1, 1, error))
        return false;
    g_autoptr(GString) statement = call_read_argument(call->arguments[0], error);
    g_autoptr(Model) model = statement ? model_read(call->folder, error) : NULL;
    g_autoptr(Catalog) catalog = model ? catalog_open(model->home, error) : NULL;
    g_autoptr(MartView) view = catalog ? mart_view_open(catalog, model, error) : NULL;
    if (!view)
        return false;
    g_autoptr(Table) table = user_sql_run(model, view, statement->str, error);
    return table && print_table(table, call->format, error);
}
