/* Gathers a binlog's events into the transactions that committed. */
#pragma once

#include "replica/capture/binlog/charsets.h"
#include "replica/capture/binlog/spool.h"
#include "replica/capture/capture.h"

typedef struct {
    Spool *spool; /* for the caller to free. NULL if no transaction came that touched the tables */
    Moment begin;
    Position end;      /* with or without one: all that is still to come begins here or later. It may be 0 */
    int64_t file_time; /* when the file that has `end` was begun */
} BinlogGroup;

typedef struct BinlogGroups BinlogGroups;

/* All three must outlive it. */
BinlogGroups *binlog_groups_open(const Db *db, const CaptureSpec *spec, Charsets *charsets, Position from,
                                 GError **error);
void binlog_groups_close(BinlogGroups *groups);

/* Reads until it has news, or until `deadline` on the monotonic clock. */
bool binlog_groups_next(BinlogGroups *groups, int64_t deadline, BinlogGroup *group, GError **error);
