/* Checking a name and a password: against the local user of that name, or else the directory. Attempts are
 * throttled, and those that fail are audited. */
#pragma once

#include "accounts/accounts.h"
#include "accounts/throttle.h"

typedef struct {
    const char *name, *password, *client;
} Claim;

typedef struct {
    enum {
        PROOF_RIGHT,
        PROOF_WRONG,   /* or the name is unknown, which takes as long */
        PROOF_NO_ROLE, /* the directory knows them, but none of their groups has a role */
        PROOF_THROTTLED,
    } verdict;
    Account *account;     /* whom the name stands for, if anyone */
    unsigned retry_after; /* in seconds */
} Proof;

void proof_clear(Proof *proof);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Proof, proof_clear)

/* Fails if the catalog or the directory does. */
bool proof_check(Accounts *accounts, Throttle *throttle, const Model *model, Claim claim, Proof *proof,
                 GError **error);
