/* What a server says of its binlog when it is asked. */
#pragma once

#include "replica/change.h"
#include "sources/drivers/mysql_db.h"

/* A position is the number of a file, and then an offset in it. */
enum {
    BINLOG_OFFSET_BITS = 38,
    BINLOG_FIRST_OFFSET = 4,
};

static inline Position binlog_position(int64_t file, int64_t offset)
{
    return file << BINLOG_OFFSET_BITS | offset;
}

static inline int64_t binlog_file(Position position)
{
    return position >> BINLOG_OFFSET_BITS;
}

static inline int64_t binlog_offset(Position position)
{
    return position & ((INT64_C(1) << BINLOG_OFFSET_BITS) - 1);
}

/* The position at an offset of a file such as binlog.000012, or 0 if there can be none. */
Position binlog_position_in(const char *name, int64_t offset);

bool binlog_is_mariadb(const Db *db);

/* The first cell of a statement's first row, or "" if there is none. */
char *binlog_ask(const Db *db, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A condition on TABLE_SCHEMA and TABLE_NAME. */
char *binlog_where_table(Db *db, const char *schema, const char *table);

/* It gives the last file, its size, and the databases that are logged and left out. */
const char *binlog_status_statement(const Db *db);
/* Where the next transaction will be written. */
bool binlog_ask_end(const Db *db, Position *end, GError **error);
bool binlog_ask_time(const Db *db, int64_t *time, GError **error);

typedef struct {
    char *name;
    Position end;
} BinlogFile;

/* Those that the server still has, as BinlogFile, the oldest first. There is at least one. */
GArray *binlog_ask_files(const Db *db, GError **error);
#define BINLOG_FILE(files, index) (&g_array_index(files, BinlogFile, index))
