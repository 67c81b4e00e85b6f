/* Records of spelled cells compressed in a file that has no name: written in full, and then read once. */
#pragma once

#include "replica/change.h"
#include "sources/row_batch.h"

typedef struct QueueTape QueueTape;

typedef struct {
    uint32_t table, count;
    const Spelled *cells; /* NULL after the last record. They last until the next */
} QueueRecord;

QueueTape *queue_tape_new(GError **error);
void queue_tape_free(QueueTape *tape);

/* Empties it, for writing. */
bool queue_tape_erase(QueueTape *tape, GError **error);
/* Adds `count` cells of a row, from the column `first` on. */
bool queue_tape_put(QueueTape *tape, uint32_t table, const RowBatch *batch, size_t row, size_t first,
                    size_t count, GError **error);
/* Ends the writing. */
bool queue_tape_rewind(QueueTape *tape, GError **error);
bool queue_tape_get(QueueTape *tape, QueueRecord *record, GError **error);
