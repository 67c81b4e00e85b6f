/* API tokens, in the catalog. Only a token's hash is stored. Each change is audited. */
#pragma once

#include "accounts/secret.h"
#include "accounts/users.h"

typedef struct {
    int64_t id;
    Secret secret;
} Token;

/* The user's earlier tokens stay valid. `label` may be NULL. */
bool tokens_add(Catalog *catalog, Actor actor, const char *user, const char *label, Token *token,
                GError **error);
bool tokens_revoke(Catalog *catalog, Actor actor, const char *id, GError **error);
/* With the columns id, user, label and created. A NULL user lists everyone's. */
Table *tokens_list(Catalog *catalog, const char *user, GError **error);

/* `*account` is NULL if no token has that hash. */
bool tokens_find(Catalog *catalog, const char *hash, Account **account, GError **error);
