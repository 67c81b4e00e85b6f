/* The table `daybook_streams` in a target. Each stream has a row there, which says what became of its tables
 * and at which position each is. It changes in the same transaction as they do, so each change is applied
 * exactly once. */
#pragma once

#include "replica/ledger_hold.h"
#include "replica/member.h"

typedef struct {
    char *replica;
    unsigned stream;
    char *run;     /* names this reading of it. Only the one that claimed it last can write */
    char *capture; /* the name and kind of its capture, and what its positions refer to; or NULL */
    char *kind, *origin;
    GPtrArray *members; /* of Member */
    GHashTable *made;   /* the names of the tables that the replica has made in the target */
    GHashTable *litter; /* those of this stream's hidden tables that may be there */
    char *written;      /* all but the positions, as the target has it; NULL if it has no row */
} Ledger;

/* Outside a transaction. With `claims`, it first waits for whatever an earlier process was committing. */
Ledger *ledger_read(Target *target, const char *replica, unsigned stream, bool claims, GError **error);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

#define LEDGER_MEMBER(ledger, index) ((Member *)(ledger)->members->pdata[index])
/* NULL if there is none. */
Member *ledger_member(const Ledger *ledger, const char *name);

/* Begins a transaction. Fails with DAYBOOK_ERROR_DENIED if another process has claimed the stream since. */
bool ledger_begin(Ledger *ledger, Target *target, GError **error);
/* Writes the positions, or with `is_whole` everything, and commits. */
bool ledger_commit(Ledger *ledger, Target *target, bool is_whole, GError **error);
/* Both, with nothing in between. */
bool ledger_save(Ledger *ledger, Target *target, GError **error);

/* Whether the source finds this very row in its own tables, and so is the same database as the target. */
bool ledger_is_seen_by(const Ledger *ledger, const Database *source);
