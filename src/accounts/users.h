/* The users, in the catalog. Names match in any case. Each change is audited in its own transaction. */
#pragma once

#include "accounts/audit.h"
#include "mart/catalog_sql.h"
#include "model/model.h"
#include "model/user.h"

typedef struct {
    User *user;
    char *password; /* its hash, or NULL */
    /* The rest is for a user from the directory, who has no roles once it has withdrawn them. */
    char *entry;       /* the id of their entry; NULL for a local user */
    char *login;       /* the name that they last signed in with */
    int64_t signed_in; /* when, in seconds since 1970 */
} Account;

void account_free(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)

/* For a query that starts with these columns of `users`. */
#define ACCOUNT_COLUMNS "name, roles, attributes, password, entry, login, signed_in"
#define ACCOUNT_N_COLUMNS 7
Account *account_from_row(const Rows *rows);

/* {"name", "roles", "attributes", "source": "local" or "directory", "has_password"}. */
json_t *account_to_json(const Account *account);

bool user_name_is_valid(const char *name);

/* `*account` is NULL if there is no such user. */
bool users_find(Catalog *catalog, const char *name, Account **account, GError **error);
/* Fails with DAYBOOK_ERROR_UNKNOWN and the nearest name. */
Account *users_get(Catalog *catalog, const char *name, GError **error);
/* Of Account, by name. */
GPtrArray *users_all(Catalog *catalog, GError **error);
Table *users_list(Catalog *catalog, GError **error);

/* What is NULL stays as it is. */
typedef struct {
    json_t *roles;        /* a list that replaces theirs */
    json_t *attributes;   /* {NAME: a text, a list of texts, or null to unset it} */
    const char *password; /* a hash, or "" for none. Either ends their sessions */
} UserChange;

/* These give the account as it now is. Whatever is wrong with the change fails with DAYBOOK_ERROR_USAGE. */
Account *users_add(Catalog *catalog, const Model *model, Actor actor, const char *name,
                   const UserChange *change, GError **error);
Account *users_edit(Catalog *catalog, const Model *model, Actor actor, const char *name,
                    const UserChange *change, GError **error);
/* Their tokens and sessions go with them. */
bool users_remove(Catalog *catalog, Actor actor, const char *name, GError **error);

/* Stores what the directory says of someone. Fails with DAYBOOK_ERROR_DENIED if a local user has the name. */
bool users_follow_directory(Catalog *catalog, const Account *account, GError **error);

/* A list of texts: each of the user's roles that the model lacks, and each attribute that a role reads and
 * the user lacks. */
json_t *user_warnings(const Model *model, const User *user);
