#include "accounts/password.h"
#include "accounts/tokens.h"
#include "cli/command.h"
#include "model/names.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    GStrv roles, set, unset;
    gboolean has_password, has_no_password;
    char *label;
} Flags;

static void flags_clear(Flags *flags)
{
    g_strfreev(flags->roles);
    g_strfreev(flags->set);
    g_strfreev(flags->unset);
    g_free(flags->label);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

typedef struct {
    const Call *call;
    const char *argument;
    const Flags *flags;
    const Model *model;
    Catalog *catalog;
    Actor actor;
} UserCall;

/* What a call holds. */
enum {
    ARGUMENT = 1 << 0,
    ROLE = 1 << 1,
    SETTING = 1 << 2,
    REMOVAL = 1 << 3,
    LABEL = 1 << 4,
};

typedef struct {
    const char *word;
    bool (*run)(const UserCall *user, GError **error);
    const char *usage;
    unsigned needs, allows;
} Action;

void print_user_warnings(const Model *model, const User *user)
{
    json_auto_t *warnings = user_warnings(model, user);
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        g_autoptr(GString) line = g_string_new("warning: ");
        output_printable(line, json_string_value(json_array_get(warnings, i)));
        (void)fprintf(stderr, "%s\n", line->str);
    }
}

static char *read_password_hash(GError **error)
{
    if (isatty(STDIN_FILENO)) {
        const char *typed = getpass("Password: ");
        return password_hash(typed ? typed : "", error);
    }
    g_autoptr(GString) text = call_read_argument("-", error);
    if (!text)
        return NULL;
    if (g_str_has_suffix(text->str, "\n"))
        g_string_truncate(text, text->len - (g_str_has_suffix(text->str, "\r\n") ? 2 : 1));
    return password_hash(strlen(text->str) == text->len ? text->str : "", error);
}

static json_t *read_attributes(const Flags *flags, GError **error)
{
    json_auto_t *attributes = json_object();
    for (char **name = flags->unset; name && *name; name++)
        json_object_set_new(attributes, *name, json_null());
    for (char **setting = flags->set; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (g_strv_length(parts) != 2) {
            error_set(error, DAYBOOK_ERROR_USAGE, "--set takes KEY=VALUE, not %s", quoted(*setting).text);
            error_hint(error, "repeat it for several values: --set region=North --set region=West");
            return NULL;
        }
        if (!json_is_array(json_object_get(attributes, parts[0])))
            json_object_set_new(attributes, parts[0], json_array());
        json_array_append_new(json_object_get(attributes, parts[0]), json_string(parts[1]));
    }
    return json_incref(attributes);
}

typedef Account *(*Change)(Catalog *catalog, const Model *model, Actor actor, const char *name,
                           const UserChange *change, GError **error);

static Account *change_user(const UserCall *user, Change make, GError **error)
{
    const Flags *flags = user->flags;
    json_auto_t *roles = flags->roles ? json_array() : NULL;
    for (char **role = flags->roles; role && *role; role++)
        json_array_append_new(roles, json_string(*role));
    json_auto_t *attributes = read_attributes(flags, error);
    g_autofree char *hash = attributes && flags->has_password ? read_password_hash(error) : NULL;
    if (!attributes || (flags->has_password && !hash))
        return NULL;
    UserChange change = {roles, attributes, flags->has_no_password ? "" : hash};
    Account *account = make(user->catalog, user->model, user->actor, user->argument, &change, error);
    if (account)
        print_user_warnings(user->model, account->user);
    return account;
}

static bool add_user(const UserCall *user, GError **error)
{
    g_autoptr(Account) account = change_user(user, users_add, error);
    if (!account)
        return false;
    const char *name = account->user->name;
    (void)fprintf(stderr, "Added %s. `daybook user token %s` prints a token for the API.\n", name, name);
    if (!account->password)
        (void)fprintf(
            stderr,
            "To sign in with a browser, %s needs a password: `daybook user edit %s --password-stdin`.\n"
            "The link that `serve` prints signs nobody in once there are users.\n",
            name, name);
    return true;
}

static bool edit_user(const UserCall *user, GError **error)
{
    const Flags *flags = user->flags;
    if (flags->has_password && flags->has_no_password)
        return error_set(error, DAYBOOK_ERROR_USAGE, "give --password-stdin or --no-password, not both");
    if (!flags->roles && !flags->set && !flags->unset && !flags->has_password && !flags->has_no_password) {
        error_set(error, DAYBOOK_ERROR_USAGE, "there is nothing to change");
        return error_hint(error, "give --role, --set, --unset, --password-stdin or --no-password");
    }
    g_autoptr(Account) account = change_user(user, users_edit, error);
    if (account)
        (void)fprintf(stderr, "Changed %s.\n", account->user->name);
    return account != NULL;
}

static bool list_users(const UserCall *user, GError **error)
{
    g_autoptr(GPtrArray) accounts = users_all(user->catalog, error);
    if (!accounts)
        return false;
    for (guint i = 0; i < accounts->len; i++)
        print_user_warnings(user->model, ((const Account *)accounts->pdata[i])->user);
    g_autoptr(Table) table = users_list(user->catalog, error);
    return table && print_table(table, user->call->format, error);
}

static bool remove_user(const UserCall *user, GError **error)
{
    g_autoptr(Account) account = users_get(user->catalog, user->argument, error);
    if (!account || !users_remove(user->catalog, user->actor, user->argument, error))
        return false;
    (void)fprintf(stderr, "Removed %s, whose tokens and sessions no longer work.\n", account->user->name);
    if (account->entry)
        (void)fputs("warning: they can sign in again while the directory gives them a role\n", stderr);
    return true;
}

static bool print_token(const UserCall *user, GError **error)
{
    Token token;
    return tokens_add(user->catalog, user->actor, user->argument, user->flags->label, &token, error) &&
           print_line(error, "%s", token.secret.text);
}

static bool list_tokens(const UserCall *user, GError **error)
{
    g_autoptr(Table) table = tokens_list(user->catalog, user->argument, error);
    return table && print_table(table, user->call->format, error);
}

static bool revoke_token(const UserCall *user, GError **error)
{
    if (!tokens_revoke(user->catalog, user->actor, user->argument, error))
        return false;
    (void)fputs("Revoked the token.\n", stderr);
    return true;
}

static const Action *find_action(const char *word, GError **error)
{
    static const Action actions[] = {
        {"add", add_user, " NAME --role ROLE... [--set KEY=VALUE...] [--password-stdin]", ARGUMENT | ROLE,
         SETTING},
        {"edit", edit_user,
         " NAME [--role ROLE...] [--set KEY=VALUE...] [--unset KEY...] [--password-stdin|--no-password]",
         ARGUMENT, ROLE | SETTING | REMOVAL},
        {"list", list_users, "", 0, 0},
        {"remove", remove_user, " NAME", ARGUMENT, 0},
        {"token", print_token, " NAME [--label TEXT]", ARGUMENT, LABEL},
        {"tokens", list_tokens, " [NAME]", 0, ARGUMENT},
        {"revoke", revoke_token, " ID", ARGUMENT, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (strcmp(word, actions[i].word) == 0)
            return &actions[i];
    error_set(error, DAYBOOK_ERROR_USAGE, "there is no `user %s`", word);
    error_hint(error, "use add, edit, list, remove, token, tokens or revoke");
    return NULL;
}

static bool check_call(const Action *action, const char *argument, const Flags *flags, GError **error)
{
    unsigned given = (argument ? ARGUMENT : 0) | (flags->roles ? ROLE : 0) |
                     (flags->set || flags->has_password ? SETTING : 0) |
                     (flags->unset || flags->has_no_password ? REMOVAL : 0) | (flags->label ? LABEL : 0);
    return (given & ~action->allows) == action->needs ||
           error_set(error, DAYBOOK_ERROR_USAGE, "the call is `daybook user %s%s`", action->word,
                     action->usage);
}

bool cmd_user(Call *call, GError **error)
{
    g_auto(Flags) flags = {0};
    const GOptionEntry options[] = {
        {"role", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags.roles, "A role. With edit, these replace theirs",
         "ROLE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags.set, "An attribute. Repeat it for several values",
         "KEY=VALUE"},
        {"unset", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags.unset, "Take an attribute away", "KEY"},
        {"password-stdin", 0, 0, G_OPTION_ARG_NONE, &flags.has_password,
         "Read a password from standard input", NULL},
        {"no-password", 0, 0, G_OPTION_ARG_NONE, &flags.has_no_password, "Take the password away", NULL},
        {"label", 0, 0, G_OPTION_ARG_STRING, &flags.label, "What a new token is for", "TEXT"},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 1, 2, error))
        return false;
    const Action *action = find_action(call->arguments[0], error);
    if (!action || !check_call(action, call->arguments[1], &flags, error))
        return false;
    g_autoptr(Model) model = model_read(call->folder, error);
    g_autoptr(Catalog) catalog = model ? catalog_open(model->home, error) : NULL;
    g_autofree char *actor = command_line_actor();
    return catalog &&
           action->run(&(UserCall){call, call->arguments[1], &flags, model, catalog, {actor, NULL}}, error);
}
