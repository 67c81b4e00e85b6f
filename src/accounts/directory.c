#include "accounts/directory.h"

#include "accounts/directory_link.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LDAPMessage, ldap_msgfree)

/* Filters and DNs both take \XX for any byte. */
static void append_escaped(GString *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            g_string_append_printf(out, "\\%02x", *text);
        else
            g_string_append_c(out, *text);
    }
}

static char *fill(const char *pattern, const char *user, const char *dn, const char *special)
{
    GString *out = g_string_new(NULL);
    while (*pattern) {
        const char *value = g_str_has_prefix(pattern, "{user}") ? user : NULL;
        if (g_str_has_prefix(pattern, "{dn}"))
            value = dn;
        if (value) {
            append_escaped(out, value, special);
            pattern = strchr(pattern, '}') + 1;
        } else {
            g_string_append_c(out, *pattern++);
        }
    }
    return g_string_free(out, FALSE);
}

/* As whoever searches: the service account, or else the person themselves. */
static int bind_to_search(const Link *link, const char *login, const char *password)
{
    const Directory *directory = link->directory;
    if (directory->bind)
        return link_bind(link, directory->bind, g_getenv(directory->password_variable));
    /* Active Directory also binds NAME@DOMAIN, which is no DN. */
    g_autofree char *dn =
        fill(directory->bind_as, login, NULL, strchr(directory->bind_as, '=') ? "\"#+,;<=>\\ " : "");
    return link_bind(link, dn, password);
}

static LDAPMessage *search(const Link *link, const char *base, const char *pattern, const char *user,
                           const char *dn, char **attributes)
{
    g_autofree char *filter = fill(pattern, user, dn, "*()\\");
    g_autoptr(LDAPMessage) found = NULL;
    int code = ldap_search_ext_s(link->ldap, base, LDAP_SCOPE_SUBTREE, filter, attributes, 0, NULL, NULL,
                                 NULL, LDAP_NO_LIMIT, &found);
    return link_check(link, "search", code) ? g_steal_pointer(&found) : NULL;
}

static LDAPMessage *search_person(const Link *link, const char *login)
{
    const Directory *directory = link->directory;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, directory->name_attribute, "memberOf", "entryUUID", "objectGUID", NULL);
    const char *ours;
    json_t *theirs;
    json_object_foreach(directory->attributes, ours, theirs)
    {
        g_strv_builder_add(builder, json_string_value(theirs));
    }
    g_auto(GStrv) attributes = g_strv_builder_end(builder);
    return search(link, directory->base, directory->user_filter, login, NULL, attributes);
}

/* Those of an attribute's values that are text. */
static json_t *texts_of(const Link *link, LDAPMessage *entry, const char *attribute)
{
    json_t *texts = json_array();
    struct berval **values = ldap_get_values_len(link->ldap, entry, attribute);
    for (struct berval **value = values; value && *value; value++)
        if ((*value)->bv_len && g_utf8_validate_len((*value)->bv_val, (*value)->bv_len, NULL))
            json_array_append_new(texts, json_stringn((*value)->bv_val, (*value)->bv_len));
    ldap_value_free_len(values);
    return texts;
}

static char *dn_of(const Link *link, LDAPMessage *entry)
{
    char *theirs = ldap_get_dn(link->ldap, entry);
    char *dn = g_strdup(theirs ? theirs : "");
    ldap_memfree(theirs);
    return dn;
}

/* What stays the same when the entry moves, and differs when its name goes to someone else. */
static char *id_of(const Link *link, LDAPMessage *entry)
{
    struct berval **values = ldap_get_values_len(link->ldap, entry, "entryUUID");
    if (!values)
        values = ldap_get_values_len(link->ldap, entry, "objectGUID");
    char *id = values && *values ? g_base64_encode((const guchar *)(*values)->bv_val, (*values)->bv_len)
                                 : dn_of(link, entry);
    ldap_value_free_len(values);
    return id;
}

static json_t *groups_of(const Link *link, LDAPMessage *entry, const char *name)
{
    const Directory *directory = link->directory;
    if (!directory->group_filter)
        return texts_of(link, entry, "memberOf");
    g_autofree char *dn = dn_of(link, entry);
    g_autoptr(LDAPMessage) found = search(link, directory->group_base, directory->group_filter, name, dn,
                                          (char *[]){LDAP_NO_ATTRS, NULL});
    if (!found)
        return NULL;
    json_t *groups = json_array();
    for (LDAPMessage *group = ldap_first_entry(link->ldap, found); group;
         group = ldap_next_entry(link->ldap, group)) {
        g_autofree char *group_dn = dn_of(link, group);
        json_array_append_new(groups, json_string(group_dn));
    }
    return groups;
}

static char *comparable_dn(const char *dn)
{
    char *normal = NULL;
    ldap_dn_normalize(dn, LDAP_DN_FORMAT_LDAP, &normal, LDAP_DN_FORMAT_LDAPV3 | LDAP_DN_PRETTY);
    const char *text = normal ? normal : dn;
    char *lower = g_utf8_validate(text, -1, NULL) ? g_utf8_strdown(text, -1) : g_strdup(text);
    ldap_memfree(normal);
    return lower;
}

static void add_new_values(json_t *list, const json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        size_t at = 0;
        while (at < json_array_size(list) && !json_equal(json_array_get(list, at), json_array_get(values, i)))
            at++;
        if (at == json_array_size(list))
            json_array_append_new(list, json_deep_copy(json_array_get(values, i)));
    }
}

static void add_to_attribute(json_t *attributes, const char *name, const json_t *values)
{
    if (json_array_size(values) && !json_object_get(attributes, name))
        json_object_set_new(attributes, name, json_array());
    add_new_values(json_object_get(attributes, name), values);
}

static User *map_to_user(const Link *link, LDAPMessage *entry, const char *name, const json_t *groups)
{
    g_autoptr(GHashTable) joined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(groups); i++)
        g_hash_table_add(joined, comparable_dn(json_string_value(json_array_get(groups, i))));
    json_auto_t *roles = json_array();
    json_auto_t *attributes = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(link->directory->attributes, key, value)
    {
        json_auto_t *values = texts_of(link, entry, json_string_value(value));
        add_to_attribute(attributes, key, values);
    }
    const char *dn;
    json_t *grant;
    json_object_foreach(link->directory->groups, dn, grant)
    {
        g_autofree char *group = comparable_dn(dn);
        if (!g_hash_table_contains(joined, group))
            continue;
        add_new_values(roles, json_object_get(grant, "roles"));
        json_object_foreach(json_object_get(grant, "set"), key, value)
        {
            add_to_attribute(attributes, key, value);
        }
    }
    return user_from_json(name, roles, attributes);
}

/* The entry's own spelling of the name, so that one person is one user however they sign in. */
static Account *account_of(const Link *link, LDAPMessage *entry, const char *login)
{
    json_auto_t *names = texts_of(link, entry, link->directory->name_attribute);
    const char *name = json_string_value(json_array_get(names, 0));
    if (!name || !user_name_is_valid(name))
        return NULL;
    Account *account = g_new(Account, 1);
    *account = (Account){
        .user = user_from_json(name, NULL, NULL), .entry = id_of(link, entry), .login = g_strdup(login)};
    return account;
}

/* Also after `bind_as`, which alone does not show that the entry found is the one that was bound. */
static bool prove(const Link *link, LDAPMessage *entry, const char *password, DirectoryFinding *finding)
{
    g_autofree char *dn = dn_of(link, entry);
    int code = link_bind(link, dn, password);
    finding->is_proven = code == LDAP_SUCCESS;
    /* A server's refusals are positive, and differ for a locked or expired account. */
    if (!finding->is_proven)
        return (code > 0 && code != LDAP_BUSY && code != LDAP_UNAVAILABLE) || link_check(link, "bind", code);
    return !link->directory->group_filter ||
           link_check(link, "bind", bind_to_search(link, finding->account->login, password));
}

bool directory_find(const Directory *directory, const char *login, const char *password,
                    DirectoryFinding *finding, GError **error)
{
    *finding = (DirectoryFinding){0};
    g_auto(Link) link = {.directory = directory, .error = error};
    if (!link_open(&link))
        return false;
    int code = bind_to_search(&link, login, password);
    if (directory->bind_as && code == LDAP_INVALID_CREDENTIALS)
        return true;
    g_autoptr(LDAPMessage) found = link_check(&link, "bind", code) ? search_person(&link, login) : NULL;
    if (!found)
        return false;
    LDAPMessage *entry = ldap_first_entry(link.ldap, found);
    if (ldap_count_entries(link.ldap, found) == 1)
        finding->account = account_of(&link, entry, login);
    if (!finding->account)
        return true;
    if (password && !prove(&link, entry, password, finding))
        return false;
    if (password && !finding->is_proven)
        return true;
    json_auto_t *groups = groups_of(&link, entry, finding->account->user->name);
    if (!groups)
        return false;
    g_autoptr(User) bare = finding->account->user;
    finding->account->user = map_to_user(&link, entry, bare->name, groups);
    return true;
}
