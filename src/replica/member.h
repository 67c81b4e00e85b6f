/* One table of a stream, as the target's ledger records it. */
#pragma once

#include "replica/change.h"
#include "sources/shape.h"

/* For a position that is to be the source's present one, once that is known. */
#define POSITION_NOW INT64_MAX

typedef enum {
    HALT_NONE,
    HALT_SCHEMA,  /* until the source's table, or a check of it, is right again */
    HALT_REFUSED, /* by the target. It is tried again when the user says so, or daybook starts */
    HALT_LOST,    /* its changes are no longer all there, so only a new copy helps */
} Halt;

/* The target's table that people read, and the hidden copy that is to replace it. */
typedef enum {
    SIDE_LIVE,
    SIDE_STAGED,
    SIDES,
} Side;

typedef struct {
    char *name, *target;
    Shape *shape;        /* of each side that has a position; NULL if it never had one */
    bool is_alike;       /* the live table was made with that shape */
    Position at[SIDES];  /* 0 for a side that is not there, or is no longer followed */
    int64_t as_of;       /* the source's time, up to which it is known to have every change */
    Position whole_from; /* earlier changes may lack columns that were added since */

    bool is_paused;
    bool wants_copy;
    bool may_reshape; /* the user asked for the copy, so it may drop what the source no longer has */
    bool may_overwrite;

    Halt halt;
    Position halt_at; /* changes before this one are still applied */
    char *message, *hint;
    int64_t halted;
} Member;

Member *member_new(const char *name, const char *target);
void member_free(Member *member);

/* Whether the side takes the transaction at a position. */
static inline bool member_takes(const Member *member, Side side, Position position)
{
    return member->at[side] && member->at[side] <= position && !member->is_paused &&
           (!member->halt || position < member->halt_at);
}

static inline bool member_has_position(const Member *member)
{
    return member->at[SIDE_LIVE] || member->at[SIDE_STAGED];
}

static inline bool member_awaits_copy(const Member *member)
{
    return member->wants_copy && !member->halt && !member->is_paused;
}

/* `reason` gives the message and the hint. A lost table gives up its positions. */
void member_halt(Member *member, Halt halt, Position at, const GError *reason);
void member_go_on(Member *member);

/* The positions and `as_of` are left out, since they change with every batch. */
json_t *member_to_json(const Member *member);
/* NULL if it is malformed. */
Member *member_from_json(json_t *json);
