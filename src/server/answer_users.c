/* Each of these opens its own catalog: a long listing then holds up no sign-in, and a change is synced. */
#include "server/account_routes.h"

#include "accounts/tokens.h"
#include "model/role.h"
#include "server/paging.h"

static Actor actor_of(const Visit *visit)
{
    return (Actor){visit->visitor->name, visit->visitor->client};
}

static json_t *describe(const Model *model, const Account *account)
{
    json_t *json = account_to_json(account);
    json_object_set_new(json, "warnings", user_warnings(model, account->user));
    return json;
}

Reply answer_roles(const Visit *visit)
{
    json_t *roles = json_pack("[{sss[]}]", "name", ROLE_ADMIN, "attributes");
    for (guint i = 0; i < visit->model->roles->len; i++) {
        const Role *role = visit->model->roles->pdata[i];
        json_t *attributes = json_array();
        /* An attribute is often named after a field, which the user's roles may hide. */
        for (guint j = 0; user_is_admin(visit->visitor->user) && j < role->attributes->len; j++)
            json_array_append_new(attributes, json_string(role->attributes->pdata[j]));
        json_array_append_new(roles, json_pack("{ssso}", "name", role->name, "attributes", attributes));
    }
    return reply_document(MHD_HTTP_OK, json_pack("{so}", "roles", roles));
}

Reply answer_list_users(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Catalog) catalog = catalog_open(visit->model->home, &error);
    g_autoptr(GPtrArray) accounts = catalog ? users_all(catalog, &error) : NULL;
    if (!accounts)
        return reply_error(error);
    json_t *users = json_array();
    for (guint i = 0; i < accounts->len; i++)
        json_array_append_new(users, describe(visit->model, accounts->pdata[i]));
    return reply_document(MHD_HTTP_OK, json_pack("{so}", "users", users));
}

/* `*hash` is as UserChange wants it. */
static bool read_password(const Visit *visit, const json_t *given, char **hash, GError **error)
{
    if (json_is_null(given))
        *hash = g_strdup("");
    else if (given)
        *hash = accounts_hash_password(gate_accounts(visit->gate),
                                       json_is_string(given) ? json_string_value(given) : "", error);
    return !given || *hash;
}

static Account *change_user(const Visit *visit, GError **error)
{
    const char *name = NULL;
    json_t *password = NULL;
    UserChange change = {0};
    json_auto_t *body = request_read_body(
        visit->request,
        "{\"name\": TEXT, \"roles\": [TEXT], \"attributes\": {KEY: [TEXT]}, \"password\": TEXT}", error,
        "{s?ss?os?os?o}", "name", &name, "roles", &change.roles, "attributes", &change.attributes, "password",
        &password);
    if (!body)
        return NULL;
    if (change.attributes && !json_is_object(change.attributes)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "\"attributes\" must be an object");
        return NULL;
    }
    if (!name == !visit->argument) {
        error_set(error, DAYBOOK_ERROR_USAGE,
                  name ? "a user's name cannot be changed" : "a user needs a name");
        return NULL;
    }
    g_autofree char *hash = NULL;
    g_autoptr(Catalog) catalog =
        read_password(visit, password, &hash, error) ? catalog_open(visit->model->home, error) : NULL;
    if (!catalog)
        return NULL;
    change.password = hash;
    return name ? users_add(catalog, visit->model, actor_of(visit), name, &change, error)
                : users_edit(catalog, visit->model, actor_of(visit), visit->argument, &change, error);
}

Reply answer_save_user(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Account) account = change_user(visit, &error);
    if (!account)
        return reply_error(error);
    return reply_document(visit->argument ? MHD_HTTP_OK : MHD_HTTP_CREATED, describe(visit->model, account));
}

Reply answer_remove_user(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Catalog) catalog = catalog_open(visit->model->home, &error);
    return catalog && users_remove(catalog, actor_of(visit), visit->argument, &error) ? reply_done()
                                                                                      : reply_error(error);
}

Reply answer_list_tokens(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Catalog) catalog = catalog_open(visit->model->home, &error);
    g_autoptr(Table) table =
        catalog ? tokens_list(catalog, request_parameter(visit->request, "user"), &error) : NULL;
    return table ? reply_table(table) : reply_error(error);
}

Reply answer_add_token(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    const char *user, *label = NULL;
    json_auto_t *body = request_read_body(visit->request, "{\"user\": TEXT, \"label\": TEXT}", &error,
                                          "{sss?s}", "user", &user, "label", &label);
    g_autoptr(Catalog) catalog = body ? catalog_open(visit->model->home, &error) : NULL;
    Token token;
    if (!catalog || !tokens_add(catalog, actor_of(visit), user, label, &token, &error))
        return reply_error(error);
    return reply_document(MHD_HTTP_CREATED,
                          json_pack("{sIss}", "id", (json_int_t)token.id, "token", token.secret.text));
}

Reply answer_revoke_token(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Catalog) catalog = catalog_open(visit->model->home, &error);
    return catalog && tokens_revoke(catalog, actor_of(visit), visit->argument, &error) ? reply_done()
                                                                                       : reply_error(error);
}

Reply answer_audit(const Visit *visit)
{
    const Request *request = visit->request;
    AuditFilter filter = {.user = request_parameter(request, "user"),
                          .action = request_parameter(request, "action"),
                          .from = request_parameter(request, "from"),
                          .to = request_parameter(request, "to"),
                          .text = request_parameter(request, "text")};
    g_autoptr(GError) error = NULL;
    if (!paging_read(request, &filter.before, &filter.limit, &error))
        return reply_error(error);
    g_autoptr(Catalog) catalog = catalog_open(visit->model->home, &error);
    g_autoptr(Table) table = catalog ? audit_list(catalog, &filter, &error) : NULL;
    return table ? reply_table(table) : reply_error(error);
}
