/* What the steps of a stream share. A stream is a series of sessions. Each reads the ledger afresh, so
 * whatever is unusual simply ends one: what it had not committed is rolled back, and read again by the next.
 *
 * Invariants:
 * - A side of a table at position P has exactly the source's transactions before P.
 * - The target commits only between two transactions of the source, and always with the ledger.
 * - The source hears of a position only after that, and never of one that some table has not reached. */
#pragma once

#include "replica/ledger.h"
#include "replica/stream/copier.h"
#include "replica/stream/gauge.h"
#include "replica/stream/stream.h"

/* A halt that could not be recorded in the session that met it. */
typedef struct {
    char *table;
    Halt halt;
    Position at;
    GError *reason;
} PendingHalt;

/* Only `next_charter`, the flags and the gauge are for other threads. */
struct Stream {
    unsigned number;
    const StreamOptions *options;
    GMutex mutex;
    Charter *next_charter;
    atomic_bool has_news, is_ending, has_ended;
    GThread *thread;
    GError *failure;
    Gauge *gauge;

    bool has_begun;     /* a session has got as far as its changes */
    Copier *copier;     /* or NULL */
    int64_t copy_after; /* by the monotonic clock: a copy that failed is not tried sooner */
    PendingHalt pending;
    GHashTable *said; /* what has been told, and need not be again */
};

typedef struct {
    Stream *stream; /* NULL in a mere check */
    Charter *charter;
    const Replica *replica;
    unsigned number;
    bool overwrites;
    Db *source;
    Target *target;
    Ledger *ledger;
    GPtrArray *mappings; /* of Mapping */
    GArray *wishes;      /* of Wish */
    GPtrArray *findings;
    char *origin;
    bool has_all_copies; /* the copier had ended when its tables were last adopted */
} Session;

void session_clear(Session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

/* survey.c: connects, and brings the ledger in memory up to the model, the wishes and the source. Nothing is
 * changed yet. What is wrong goes to `findings`. */
bool session_survey(Session *session, GError **error);
/* NULL if the model no longer has the table. */
const Mapping *session_mapping(const Session *session, const Member *member);
/* The reason for which a member stops at a change of its table. */
GError *session_unsafe(const Session *session, const Member *member, const char *why);
/* The same for a fault that the target finds with its rows. */
GError *session_refusal(const Session *session, const Member *member, const GError *failure);
/* Stops a member whose changes are no longer all there. */
void session_lose(const Session *session, Member *member, const char *why);

/* prepare.c: makes the changes that the survey calls for, in both databases, and starts a copy if one is due.
 */
bool session_prepare(Session *session, GError **error);
/* Gives up any copy that the member has or is getting, and wants a new one. */
void session_copy_again(const Session *session, Member *member);
/* Records the copier's finished tables in the members. Returns whether there were any. */
bool session_adopt_copies(Session *session);
/* The name of a member's hidden table, for the caller to free. */
char *session_hidden(const Session *session, const Member *member);

/* pump.c: applies changes until something calls for a new session, or else sets `is_done`. */
bool session_pump(Session *session, bool *is_done, GError **error);

/* stream.c */
void stream_say(Stream *stream, const char *label, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* For the next session to record. Takes over the reason, and returns false. */
bool stream_halt_later(Stream *stream, const Member *member, Halt halt, Position at, GError *reason);
/* The same for a failure that is the table's own fault; any other goes to `error`. */
bool stream_blame(const Session *session, const Member *member, GError *failure, GError **error);
