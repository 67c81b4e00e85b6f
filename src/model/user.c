#include "model/user.h"

User *user_new(const char *name, const char *const *roles, const json_t *attributes)
{
    User *user = g_new(User, 1);
    *user = (User){g_strdup(name), g_strdupv((char **)roles),
                   attributes ? json_deep_copy(attributes) : json_object()};
    return user;
}

User *user_from_json(const char *name, const json_t *roles, const json_t *attributes)
{
    g_autofree const char **names = g_new0(const char *, json_array_size(roles) + 1);
    for (size_t i = 0; i < json_array_size(roles); i++)
        names[i] = json_string_value(json_array_get(roles, i));
    return user_new(name, names, attributes);
}

User *user_copy(const User *user)
{
    return user_new(user->name, (const char *const *)user->roles, user->attributes);
}

json_t *user_to_json(const User *user)
{
    json_t *roles = json_array();
    for (char **role = user->roles; *role; role++)
        json_array_append_new(roles, json_string(*role));
    return json_pack("{sssoso}", "name", user->name, "roles", roles, "attributes",
                     json_deep_copy(user->attributes));
}

void user_free(User *user)
{
    if (!user)
        return;
    g_free(user->name);
    g_strfreev(user->roles);
    json_decref(user->attributes);
    g_free(user);
}

bool user_is_admin(const User *user)
{
    return !user || g_strv_contains((const char *const *)user->roles, ROLE_ADMIN);
}
