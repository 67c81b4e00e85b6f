#include "cli/view_as.h"

#include "accounts/users.h"
#include "cli/command.h"

User *view_as(const Model *model, const char *name, const json_t *request, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    g_autoptr(Account) account = catalog ? users_get(catalog, name, error) : NULL;
    if (!account)
        return NULL;
    print_user_warnings(model, account->user);
    g_autofree char *operator_name = command_line_actor();
    json_t *detail = json_pack("{ssso}", "as", account->user->name, "query", json_deep_copy(request));
    return audit_record(catalog, (Actor){operator_name, NULL}, AUDIT_VIEW_AS, NULL, detail, error)
               ? g_steal_pointer(&account->user)
               : NULL;
}
