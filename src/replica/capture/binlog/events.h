/* A binlog's events in order: verified, placed, and out of their compressed payloads. */
#pragma once

#include "replica/capture/binlog/bytes.h"
#include "replica/capture/binlog/server.h"

typedef enum {
    BINLOG_NOTHING = 0,
    BINLOG_QUERY = 2,
    BINLOG_STOP = 3,
    BINLOG_ROTATE = 4,
    BINLOG_INTVAR = 5,
    BINLOG_APPEND_BLOCK = 9,
    BINLOG_DELETE_FILE = 11,
    BINLOG_RAND = 13,
    BINLOG_USER_VAR = 14,
    BINLOG_FORMAT = 15,
    BINLOG_XID = 16,
    BINLOG_BEGIN_LOAD = 17,
    BINLOG_EXECUTE_LOAD = 18,
    BINLOG_TABLE_MAP = 19,
    BINLOG_WRITE_V1 = 23, /* each kind of rows has a write, an update and a delete, in that order */
    BINLOG_INCIDENT = 26,
    BINLOG_HEARTBEAT = 27,
    BINLOG_IGNORABLE = 28,
    BINLOG_ROWS_QUERY = 29,
    BINLOG_WRITE = 30,
    BINLOG_GTID = 33,
    BINLOG_ANONYMOUS_GTID = 34,
    BINLOG_PREVIOUS_GTIDS = 35,
    BINLOG_TRANSACTION_CONTEXT = 36,
    BINLOG_VIEW_CHANGE = 37,
    BINLOG_XA_PREPARE = 38,
    BINLOG_PARTIAL_UPDATE = 39,
    BINLOG_PAYLOAD = 40,
    BINLOG_HEARTBEAT_V2 = 41,
    BINLOG_TAGGED_GTID = 42,
    /* MariaDB's own. */
    BINLOG_ANNOTATE = 160,
    BINLOG_CHECKPOINT = 161,
    BINLOG_MARIADB_GTID = 162,
    BINLOG_GTID_LIST = 163,
    BINLOG_START_ENCRYPTION = 164,
    BINLOG_COMPRESSED_QUERY = 165,
    BINLOG_COMPRESSED_WRITE_V1 = 166,
} BinlogType;

enum {
    BINLOG_USES_TEMPORARY = 0x04,
    BINLOG_MAY_BE_IGNORED = 0x80,
};

typedef struct {
    unsigned type, flags;
    int64_t time; /* in microseconds, but only to the second */
    Position start, end;
    Bytes body; /* valid until the next event */
} BinlogEvent;

typedef struct BinlogEvents BinlogEvents;

/* `db` is for questions and messages, and must outlive it. Fails with DAYBOOK_ERROR_STALE if the server no
 * longer has that position. */
BinlogEvents *binlog_events_open(const Db *db, Position from, GError **error);
void binlog_events_close(BinlogEvents *events);

/* Gives BINLOG_NOTHING at a heartbeat, or if nothing came by `deadline`. */
bool binlog_events_next(BinlogEvents *events, int64_t deadline, BinlogEvent *event, GError **error);

/* Fails with DAYBOOK_ERROR_DAMAGED. */
bool binlog_damaged(const Db *db, Position position, const char *what, GError **error);
