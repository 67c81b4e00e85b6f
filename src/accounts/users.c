#include "accounts/users.h"

#include "accounts/listing.h"
#include "base/text.h"
#include "model/names.h"
#include "model/role.h"

#include <string.h>

void account_free(Account *account)
{
    if (!account)
        return;
    user_free(account->user);
    g_free(account->password);
    g_free(account->entry);
    g_free(account->login);
    g_free(account);
}

Account *account_from_row(const Rows *rows)
{
    json_auto_t *roles = json_loads(rows_text(rows, 1), 0, NULL);
    json_auto_t *attributes = json_loads(rows_text(rows, 2), 0, NULL);
    Account *account = g_new(Account, 1);
    *account = (Account){user_from_json(rows_text(rows, 0), roles, attributes), g_strdup(rows_text(rows, 3)),
                         g_strdup(rows_text(rows, 4)), g_strdup(rows_text(rows, 5)), rows_integer(rows, 6)};
    return account;
}

json_t *account_to_json(const Account *account)
{
    json_t *json = user_to_json(account->user);
    json_object_set_new(json, "source", json_string(account->entry ? "directory" : "local"));
    json_object_set_new(json, "has_password", json_boolean(account->password));
    return json;
}

bool users_find(Catalog *catalog, const char *name, Account **account, GError **error)
{
    g_auto(Rows) rows = catalog_rows(catalog,
                                     "SELECT " ACCOUNT_COLUMNS
                                     " FROM users WHERE folded = fold(?1) ORDER BY name = ?1 DESC, name",
                                     BIND(TEXT(name)));
    *account = rows_next(&rows) ? account_from_row(&rows) : NULL;
    return rows_finish(&rows, error);
}

GPtrArray *users_all(Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) accounts = g_ptr_array_new_with_free_func((GDestroyNotify)account_free);
    g_auto(Rows) rows =
        catalog_rows(catalog, "SELECT " ACCOUNT_COLUMNS " FROM users ORDER BY folded, name", NULL);
    while (rows_next(&rows))
        g_ptr_array_add(accounts, account_from_row(&rows));
    return rows_finish(&rows, error) ? g_steal_pointer(&accounts) : NULL;
}

static bool refuse_unknown(Catalog *catalog, const char *name, GError **error)
{
    g_autoptr(GPtrArray) accounts = users_all(catalog, error);
    if (!accounts)
        return false;
    error_set(error, DAYBOOK_ERROR_UNKNOWN, "there is no user %s", quoted(name).text);
    if (accounts->len == 0 || !user_name_is_valid(name))
        return error_hint(error, "add one with `daybook user add NAME --role ROLE`");
    g_autofree const char **names = g_new(const char *, accounts->len);
    for (guint i = 0; i < accounts->len; i++)
        names[i] = ((const Account *)accounts->pdata[i])->user->name;
    return error_hint(error, "did you mean \"%s\"?", text_nearest(name, names, accounts->len));
}

Account *users_get(Catalog *catalog, const char *name, GError **error)
{
    Account *account;
    if (users_find(catalog, name, &account, error) && !account)
        refuse_unknown(catalog, name, error);
    return account;
}

Table *users_list(Catalog *catalog, GError **error)
{
    return listing(
        catalog,
        "SELECT name, (SELECT group_concat(value, ' ') FROM json_each(roles)) AS roles,"
        " (SELECT count(*) FROM tokens WHERE user = name) AS tokens, created,"
        " CASE WHEN entry NOT NULL THEN 'directory' WHEN password NOT NULL THEN 'password' END AS sign_in,"
        " (SELECT group_concat(a.key || '=' || v.value, '; ')"
        "  FROM json_each(attributes) a, json_each(a.value) v) AS attributes"
        " FROM users ORDER BY folded, name",
        NULL, (const TypeKind[]){TYPE_TEXT, TYPE_TEXT, TYPE_INTEGER, TYPE_TIMESTAMP, TYPE_TEXT, TYPE_TEXT},
        error);
}

json_t *user_warnings(const Model *model, const User *user)
{
    json_t *warnings = json_array();
    for (char **name = user->roles; *name; name++) {
        const Role *role = name_find(model->roles, *name);
        if (!role && !g_str_equal(*name, ROLE_ADMIN))
            json_array_append_new(
                warnings, json_sprintf("%s has the role %s, which daybook.yaml lacks, so it shows nothing",
                                       user->name, *name));
        for (guint i = 0; role && i < role->attributes->len; i++) {
            const char *attribute = role->attributes->pdata[i];
            if (!json_object_get(user->attributes, attribute))
                json_array_append_new(
                    warnings, json_sprintf("the role %s reads the attribute %s, which %s lacks, so that "
                                           "condition matches nothing",
                                           *name, attribute, user->name));
        }
    }
    return warnings;
}
