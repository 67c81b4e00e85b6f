/* What pump.c, which takes the capture's events, shares with rounds.c, which looks about between them. */
#pragma once

#include "replica/stream/batching.h"

/* A moment of the source that the stream has yet to reach. Once it has, all that had committed by then is in.
 */
typedef struct {
    Moment moment;
    int64_t taken; /* by this machine's clock; 0 if there is no mark */
} Mark;

/* The times at the end are by the monotonic clock. */
typedef struct {
    Session *session;
    Batching batching;
    Capture *capture; /* NULL while no table has a position */
    Moment begun;     /* the transaction that is being read, or else the last */
    bool is_inside;
    Mark mark;
    SourceState source;
    int64_t midnight; /* by the source's clock: the first that some table has not passed, or INT64_MAX */
    char *survey;     /* the tables as the session found them */
    bool has_hidden;  /* some hidden copy is being brought forward */
    bool must_end, is_done;
    int64_t first_change, committed, next_round, next_survey;
} Pump;

/* A few times a second: takes a mark, feeds the gauge, and sets `must_end` if anything calls for a new
 * session. */
bool pump_make_round(Pump *pump, GError **error);
/* A text that differs whenever the tables or their shapes do, for the caller to free. */
char *mappings_spell(const GPtrArray *mappings);
