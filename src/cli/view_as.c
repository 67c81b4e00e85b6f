#include "cli/view_as.h"

#include "accounts/users.h"
#include "cli/command.h"

bool record_look(const Model *model, const User *as, AuditAction action, const char *cube, json_t *detail,
                 GError **error)
{
    json_auto_t *marked = as ? json_pack("{ss}", "as", as->name) : json_object();
    json_object_update_missing_new(marked, detail);
    g_autofree char *name = command_line_actor();
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    return catalog && audit_record(catalog, (Actor){name, NULL}, action, cube, json_incref(marked), error);
}

User *view_as(const Model *model, const char *name, const json_t *request, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    g_autoptr(Account) account = catalog ? users_get(catalog, name, error) : NULL;
    if (!account)
        return NULL;
    print_user_warnings(model, account->user);
    return record_look(model, account->user, AUDIT_VIEW_AS, NULL, json_pack("{sO}", "query", request), error)
               ? g_steal_pointer(&account->user)
               : NULL;
}
