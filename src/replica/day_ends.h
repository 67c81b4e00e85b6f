/* The rows that the mart's copy of a table had at each midnight, as files for the feeds that name it. */
#pragma once

#include "replica/replica.h"
#include "replica/target/target.h"

/* The first midnight after a time, in the replica's zone. Times are microseconds since 1970. */
int64_t day_end_after(const Replica *replica, int64_t time);

typedef struct {
    const Shape *shape;
    const char *table; /* in the target */
    /* The table is as the source was at `since`, and the next change to it is at `until` or later. A capture
     * with no history only knows that it last looked at `since`, and is looking again at `until`. */
    int64_t since, until;
} Stillness;

/* For a stillness that holds at least one midnight. It comes outside a transaction, and may come again after
 * a kill. What it writes is durable. It does nothing for a table that no feed reads. */
bool day_ends_write(const Replica *replica, Target *target, const Stillness *stillness, GError **error);
