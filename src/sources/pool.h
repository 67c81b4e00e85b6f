/* Connections that all see one state of a database, and the threads that use them. */
#pragma once

#include "sources/db.h"

typedef struct Pool Pool;

/* Opens Database.jobs connections, or fewer if the database allows no more. Where they cannot see one state,
 * it opens one, unless Database.no_snapshot. `tables` names those that will be read, as users write them, or
 * is NULL if that is not known. The database must outlive the pool. */
Pool *pool_open(const Database *database, char *const *tables, GError **error);
/* On the state that a driver's token names, which need last only for this call, whatever Database.no_snapshot
 * says. Each connection then runs the statements of `preamble`. */
Pool *pool_join(const Database *database, const char *token, char *const *preamble, GError **error);
/* Puts new connections on one state. After DAYBOOK_ERROR_DENIED it is called again, with only the first. */
typedef bool PoolBeginner(Db *const *dbs, size_t count, void *data, GError **error);
/* On the state that `begin` chooses, whatever Database.no_snapshot says. */
Pool *pool_open_by(const Database *database, PoolBeginner *begin, void *data, GError **error);
void pool_close(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_close)

size_t pool_size(const Pool *pool);
/* Why it has fewer connections than were asked for, and what to do; or NULL. */
const char *pool_note(const Pool *pool);
/* One of the connections, for use while no tasks run. */
Db *pool_db(const Pool *pool);
/* How many tasks were run again. */
size_t pool_retries(const Pool *pool);

typedef struct {
    size_t count;
    /* A task whose connection is lost runs again, on another, for as long as any sees the same state. */
    bool (*run)(void *data, size_t task, Db *db, GError **error);
    /* May be NULL. Called once for each task that has run, for one at a time. */
    bool (*finish)(void *data, size_t task, GError **error);
    bool in_order; /* of the calls of `finish` */
    /* May be NULL. Called on the caller's thread a few times a second. */
    void (*tick)(void *data);
    void *data;
} PoolTasks;

/* Tasks start in order, and at most a few for each connection wait to be finished. The first failure cancels
 * the others, and leaves the pool good only for closing. */
bool pool_run(Pool *pool, const PoolTasks *tasks, GError **error);
