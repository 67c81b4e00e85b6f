/* While a lock keeps writers from the tables, each place that the binlog reaches is the right one for them.
 * MariaDB also says which place one snapshot is at, so there a single connection needs no lock. */
#include "replica/capture/binlog/binlog.h"

#include "replica/capture/binlog/server.h"

typedef struct {
    char **tables;
    Moment *moment;
} Snapshot;

static bool ask_snapshot_position(const Db *db, Position *position, GError **error)
{
    g_autoptr(MYSQL_RES) result = mysql_db_ask(db, "SHOW STATUS LIKE 'binlog_snapshot_%'", error);
    if (!result)
        return false;
    MYSQL_ROW file = mysql_fetch_row(result), offset = mysql_fetch_row(result);
    *position = file && offset ? binlog_position_in(file[1], g_ascii_strtoll(offset[1], NULL, 10)) : 0;
    return *position ||
           db_fail(db, error, DAYBOOK_ERROR_FAILED, "the snapshot has no position in the binlog");
}

/* The server passes the answer through variables that all sessions share, so it is asked until two agree. */
static bool settle_position(const Db *db, Position *position, GError **error)
{
    *position = 0;
    for (Position former = -1; former != *position;) {
        former = *position;
        if (!ask_snapshot_position(db, position, error))
            return false;
    }
    return true;
}

static bool note_end(const Db *locker, void *moment, GError **error)
{
    return binlog_ask_end(locker, &((Moment *)moment)->position, error);
}

static bool begin(Db *const *dbs, size_t count, void *data, GError **error)
{
    const Snapshot *snapshot = data;
    Moment *moment = snapshot->moment;
    bool has_begun = count == 1 && binlog_is_mariadb(dbs[0])
                         ? mysql_db_begin(dbs[0], error) && settle_position(dbs[0], &moment->position, error)
                         : mysql_db_begin_locked(dbs, count, snapshot->tables, note_end, moment, error);
    return has_begun && binlog_ask_time(dbs[0], &moment->time, error);
}

Pool *binlog_open_copy(const CaptureSpec *spec, Moment *moment, GError **error)
{
    g_autofree char **tables = g_new0(char *, spec->count + 1);
    for (size_t i = 0, count = 0; i < spec->count; i++)
        if (spec->tables[i].is_read)
            tables[count++] = spec->tables[i].shape->quoted;
    Pool *pool = pool_open_by(spec->source, begin, &(Snapshot){tables, moment}, error);
    /* The check has seen to the rights, so something is in the way of the lock. */
    if (!pool && error && (*error)->code == DAYBOOK_ERROR_DENIED) {
        (*error)->code = DAYBOOK_ERROR_BUSY;
        error_hint(error, "the copy starts when the lock can be taken");
    }
    return pool;
}
