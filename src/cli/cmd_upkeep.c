/* `verify`, `rebuild` and `backup`. */
#include "cli/command.h"
#include "cli/telling.h"
#include "mart/rebuild.h"
#include "query/query.h"
#include "upkeep/upkeep.h"

static Upkeep upkeep_of(Telling *telling, Stop *stop)
{
    *telling = telling_new(NULL);
    return (Upkeep){stop, tell_progress, tell_problem, tell_notice, telling};
}

static bool mend(const Model *model, const CubeModel *cube, GError **error)
{
    Telling telling;
    Upkeep upkeep = upkeep_of(&telling, NULL);
    bool is_mended = upkeep_mend_cube(model, cube, &upkeep, error);
    console_erase(&telling.console);
    return is_mended;
}

bool mend_for_request(const Model *model, const json_t *request, GError **error)
{
    if (!g_error_matches(*error, DAYBOOK_ERROR, DAYBOOK_ERROR_UNBUILT))
        return false;
    g_clear_error(error);
    return mend(model, query_cube(model, request, NULL), error);
}

bool mend_if_unbuilt(const Model *model, const CubeModel *cube, GError **error)
{
    return !upkeep_cube_is_unbuilt(model, cube) || mend(model, cube, error);
}

static Model *read_with_cube(Call *call, const CubeModel **only, GError **error)
{
    g_autoptr(Model) model = call_parse(call, NULL, 0, 1, error) ? model_read(call->folder, error) : NULL;
    lower_priority();
    return model && call_only_cube(call, model, only, error) ? g_steal_pointer(&model) : NULL;
}

bool cmd_verify(Call *call, GError **error)
{
    const CubeModel *only;
    g_autoptr(Model) model = read_with_cube(call, &only, error);
    if (!model)
        return false;
    g_autoptr(Stop) stop = stop_new();
    Telling telling;
    Upkeep upkeep = upkeep_of(&telling, stop);
    g_autoptr(Table) table = upkeep_verify(model, only, &upkeep, error);
    console_erase(&telling.console);
    return table && print_table(table, call->format, error) && telling.problems == 0;
}

bool cmd_rebuild(Call *call, GError **error)
{
    const CubeModel *only;
    g_autoptr(Model) model = read_with_cube(call, &only, error);
    if (!model)
        return false;
    g_autoptr(Stop) stop = stop_new();
    Telling telling = telling_new(NULL);
    RefreshOptions options = {.stop = stop, .on_progress = tell_progress, .data = &telling};
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        RefreshSummary summary;
        g_autoptr(GError) failure = NULL;
        if (only && cube != only)
            continue;
        if (!rebuild_cube(model, cube, &options, &summary, &failure)) {
            tell_problem(failure, &telling);
            continue;
        }
        console_erase(&telling.console);
        if (!print_line(error, "%s: %zu %s rebuilt", cube->name, summary.rebuilt,
                        summary.rebuilt == 1 ? "date" : "dates"))
            return false;
    }
    return telling.problems == 0;
}

bool cmd_backup(Call *call, GError **error)
{
    g_autoptr(GString) text =
        call_parse(call, NULL, 1, 1, error) ? model_read_text(call->folder, error) : NULL;
    g_autoptr(Model) model = text ? model_parse_text(call->folder, text, error) : NULL;
    if (!model)
        return false;
    lower_priority();
    g_autofree char *folder = g_canonicalize_filename(call->arguments[0], NULL);
    Telling telling;
    Upkeep upkeep = upkeep_of(&telling, NULL);
    BackupSummary summary;
    bool is_made = upkeep_backup(model, text, folder, &upkeep, &summary, error);
    console_erase(&telling.console);
    if (!is_made)
        return false;
    g_autofree char *all = g_format_size((guint64)summary.bytes),
                    *copied = g_format_size((guint64)summary.copied_bytes);
    return print_line(error,
                      "%s has the model, the catalog and %s of data; new: %" G_GINT64_FORMAT
                      " of %" G_GINT64_FORMAT " files, %s",
                      folder, all, summary.copied_files, summary.files, copied) &&
           telling.problems == 0;
}
