/* Browsers' sessions, in the catalog. Only a cookie's hash is stored. Starts and ends are audited. */
#pragma once

#include "accounts/secret.h"
#include "accounts/users.h"
#include "model/sign_in.h"

/* Fails with DAYBOOK_ERROR_DENIED if the user, or their password, has changed since `account` was read. */
bool sessions_start(Catalog *catalog, const SignIn *rules, const Account *account, const char *client,
                    Secret *cookie, GError **error);
bool sessions_end(Catalog *catalog, Actor actor, const char *hash, GError **error);

/* `*account` is NULL if there is no such session, or it has expired. `*idle` is in seconds. */
bool sessions_find(Catalog *catalog, const SignIn *rules, const char *hash, Account **account, int64_t *idle,
                   GError **error);
/* Notes that it was used just now. */
bool sessions_touch(Catalog *catalog, const char *hash, GError **error);
