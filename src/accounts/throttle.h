/* Slows the guessing of passwords, in fixed memory. Only failures count: for a name from one address, for the
 * name from anywhere, and for the address. Any number of threads may use it. Times are in microseconds. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define THROTTLE_COUNTS 3

typedef struct Throttle Throttle;

Throttle *throttle_new(int64_t (*clock)(void));
void throttle_free(Throttle *throttle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Throttle, throttle_free)

typedef struct {
    unsigned retry_after; /* in seconds; 0 if the attempt may go ahead */
    bool is_news;         /* it is the first to be refused since the last failure */
    uint32_t slots[THROTTLE_COUNTS];
} Attempt;

/* Waits while the attempts under way could use up what is left, so that guessing in parallel gains nothing.
 * An attempt that may go ahead must be ended. */
Attempt throttle_begin(Throttle *throttle, const char *name, const char *client);

typedef enum {
    ATTEMPT_RIGHT,
    ATTEMPT_WRONG,
    ATTEMPT_UNDECIDED,
} AttemptOutcome;

void throttle_end(Throttle *throttle, const Attempt *attempt, AttemptOutcome outcome);
