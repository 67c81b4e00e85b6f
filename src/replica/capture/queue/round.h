/* One reading of a queue: its entries and their rows, as one snapshot of the source has them. They wait in
 * files that have no names, so that the snapshot is short and memory stays flat. */
#pragma once

#include "replica/capture/queue/queue.h"

typedef struct QueueRound QueueRound;

QueueRound *queue_round_new(const Queue *queue, GError **error);
void queue_round_free(QueueRound *round);

/* Reads the tables that are is_read, in place of what it had. If one no longer has the columns of its Shape,
 * it has nothing, and `altered` gets that table; else that is left alone. */
bool queue_round_read(QueueRound *round, size_t *altered, GError **error);
/* Its next EVENT_TRUNCATE or EVENT_ROW, or else EVENT_NONE. Rows that go come before all that come. */
bool queue_round_next(QueueRound *round, Event *event, GError **error);
/* Deletes the entries that it has read, but for those of tables that are is_held. */
bool queue_round_consume(QueueRound *round, Db *db, GError **error);

/* Sets how many entries each table has: 0 for one that is not is_read, unless `all`. */
bool queue_count(const Queue *queue, bool all, int64_t *counts, GError **error);
