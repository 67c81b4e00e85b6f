#include "cli/command.h"
#include "mart/retry.h"

/* The job's own command does the work, and so prints and alerts as it always does. */
static bool run_again(const Call *call, const Retry *retry, GError **error)
{
    static bool (*const commands[])(Call *, GError **) = {
        [JOB_REFRESH] = cmd_refresh, [JOB_ARCHIVE] = cmd_archive, [JOB_RESTORE] = cmd_restore};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)retry->options);
    g_strv_builder_add_many(words, "--", retry->cube->name, NULL);
    Call again = {
        .command = call->command, .arguments = g_strv_builder_end(words), .folder = g_strdup(call->folder)};
    bool is_done = commands[retry->job](&again, error);
    g_strfreev(again.arguments);
    g_free(again.folder);
    return is_done;
}

bool cmd_retry(Call *call, GError **error)
{
    if (!call_parse(call, NULL, 1, 1, error))
        return false;
    g_autoptr(Model) model = model_read(call->folder, error);
    g_autoptr(Catalog) catalog = model ? catalog_open(model->home, error) : NULL;
    g_auto(Retry) retry = {0};
    return catalog && retry_plan(catalog, model, call->arguments[0], &retry, error) &&
           run_again(call, &retry, error);
}
