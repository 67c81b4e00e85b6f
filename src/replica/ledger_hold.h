/* What a writer that is no stream needs of the ledger. */
#pragma once

#include "replica/target/target.h"

/* Inside a transaction: waits for the replica's streams to commit, and keeps them from starting anything else
 * until this one ends. */
bool ledger_hold(Target *target, const char *replica, GError **error);
