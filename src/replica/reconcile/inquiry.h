/* One comparison of two tables, from the first sums to the differences that are sure. */
#pragma once

#include "replica/reconcile/differences.h"

/* What keeps a live target up with its source. */
typedef struct {
    const char *home, *replica;
    const char *table; /* Shape.name */
} Follower;

/* Waits until the target has all that the source has now. Fails with DAYBOOK_ERROR_BUSY if it takes too long.
 */
bool follower_await(const Follower *follower, GError **error);

typedef struct Inquiry Inquiry;

/* With a follower, a difference is a fault only if it is just the same on several sightings, with the target
 * catching up between them. Everything is borrowed, and must outlive it. */
Inquiry *inquiry_run(const Pairing *pairing, char *const *where, const Follower *follower, GError **error);
void inquiry_free(Inquiry *inquiry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)

int64_t inquiry_source_rows(const Inquiry *inquiry);
/* How many rows differed on every sighting, but never for long in the same way. */
int64_t inquiry_moving_rows(const Inquiry *inquiry);

/* Fetches the rows anew, for inquiry_walk. With a key, whatever now differs under a fault's key is a fault.
 */
bool inquiry_look_again(Inquiry *inquiry, GError **error);

/* Gives the faults. */
bool inquiry_walk(Inquiry *inquiry, DifferenceReceiver *receive, void *data, GError **error);
