/* The half of users.h that writes. */
#include "accounts/users.h"

#include "model/names.h"
#include "model/role.h"

#include <string.h>

#define LONGEST_NAME 100
#define MOST_VALUES 10000

bool user_name_is_valid(const char *name)
{
    return g_utf8_validate(name, -1, NULL) && g_utf8_strlen(name, -1) <= LONGEST_NAME &&
           g_regex_match_simple("^[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._@+'-]*\\z", name, 0, 0);
}

static bool check_name_is_free(Catalog *catalog, const char *name, GError **error)
{
    if (!user_name_is_valid(name)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "%s cannot be a user's name", quoted(name).text);
        return error_hint(error,
                          "use up to %d letters, digits and . _ @ + ' -, starting with a letter or digit",
                          LONGEST_NAME);
    }
    g_autoptr(Account) other = NULL;
    if (!users_find(catalog, name, &other, error))
        return false;
    if (!other)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "there is already a user \"%s\"", other->user->name);
    return error_hint(error, "`daybook user edit` changes a user");
}

/* A text, or a list of texts, as a list with no repeats. */
static json_t *distinct_texts(json_t *given, const char *what, GError **error)
{
    json_auto_t *list = json_is_array(given) ? json_incref(given) : json_pack("[O]", given);
    json_auto_t *texts = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool is_valid = json_array_size(list) > 0 && json_array_size(list) <= MOST_VALUES;
    for (size_t i = 0; is_valid && i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        is_valid = json_string_length(item) > 0;
        if (is_valid && g_hash_table_add(seen, (char *)json_string_value(item)))
            json_array_append(texts, item);
    }
    if (is_valid)
        return json_incref(texts);
    error_set(error, DAYBOOK_ERROR_USAGE, "%s takes from 1 to %d texts, none of them empty",
              quoted(what).text, MOST_VALUES);
    return NULL;
}

static bool set_roles(Account *account, const Model *model, json_t *given, GError **error)
{
    json_auto_t *roles = distinct_texts(given, "roles", error);
    for (size_t i = 0; i < json_array_size(roles); i++)
        if (!model_check_role(model, json_string_value(json_array_get(roles, i)), error))
            return false;
    if (!roles)
        return false;
    g_autoptr(User) old = account->user;
    account->user = user_from_json(old->name, roles, old->attributes);
    return true;
}

static bool set_attribute(User *user, const Model *model, const char *name, json_t *given, GError **error)
{
    if (json_is_null(given))
        return json_object_del(user->attributes, name) == 0 ||
               error_set(error, DAYBOOK_ERROR_USAGE, "%s has no attribute %s", user->name, quoted(name).text);
    if (!*name)
        return error_set(error, DAYBOOK_ERROR_USAGE, "an attribute needs a name");
    json_auto_t *values = distinct_texts(given, name, error);
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!model_check_attribute(model, name, json_string_value(json_array_get(values, i)), error))
            return false;
    return values && json_object_set(user->attributes, name, values) == 0;
}

static bool apply(Account *account, const Model *model, const UserChange *change, GError **error)
{
    if (change->roles && !set_roles(account, model, change->roles, error))
        return false;
    if (!account->user->roles[0])
        return error_set(error, DAYBOOK_ERROR_USAGE, "a user needs a role");
    const char *name;
    json_t *values;
    json_object_foreach(change->attributes, name, values)
    {
        if (!set_attribute(account->user, model, name, values, error))
            return false;
    }
    if (change->password) {
        g_free(account->password);
        account->password = *change->password ? g_strdup(change->password) : NULL;
    }
    return true;
}

static bool store(Catalog *catalog, const Account *account, GError **error)
{
    json_auto_t *user = user_to_json(account->user);
    g_autofree char *json = json_dumps(user, JSON_COMPACT);
    return catalog_run(
        catalog,
        "INSERT INTO users (name, folded, roles, attributes, password, entry, login, signed_in)"
        " VALUES (?1, fold(?1), ?2 -> 'roles', ?2 -> 'attributes', ?3, ?4, ?5, ?6)"
        " ON CONFLICT DO UPDATE SET roles = excluded.roles, attributes = excluded.attributes,"
        " password = ?3, login = ?5, signed_in = max(ifnull(signed_in, 0), ?6)",
        BIND(TEXT(account->user->name), TEXT(json), TEXT(account->password), TEXT(account->entry),
             TEXT(account->login), INTEGER(account->signed_in)),
        error);
}

static bool end_sessions(Catalog *catalog, const Account *account, GError **error)
{
    return catalog_run(catalog, "DELETE FROM sessions WHERE user = ?", BIND(TEXT(account->user->name)),
                       error);
}

/* Records nothing if nothing differs. */
static bool record_change(Catalog *catalog, Actor actor, json_t *before, const Account *account,
                          bool has_new_password, GError **error)
{
    json_auto_t *after = account_to_json(account);
    if (!has_new_password && json_equal(before, after))
        return true;
    return audit_record(
        catalog, actor, AUDIT_USER_CHANGED, NULL,
        json_pack("{sOsOsb}", "before", before, "after", after, "new_password", has_new_password), error);
}

static bool insert(Catalog *catalog, Actor actor, const Account *account, GError **error)
{
    return store(catalog, account, error) &&
           audit_record(catalog, actor, AUDIT_USER_ADDED, NULL, account_to_json(account), error);
}

static bool erase(Catalog *catalog, Actor actor, const Account *account, GError **error)
{
    return catalog_run(catalog, "DELETE FROM users WHERE name = ?", BIND(TEXT(account->user->name)), error) &&
           audit_record(catalog, actor, AUDIT_USER_REMOVED, NULL, account_to_json(account), error);
}

Account *users_add(Catalog *catalog, const Model *model, Actor actor, const char *name,
                   const UserChange *change, GError **error)
{
    g_autoptr(Account) account = g_new0(Account, 1);
    account->user = user_from_json(name, NULL, NULL);
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    bool added = transaction && check_name_is_free(catalog, name, error) &&
                 apply(account, model, change, error) && insert(catalog, actor, account, error) &&
                 transaction_commit(transaction, error);
    return added ? g_steal_pointer(&account) : NULL;
}

Account *users_edit(Catalog *catalog, const Model *model, Actor actor, const char *name,
                    const UserChange *change, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    g_autoptr(Account) account = transaction ? users_get(catalog, name, error) : NULL;
    if (!account)
        return NULL;
    if (account->entry) {
        error_set(error, DAYBOOK_ERROR_USAGE, "%s comes from the directory", account->user->name);
        error_hint(error, "change their groups, attributes or password there");
        return NULL;
    }
    json_auto_t *before = account_to_json(account);
    bool edited =
        apply(account, model, change, error) && store(catalog, account, error) &&
        (!change->password || end_sessions(catalog, account, error)) &&
        record_change(catalog, actor, before, account, change->password && *change->password, error) &&
        transaction_commit(transaction, error);
    return edited ? g_steal_pointer(&account) : NULL;
}

bool users_remove(Catalog *catalog, Actor actor, const char *name, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    g_autoptr(Account) account = transaction ? users_get(catalog, name, error) : NULL;
    return account && erase(catalog, actor, account, error) && transaction_commit(transaction, error);
}

static bool follow(Catalog *catalog, const Account *old, const Account *account, GError **error)
{
    const Actor directory = {"(directory)", NULL};
    bool has_roles = account->user->roles[0] != NULL;
    /* Someone new who is given an old name must not inherit its tokens and sessions. */
    if (!old || strcmp(old->entry, account->entry) != 0 || strcmp(old->user->name, account->user->name) != 0)
        return (!old || erase(catalog, directory, old, error)) &&
               (!has_roles || insert(catalog, directory, account, error));
    json_auto_t *before = account_to_json(old);
    return store(catalog, account, error) && (has_roles || end_sessions(catalog, account, error)) &&
           record_change(catalog, directory, before, account, false, error);
}

bool users_follow_directory(Catalog *catalog, const Account *account, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    g_autoptr(Account) old = NULL;
    if (!transaction || !users_find(catalog, account->user->name, &old, error))
        return false;
    if (old && !old->entry)
        return error_set(error, DAYBOOK_ERROR_DENIED, "a local user has the name %s", old->user->name);
    return follow(catalog, old, account, error) && transaction_commit(transaction, error);
}
