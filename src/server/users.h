/* The users and their API tokens, in the catalog. Only a token's hash is stored. */
#pragma once

#include "mart/catalog.h"
#include "query/table.h"

/* `roles` ends in NULL. A wrong or taken name, or an unknown role, fails with DAYBOOK_ERROR_USAGE. */
bool users_add(Catalog *catalog, const char *name, const char *const *roles, GError **error);
/* Their tokens go with them. */
bool users_remove(Catalog *catalog, const char *name, GError **error);
Table *users_list(Catalog *catalog, GError **error);

/* A new token, for the caller to free. The user's earlier ones stay valid. */
char *users_new_token(Catalog *catalog, const char *name, GError **error);
/* Whether the token is an admin's. */
bool users_check_token(Catalog *catalog, const char *token, bool *is_valid, GError **error);
