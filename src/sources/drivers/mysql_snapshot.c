/* MySQL cannot hand a snapshot from one connection to another, so all take theirs while a lock keeps writers
 * from committing. Writers queue behind a lock that is being waited for, so the wait is short.
 *
 * Equal binlog positions would need no lock, but prove nothing where changes bypass the binlog, as a
 * replica's do. */
#include "sources/drivers/mysql_db.h"

#include <mysqld_error.h>

enum {
    LOCK_TRIES = 3,
    PAUSE_MICROS = 200000
};

#define OR_NO_SNAPSHOT "or use --no-snapshot, or `snapshot: false` on the source"

static bool set_isolation(const Db *db, GError **error)
{
    return mysql_db_run(db, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ", error);
}

static bool take_snapshot(const Db *db, GError **error)
{
    return mysql_db_run(db, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY", error);
}

bool mysql_db_begin(Db *db, GError **error)
{
    return set_isolation(db, error) && take_snapshot(db, error);
}

static bool was_busy(const Db *locker)
{
    unsigned number = mysql_errno(mysql_db_handle(locker));
    return number == ER_LOCK_WAIT_TIMEOUT || number == ER_LOCK_DEADLOCK;
}

static bool try_lock(const Db *locker, const char *statement)
{
    for (int tries = 1; !mysql_db_run(locker, statement, NULL); tries++) {
        if (tries == LOCK_TRIES || !was_busy(locker))
            return false;
        g_usleep(PAUSE_MICROS);
    }
    return true;
}

static char *lock_tables_statement(char *const *tables)
{
    /* Each has an alias, since a table may be named twice. */
    GString *text = g_string_new("LOCK TABLES");
    for (size_t i = 0; tables[i]; i++)
        g_string_append_printf(text, "%s %s AS t%zu READ", i ? "," : "", tables[i], i);
    return g_string_free(text, false);
}

static bool refuse_for_rights(const Db *locker, bool knows_tables, GError **error)
{
    g_autoptr(MYSQL_RES) result =
        mysql_db_ask(locker, "SELECT CURRENT_USER(), IFNULL(DATABASE(), '*')", error);
    MYSQL_ROW row = result ? mysql_fetch_row(result) : NULL;
    if (!row)
        return false;
    g_autofree char *user = g_strdup(row[0]);
    char *host = strrchr(user, '@');
    *host++ = '\0';
    db_fail(locker, error, DAYBOOK_ERROR_DENIED,
            "connections can share a snapshot only under a brief lock, which the user may not take");
    return error_hint(error, "GRANT %s ON %s.* TO '%s'@'%s'; " OR_NO_SNAPSHOT,
                      knows_tables ? "LOCK TABLES" : "RELOAD", knows_tables ? row[1] : "*", user, host);
}

static bool lock(const Db *locker, char *const *tables, GError **error)
{
    /* Only without autocommit does InnoDB make LOCK TABLES wait for transactions that have written already.
     */
    if (!mysql_db_run(locker,
                      "SET autocommit = 0, innodb_table_locks = 1, lock_wait_timeout = 1, "
                      "innodb_lock_wait_timeout = 1",
                      error))
        return false;
    g_autofree char *lock_tables = tables ? lock_tables_statement(tables) : NULL;
    if (tables && try_lock(locker, lock_tables))
        return true;
    if (!was_busy(locker) && try_lock(locker, "FLUSH TABLES WITH READ LOCK"))
        return true;
    if (!was_busy(locker))
        return refuse_for_rights(locker, tables != NULL, error);
    db_fail(locker, error, DAYBOOK_ERROR_DENIED,
            "connections can share a snapshot only under a brief lock, and a long transaction is in its way");
    return error_hint(error, "try again when that has ended; " OR_NO_SNAPSHOT);
}

/* Starting a transaction would release the locks of LOCK TABLES, so they need a connection of their own. */
static MYSQL *dial_locker(const Db *db, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    MYSQL *handle = mysql_db_dial(db, &refusal);
    if (!handle) {
        error_set(error, DAYBOOK_ERROR_DENIED, "%s", refusal->message);
        error_hint(error, "sharing a snapshot takes one more connection for a moment, so ask for fewer "
                          "jobs; " OR_NO_SNAPSHOT);
    }
    return handle;
}

bool mysql_db_begin_locked(Db *const *dbs, size_t count, char *const *tables, MysqlLockedStep *meanwhile,
                           void *data, GError **error)
{
    if (tables && !*tables)
        tables = NULL;
    if (!mysql_db_check_engines(dbs[0], tables, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!set_isolation(dbs[i], error))
            return false;
    g_autoptr(MYSQL) handle = dial_locker(dbs[0], error);
    MysqlDb locker = {.db.database = dbs[0]->database, .handle = handle};
    if (!handle || !lock(&locker.db, tables, error) || (meanwhile && !meanwhile(&locker.db, data, error)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!take_snapshot(dbs[i], error))
            return false;
    /* That this succeeds shows that the lock was held throughout. */
    return mysql_db_run(&locker.db, "UNLOCK TABLES", error);
}

bool mysql_db_begin_together(Db *const *dbs, size_t count, char *const *tables, GError **error)
{
    return mysql_db_begin_locked(dbs, count, tables, NULL, NULL, error);
}
