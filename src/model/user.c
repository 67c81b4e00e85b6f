#include "model/user.h"

User *user_new(const char *name, const char *const *roles, const json_t *attributes)
{
    User *user = g_new(User, 1);
    *user = (User){g_strdup(name), g_strdupv((char **)roles),
                   attributes ? json_deep_copy(attributes) : json_object()};
    return user;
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
