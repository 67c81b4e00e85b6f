/* The table `daybook_streams` in a target. Each stream has a row there, which says what became of its tables
 * and at which position each is. It changes in the same transaction as they do. */
#pragma once

#include "replica/target/target.h"

/* Inside a transaction: waits for the replica's streams to commit, and keeps them from starting anything else
 * until this one ends. */
bool ledger_hold(Target *target, const char *replica, GError **error);
