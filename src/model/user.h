/* Someone who asks, as far as their rights depend on it. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* The role that every model has: all rows, all fields, and the administration. */
#define ROLE_ADMIN "admin"

typedef struct {
    char *name;
    GStrv roles;        /* one that the model lacks grants nothing */
    json_t *attributes; /* an object of lists of texts */
} User;

/* Copies its arguments. `attributes` may be NULL. */
User *user_new(const char *name, const char *const *roles, const json_t *attributes);
/* The same, given a list of roles, which may be NULL. */
User *user_from_json(const char *name, const json_t *roles, const json_t *attributes);
User *user_copy(const User *user);
void user_free(User *user);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(User, user_free)

/* {"name", "roles", "attributes"}. */
json_t *user_to_json(const User *user);

/* A NULL user is whoever runs the command line, and is an administrator. */
bool user_is_admin(const User *user);
