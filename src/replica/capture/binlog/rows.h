/* Reads one table's rows out of notes, as cells in the order of its Shape. */
#pragma once

#include "replica/capture/binlog/charsets.h"
#include "replica/capture/binlog/spool.h"
#include "replica/change.h"
#include "sources/shape.h"

typedef struct BinlogRows BinlogRows;

/* All three must outlive it. Below, bytes that make no sense give false without an error. */
BinlogRows *binlog_rows_new(Db *db, const Shape *shape, Charsets *charsets, GError **error);
void binlog_rows_free(BinlogRows *rows);

/* Takes a NOTE_MAP. `is_altered` says that it differs from the one before. */
bool binlog_rows_map(BinlogRows *rows, Bytes body, bool *is_altered, GError **error);

typedef enum {
    ROWS_WHOLE,
    ROWS_LACK_COLUMN, /* the table had no such column then. They can be read, with NULL for it */
    ROWS_UNTOLD,      /* too little was logged of them, and there are none to read */
} RowsFit;

/* Takes a note of rows, whose bytes must last while they are read. */
bool binlog_rows_open(BinlogRows *rows, const SpoolNote *note, RowsFit *fit);
/* Sets `before` and `after`. Both are NULL after the last. */
bool binlog_rows_next(BinlogRows *rows, Event *event, GError **error);
