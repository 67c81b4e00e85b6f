#include "model/sign_in.h"

#include "base/address.h"
#include "model/names.h"
#include "model/node.h"
#include "model/role.h"

#include <string.h>

#define MINUTE INT64_C(60)
#define HOUR (60 * MINUTE)

static bool copy_required(const Node *map, const char *key, char **text, GError **error)
{
    return node_require(map, key, error) && node_copy_text(map, key, text, error);
}

static bool read_url(Directory *directory, const Node *node, GError **error)
{
    if (!node_flag(node, "start_tls", &directory->starts_tls, error) ||
        !copy_required(node, "url", &directory->url, error))
        return false;
    bool starts_tls = directory->starts_tls;
    const char *url = directory->url;
    int line = node_get(node, "url")->line;
    if (!g_regex_match_simple("^ldaps?://([\\w.-]+|\\[[\\da-fA-F:]+\\])(:\\d{1,5})?/?\\z", url, 0, 0))
        return mistake(error, line, "\"url\" must be ldaps://HOST[:PORT] or ldap://HOST[:PORT]");
    if (g_str_has_prefix(url, "ldaps:"))
        return !starts_tls || mistake(error, line, "ldaps:// is encrypted already, and takes no start_tls");
    const char *start = url + strlen("ldap://");
    g_autofree char *host = g_strndup(start, strcspn(start, "/"));
    if (starts_tls || host_is_loopback(host))
        return true;
    mistake(error, line, "ldap:// would carry passwords over the network in the clear");
    return error_hint(error, "use ldaps://, or add `start_tls: true`");
}

static bool check_holds(const Node *map, const char *key, const char *mark, GError **error)
{
    const Node *node = node_get(map, key);
    return !node || strstr(node->text, mark) || mistake(error, node->line, "\"%s\" must hold %s", key, mark);
}

static bool read_binding(Directory *directory, const Node *node, GError **error)
{
    if (!node_copy_text(node, "bind", &directory->bind, error) ||
        !node_copy_text(node, "bind_as", &directory->bind_as, error))
        return false;
    if (!directory->bind == !directory->bind_as || (directory->bind_as && node_get(node, "password"))) {
        mistake(error, node->line, "\"ldap\" needs either \"bind\" and \"password\", or \"bind_as\"");
        return error_hint(error, "`bind` names a service account; `bind_as` is a DN that holds {user}");
    }
    if (directory->bind_as)
        return check_holds(node, "bind_as", "{user}", error);
    const Node *password = node_require(node, "password", error);
    const char *text = node_text(password, error);
    if (!text)
        return false;
    if (!g_regex_match_simple("^\\$\\{\\w+\\}\\z", text, 0, 0)) {
        mistake(error, password->line, "a password does not belong in this file");
        return error_hint(error, "write ${NAME}, and set NAME in the server's environment");
    }
    directory->password_variable = g_strndup(text + strlen("${"), strlen(text) - strlen("${}"));
    return true;
}

static bool read_searches(Directory *directory, const Node *node, GError **error)
{
    const Node *kind = node_get(node, "kind");
    int is_active = kind ? node_choose(kind, WORDS("ldap", "active_directory"), error) : 0;
    directory->name_attribute = g_strdup(is_active ? "sAMAccountName" : "uid");
    if (is_active < 0 || !copy_required(node, "base", &directory->base, error) ||
        !node_copy_text(node, "name_attribute", &directory->name_attribute, error))
        return false;
    /* Active Directory's two matching rules test the bit for a disabled account, and follow nested groups. */
    directory->user_filter = g_strdup_printf(
        is_active ? "(&(objectCategory=person)(%s={user})(!(userAccountControl:1.2.840.113556.1.4.803:=2)))"
                  : "(%s={user})",
        directory->name_attribute);
    if (is_active)
        directory->group_filter = g_strdup("(member:1.2.840.113556.1.4.1941:={dn})");
    else if (node_get(node, "group_base"))
        directory->group_filter = g_strdup("(|(member={dn})(uniqueMember={dn})(memberUid={user}))");
    directory->group_base = g_strdup(directory->base);
    return node_copy_text(node, "user_filter", &directory->user_filter, error) &&
           check_holds(node, "user_filter", "{user}", error) &&
           node_copy_text(node, "group_base", &directory->group_base, error) &&
           node_copy_text(node, "group_filter", &directory->group_filter, error) &&
           ((directory->group_filter && strstr(directory->group_filter, "{user}")) ||
            check_holds(node, "group_filter", "{dn}", error));
}

typedef struct {
    const Model *model;
    json_t *into;
} Reading;

static bool read_role(const Node *node, void *data, GError **error)
{
    const Reading *reading = data;
    const char *name = node_text(node, error);
    return name && (model_check_role(reading->model, name, error) || mistake_at(error, node->line)) &&
           json_array_append_new(reading->into, json_string(name)) == 0;
}

static bool read_value(const Node *node, void *data, GError **error)
{
    const Reading *reading = data;
    const char *value = node_text(node, error);
    return value &&
           (model_check_attribute(reading->model, node->key, value, error) ||
            mistake_at(error, node->line)) &&
           json_array_append_new(reading->into, json_string(value)) == 0;
}

static bool read_setting(const Node *node, void *data, GError **error)
{
    const Reading *reading = data;
    json_t *values = json_array();
    json_object_set_new(reading->into, node->key, values);
    return node_each_item(node, read_value, &(Reading){reading->model, values}, error);
}

static bool read_group(const Node *node, void *data, GError **error)
{
    const Reading *reading = data;
    if (!strchr(node->key, '=')) {
        mistake(error, node->line, "%s is not a group's DN", quoted(node->key).text);
        return error_hint(error, "write it in full, such as cn=risk,ou=groups,dc=example,dc=com");
    }
    json_t *roles = json_array();
    json_t *set = json_object();
    json_object_set_new(reading->into, node->key, json_pack("{soso}", "roles", roles, "set", set));
    return node_check_keys(node, WORDS("roles", "set"), error) &&
           node_each_item(node_get(node, "roles"), read_role, &(Reading){reading->model, roles}, error) &&
           node_each_entry(node_get(node, "set"), read_setting, &(Reading){reading->model, set}, error);
}

static bool read_attribute(const Node *node, void *attributes, GError **error)
{
    const char *theirs = node_text(node, error);
    return theirs && json_object_set_new(attributes, node->key, json_string(theirs)) == 0;
}

static bool read_directory(const Model *model, Directory *directory, const Node *node, GError **error)
{
    g_autofree char *ca = g_strdup("/etc/ssl/certs/ca-certificates.crt");
    if (!node_check_secret_keys(node,
                                WORDS("url", "kind", "start_tls", "ca", "bind", "password", "bind_as", "base",
                                      "user_filter", "name_attribute", "group_base", "group_filter", "groups",
                                      "attributes", "recheck", "timeout"),
                                error) ||
        !read_url(directory, node, error) || !node_copy_text(node, "ca", &ca, error) ||
        !read_binding(directory, node, error) || !read_searches(directory, node, error))
        return false;
    directory->ca = g_canonicalize_filename(ca, model->folder);
    directory->recheck = directory->bind ? MINUTE : HOUR;
    directory->timeout = 5;
    const Node *groups = node_require(node, "groups", error);
    return groups && node_each_entry(groups, read_group, &(Reading){model, directory->groups}, error) &&
           node_each_entry(node_get(node, "attributes"), read_attribute, directory->attributes, error) &&
           node_duration(node, "recheck", &directory->recheck, error) &&
           node_duration(node, "timeout", &directory->timeout, error);
}

bool read_sign_in(Model *model, const Node *node, GError **error)
{
    SignIn *sign_in = model->sign_in = g_new(SignIn, 1);
    *sign_in = (SignIn){.idle = 2 * HOUR, .lifetime = 12 * HOUR};
    if (!node)
        return true;
    if (!node_check_keys(node, WORDS("idle", "lifetime", "ldap"), error) ||
        !node_duration(node, "idle", &sign_in->idle, error) ||
        !node_duration(node, "lifetime", &sign_in->lifetime, error))
        return false;
    if (!node_get(node, "ldap"))
        return true;
    sign_in->directory = g_new(Directory, 1);
    *sign_in->directory = (Directory){.groups = json_object(), .attributes = json_object()};
    return read_directory(model, sign_in->directory, node_get(node, "ldap"), error);
}

static void directory_free(Directory *directory)
{
    char *texts[] = {
        directory->url,        directory->ca,          directory->bind,        directory->password_variable,
        directory->bind_as,    directory->base,        directory->user_filter, directory->name_attribute,
        directory->group_base, directory->group_filter};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    json_decref(directory->groups);
    json_decref(directory->attributes);
    g_free(directory);
}

void sign_in_free(SignIn *sign_in)
{
    if (sign_in && sign_in->directory)
        directory_free(sign_in->directory);
    g_free(sign_in);
}
