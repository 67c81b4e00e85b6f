#include "sources/pool_private.h"

static void seat_clear(Seat *seat)
{
    g_clear_pointer(&seat->db, db_close);
    g_clear_pointer(&seat->token, g_free);
}

void pool_close(Pool *pool)
{
    for (size_t i = 0; i < pool->size; i++)
        seat_clear(&pool->seats[i]);
    g_mutex_clear(&pool->mutex);
    g_free(pool->seats);
    g_strfreev(pool->preamble);
    g_free(pool->note);
    g_free(pool);
}

static void shrink(Pool *pool, size_t size, const GError *cause)
{
    while (pool->size > size)
        seat_clear(&pool->seats[--pool->size]);
    const char *hint = error_get_hint(cause);
    g_free(pool->note);
    pool->note =
        g_strdup_printf("%s, so %zu %s used%s%s", cause->message, size,
                        size == 1 ? "connection is" : "connections are", hint ? "; " : "", hint ? hint : "");
}

static bool connect_all(Pool *pool, GError **error)
{
    for (; pool->size < pool->database->jobs; pool->size++) {
        g_autoptr(GError) refusal = NULL;
        pool->seats[pool->size].db = db_connect(pool->database, pool->size ? &refusal : error);
        if (refusal)
            shrink(pool, pool->size, refusal);
        if (!pool->seats[pool->size].db)
            break;
    }
    return pool->size > 0;
}

/* Each connection shares the state in its turn, so that it lives for as long as any of them does. */
static bool join_seat(const Pool *pool, Seat *seat, const char *token, GError **error)
{
    const Driver *driver = seat->db->driver;
    if (!(token ? driver->join(seat->db, token, error) : driver->begin(seat->db, error)))
        return false;
    for (char **statement = pool->preamble; statement && *statement; statement++)
        if (!db_run_text(seat->db, *statement, error))
            return false;
    seat->token = driver->share(seat->db, error);
    return seat->token != NULL;
}

static bool begin_by_token(Pool *pool, GError **error)
{
    for (size_t i = 0; i < pool->size; i++)
        if (!join_seat(pool, &pool->seats[i], pool->seats[0].token, error))
            return false;
    return true;
}

static bool begin_apart(Pool *pool, GError **error)
{
    for (size_t i = 0; i < pool->size; i++)
        if (!pool->database->driver->begin(pool->seats[i].db, error))
            return false;
    return true;
}

static char **quote_tables(Db *db, char *const *tables, GError **error)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (; *tables; tables++) {
        g_autoptr(DbTable) table = db_find_table(db, *tables, error);
        if (!table)
            return NULL;
        g_strv_builder_add(names, table->name);
    }
    return g_strv_builder_end(names);
}

static bool begin_by(Pool *pool, PoolBeginner *begin, void *data, GError **error)
{
    g_autofree Db **dbs = g_new(Db *, pool->size);
    for (size_t i = 0; i < pool->size; i++)
        dbs[i] = pool->seats[i].db;
    g_autoptr(GError) failure = NULL;
    if (begin(dbs, pool->size, data, &failure))
        return true;
    if (failure->code != DAYBOOK_ERROR_DENIED || pool->size == 1) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    shrink(pool, 1, failure);
    return begin(dbs, 1, data, error);
}

static bool begin_by_driver(Db *const *dbs, size_t count, void *names, GError **error)
{
    const Driver *driver = dbs[0]->driver;
    return count == 1 ? driver->begin(dbs[0], error) : driver->begin_together(dbs, count, names, error);
}

static bool begin_together(Pool *pool, char *const *tables, GError **error)
{
    g_auto(GStrv) names = tables ? quote_tables(pool->seats[0].db, tables, error) : NULL;
    return (names || !tables) && begin_by(pool, begin_by_driver, names, error);
}

static Pool *pool_connect(const Database *database, GError **error)
{
    g_autoptr(Pool) pool = g_new0(Pool, 1);
    pool->database = database;
    pool->seats = g_new0(Seat, database->jobs);
    g_mutex_init(&pool->mutex);
    return connect_all(pool, error) ? g_steal_pointer(&pool) : NULL;
}

Pool *pool_open(const Database *database, char *const *tables, GError **error)
{
    g_autoptr(Pool) pool = pool_connect(database, error);
    if (!pool)
        return NULL;
    bool begun = pool->size == 1 || database->no_snapshot ? begin_apart(pool, error)
                 : database->driver->share                ? begin_by_token(pool, error)
                                                          : begin_together(pool, tables, error);
    return begun ? g_steal_pointer(&pool) : NULL;
}

Pool *pool_join(const Database *database, const char *token, char *const *preamble, GError **error)
{
    g_autoptr(Pool) pool = pool_connect(database, error);
    if (!pool)
        return NULL;
    pool->is_pinned = true;
    pool->preamble = g_strdupv((char **)preamble);
    for (size_t i = 0; i < pool->size; i++)
        if (!join_seat(pool, &pool->seats[i], token, error))
            return NULL;
    return g_steal_pointer(&pool);
}

Pool *pool_open_by(const Database *database, PoolBeginner *begin, void *data, GError **error)
{
    g_autoptr(Pool) pool = pool_connect(database, error);
    if (!pool)
        return NULL;
    pool->is_pinned = true;
    return begin_by(pool, begin, data, error) ? g_steal_pointer(&pool) : NULL;
}

static char *token_of(Pool *pool, size_t index)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->mutex);
    return g_strdup(pool->seats[index].token);
}

static Seat swap_seat(Pool *pool, Seat *seat, Seat replacement)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->mutex);
    Seat former = *seat;
    *seat = replacement;
    return former;
}

bool pool_reconnect(Pool *pool, Seat *seat)
{
    const Database *database = pool->database;
    Seat fresh = swap_seat(pool, seat, (Seat){0});
    for (size_t i = 0; i < pool->size; i++) {
        seat_clear(&fresh);
        g_autofree char *token = token_of(pool, i);
        if (!token && (!database->no_snapshot || pool->is_pinned))
            continue;
        fresh.db = db_connect(database, NULL);
        if (!fresh.db)
            return false;
        if (token ? join_seat(pool, &fresh, token, NULL) : database->driver->begin(fresh.db, NULL)) {
            swap_seat(pool, seat, fresh);
            return true;
        }
    }
    seat_clear(&fresh);
    return false;
}

void pool_cancel(Pool *pool)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->mutex);
    for (size_t i = 0; i < pool->size; i++)
        if (pool->seats[i].db)
            pool->database->driver->cancel(pool->seats[i].db);
}

size_t pool_size(const Pool *pool)
{
    return pool->size;
}

const char *pool_note(const Pool *pool)
{
    return pool->note;
}

Db *pool_db(const Pool *pool)
{
    const Seat *seat = pool->seats;
    while (!seat->db)
        seat++;
    return seat->db;
}

size_t pool_retries(const Pool *pool)
{
    return pool->retries;
}
