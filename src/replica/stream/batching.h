/* A session's changes on their way into the target: collapsed, written when they grow large, and committed
 * with the positions that they lead to. */
#pragma once

#include "replica/stream/change_set.h"
#include "replica/stream/session.h"

/* One table that the capture was told of. */
typedef struct {
    Member *member;
    bool is_active[SIDES]; /* it takes the changes that come after its position */
    char *names[SIDES];    /* in the target */
    ChangeSet *changes[SIDES];
    int64_t *applied; /* in the gauge */
} Track;

typedef struct {
    Session *session;
    GArray *tracks;    /* of Track, in the order of the capture's tables */
    Capture *capture;  /* borrowed, or NULL */
    Position position; /* every transaction before it has been taken in */
    size_t bytes;      /* of the changes that are not written */
    bool has_changes;  /* that are not committed */
    bool is_open;      /* the target's transaction */
    bool is_whole;     /* more than positions have changed in the ledger */
} Batching;

#define TRACK(batching, index) (&g_array_index((batching)->tracks, Track, index))

Batching batching_new(Session *session);
void batching_clear(Batching *batching);

static inline bool track_takes(const Track *track, Side side, Position position)
{
    return track->is_active[side] && member_takes(track->member, side, position);
}

/* The calls below may also fail with no error, once they have left a halt for the next session. */

/* An EVENT_ROW or an EVENT_TRUNCATE, of the transaction at that position. */
bool batching_add(Batching *batching, const Event *event, Position position, GError **error);

/* These come between transactions. */
bool batching_commit(Batching *batching, GError **error);
/* Whether there are hidden copies, and all the tables are at one position. */
bool batching_can_reveal(const Batching *batching);
/* Commits, and puts the hidden copies in place of the visible tables. The session must then end. */
bool batching_reveal(Batching *batching, GError **error);
