#include "accounts/audit.h"
#include "cli/command.h"

#include <stdio.h>

#define USUAL_LIMIT 100

char *command_line_actor(void)
{
    g_autofree char *name = g_utf8_make_valid(g_get_user_name(), -1);
    return g_strdup_printf("(shell: %s)", name);
}

bool cmd_audit(Call *call, GError **error)
{
    g_autofree char *user = NULL;
    g_autofree char *action = NULL;
    g_autofree char *from = NULL;
    g_autofree char *to = NULL;
    g_autofree char *text = NULL;
    gint64 before = 0;
    gint64 limit = USUAL_LIMIT;
    const GOptionEntry options[] = {
        {"user", 0, 0, G_OPTION_ARG_STRING, &user, "Only what this user did", "NAME"},
        {"action", 0, 0, G_OPTION_ARG_STRING, &action, "Only this action, such as export", "ACTION"},
        {"from", 0, 0, G_OPTION_ARG_STRING, &from, "From this day", "DATE"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &to, "Through this day", "DATE"},
        {"text", 0, 0, G_OPTION_ARG_STRING, &text, "Only records that hold this text", "TEXT"},
        {"before", 0, 0, G_OPTION_ARG_INT64, &before, "Only records older than this one", "ID"},
        {"limit", 'n', 0, G_OPTION_ARG_INT64, &limit, "The newest N: 100 by default, and 0 for all", "N"},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 0, 0, error))
        return false;
    if (limit < 0 || before < 0)
        return error_set(error, DAYBOOK_ERROR_USAGE, "--limit and --before cannot be negative");
    AuditFilter filter = {user, action, from, to, text, before, limit};
    g_autoptr(Model) model = model_read(call->folder, error);
    g_autoptr(Catalog) catalog = model ? catalog_open(model->home, error) : NULL;
    g_autoptr(Table) table = catalog ? audit_list(catalog, &filter, error) : NULL;
    if (!table || !print_table(table, call->format, error))
        return false;
    if (limit == USUAL_LIMIT && table->n_rows == USUAL_LIMIT)
        (void)fprintf(stderr, "note: these are the newest %d; --limit 0 shows all\n", USUAL_LIMIT);
    return true;
}
