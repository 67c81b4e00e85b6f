/* A server's way to the accounts, for any number of threads. Recognising a token or a session only reads the
 * catalog, so it waits for no writer. */
#pragma once

#include "accounts/secret.h"
#include "accounts/users.h"

typedef struct Accounts Accounts;

Accounts *accounts_open(const char *home, GError **error);
void accounts_close(Accounts *accounts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accounts, accounts_close)

/* A connection that is this thread's until the end of the scope. */
typedef struct {
    Catalog *catalog;
    GAsyncQueue *pool;
} Lease;

Lease accounts_reader(Accounts *accounts);
/* There is one. What it commits outlives the process at once, and a power cut after the next sync. */
Lease accounts_writer(Accounts *accounts);
void lease_end(Lease *lease);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lease, lease_end)

/* Checks the model's directory, and audits a change of rights. */
bool accounts_note_model(Accounts *accounts, const Model *model, GError **error);

/* These give the account as it is now. NULL with no error means that there is none. */
Account *accounts_by_token(Accounts *accounts, const Model *model, const char *hash, GError **error);
/* Only a use keeps a session from going idle. */
Account *accounts_by_session(Accounts *accounts, const Model *model, const char *hash, bool is_use,
                             GError **error);
Account *accounts_by_name(Accounts *accounts, const Model *model, const char *name, GError **error);

/* As in password.h, but only a few run at a time, which bounds their memory. */
char *accounts_hash_password(Accounts *accounts, const char *password, GError **error);
bool accounts_match_password(Accounts *accounts, const char *hash, const char *password);
