/* One way to learn of a source's changes. Each stream of a replica has a capture of its own.
 *
 * DAYBOOK_ERROR_UNREACHABLE and DAYBOOK_ERROR_BUSY make the stream try again. DAYBOOK_ERROR_STALE says that
 * the changes from a position are no longer all there: it is never answered by skipping them. */
#pragma once

#include "replica/change.h"
#include "replica/findings.h"
#include "sources/pool.h"
#include "sources/shape.h"

#include <stdatomic.h>

typedef struct {
    const Shape *shape; /* without the columns that are skipped */
    bool is_read;       /* its events are wanted now. Others may be left out */
    bool is_held; /* its changes will be wanted again from an earlier position than that of the others */
} CaptureTable;

/* Everything is borrowed, and outlives the call or the capture. */
typedef struct {
    const Database *source; /* is_writable */
    const ReplicaSetting *setting;
    const char *name; /* for what it makes in the source: daybook_, then at most 32 of a-z, 0-9 and _ */
    const CaptureTable *tables;
    size_t count;
    int64_t reached_by; /* for `start`: a time of the source's by which its position existed, or 0 */
} CaptureSpec;

/* What a check learns. */
typedef struct {
    GPtrArray *findings; /* of Finding, to add to */
    bool *is_noted;      /* for each table, true to begin with: false unless its changes are being kept */
    char *origin;        /* or NULL. It differs for a server, or a log, whose positions mean something else */
} CaptureCheck;

typedef struct {
    Moment moment;    /* all that committed before the call has a position below this one */
    int64_t backlog;  /* what is still to be read, or -1 */
    int64_t retained; /* what the source keeps for this capture, or -1 */
} SourceState;

typedef struct CaptureKind CaptureKind;

/* A kind's own struct begins with it. For one thread at a time. */
typedef struct {
    const CaptureKind *kind;
} Capture;

struct CaptureKind {
    const char *name; /* it is stored */
    const char *unit; /* of the backlog: "bytes" or "changes" */
    bool has_history; /* it gives each transaction with its time, and not only how the rows now are */

    /* Settings, rights and keys. It changes nothing. `db` is in no transaction. */
    bool (*check)(Db *db, const CaptureSpec *spec, CaptureCheck *check, GError **error);
    /* Has the source keep the changes of exactly these tables from now on. It can be killed and run again. */
    bool (*install)(Db *db, const CaptureSpec *spec, GError **error);
    /* Takes away whatever `install` made under that name, if anything. `spec` has no tables. */
    bool (*uninstall)(Db *db, const CaptureSpec *spec, GError **error);

    /* A pool for reading the tables, which sees the source as it was at `*moment`. It comes after `install`,
     * on any thread, and a capture may be running. */
    Pool *(*open_copy)(const CaptureSpec *spec, Moment *moment, GError **error);

    /* Gives the transactions from that position on. Earlier ones may come too. A kind without history gives
     * all that it has, and gets the latest position of any table, so that none passes over them if a clock is
     * set back. */
    Capture *(*start)(const CaptureSpec *spec, Position from, GError **error);
    /* Waits for at most that long. Minutes may pass between two calls, inside a transaction too. */
    bool (*next)(Capture *capture, int milliseconds, Event *event, GError **error);
    /* Several times a second, with another connection `db`. Unless a transaction is in the way, an
     * EVENT_PROGRESS that reaches the moment follows soon, however idle the source is. */
    bool (*locate)(Capture *capture, Db *db, SourceState *state, GError **error);
    /* The target has made durable all that was read before `applied`. No table needs a change before
     * `needed`, which is no later. */
    bool (*confirm)(Capture *capture, Position applied, Position needed, GError **error);
    void (*close)(Capture *capture);
    /* May be NULL. Takes in a bounded amount of what the source sends, until the flag is set. It is called on
     * another thread while the target is busy, so that the source need not wait; no other call comes
     * meanwhile. */
    void (*read_ahead)(Capture *capture, const atomic_bool *is_enough);
};

extern const CaptureKind pgoutput_capture, binlog_capture, queue_capture;

static inline void capture_close(Capture *capture)
{
    capture->kind->close(capture);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_close)
