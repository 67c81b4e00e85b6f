#include "cli/command.h"
#include "server/users.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const Call *call;
    const char *name;
    const char *const *roles;
} UserCall;

typedef struct {
    const char *word;
    bool (*run)(Catalog *catalog, const UserCall *user, GError **error);
    const char *arguments;
    bool takes_name, takes_roles;
} Action;

static bool add_user(Catalog *catalog, const UserCall *user, GError **error)
{
    if (!users_add(catalog, user->name, user->roles, error))
        return false;
    (void)fprintf(stderr, "Added %s. `daybook user token %s` prints a token for the API.\n", user->name,
                  user->name);
    return true;
}

static bool list_users(Catalog *catalog, const UserCall *user, GError **error)
{
    g_autoptr(Table) table = users_list(catalog, error);
    return table && print_table(table, user->call->format, error);
}

static bool remove_user(Catalog *catalog, const UserCall *user, GError **error)
{
    if (!users_remove(catalog, user->name, error))
        return false;
    (void)fprintf(stderr, "Removed %s, whose tokens no longer work.\n", user->name);
    return true;
}

static bool print_token(Catalog *catalog, const UserCall *user, GError **error)
{
    g_autofree char *token = users_new_token(catalog, user->name, error);
    if (!token)
        return false;
    g_autoptr(GString) line = g_string_new(token);
    return print_text(g_string_append_c(line, '\n'), error);
}

static const Action *find_action(const char *word, GError **error)
{
    static const Action actions[] = {
        {"add", add_user, " NAME --role admin", true, true},
        {"list", list_users, "", false, false},
        {"remove", remove_user, " NAME", true, false},
        {"token", print_token, " NAME", true, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (strcmp(word, actions[i].word) == 0)
            return &actions[i];
    error_set(error, DAYBOOK_ERROR_USAGE, "there is no `user %s`", word);
    error_hint(error, "use add, list, remove or token");
    return NULL;
}

static bool check_call(const Action *action, const UserCall *user, GError **error)
{
    if (action->takes_name == (user->name != NULL) && action->takes_roles == (user->roles != NULL))
        return true;
    return error_set(error, DAYBOOK_ERROR_USAGE, "the call is `daybook user %s%s`", action->word,
                     action->arguments);
}

bool cmd_user(Call *call, GError **error)
{
    g_auto(GStrv) roles = NULL;
    g_auto(GStrv) attributes = NULL;
    gboolean has_password = FALSE;
    const GOptionEntry options[] = {
        {"role", 0, 0, G_OPTION_ARG_STRING_ARRAY, &roles, "The new user's role, which must be admin", "ROLE"},
        {"set", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING_ARRAY, &attributes, NULL, NULL},
        {"password-stdin", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &has_password, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 1, 2, error))
        return false;
    if (attributes || has_password) {
        error_set(error, DAYBOOK_ERROR_USAGE, "this version has no %s",
                  has_password ? "passwords" : "user attributes");
        return error_hint(error,
                          "every user is an admin: people use the link that `daybook serve` prints, and "
                          "scripts a token");
    }

    UserCall user = {call, call->arguments[1], (const char *const *)roles};
    const Action *action = find_action(call->arguments[0], error);
    if (!action || !check_call(action, &user, error))
        return false;
    g_autoptr(Model) model = model_read(call->folder, error);
    g_autoptr(Catalog) catalog = model ? catalog_open(model->home, error) : NULL;
    return catalog && action->run(catalog, &user, error);
}
