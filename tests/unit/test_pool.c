#include "check.h"

#include "sources/driver.h"
#include "sources/pool.h"

#include <stdatomic.h>

/* A database that takes two connections, and keeps a third waiting until all the work is done. */
typedef struct {
    Database database;
    atomic_int connections, attempts, finished;
} Stage;

static Db *connect_db(const Database *database, GError **error)
{
    Stage *stage = (Stage *)database;
    if (++stage->connections <= 2)
        return g_new0(Db, 1);
    while (!stage->finished)
        g_usleep(1000);
    g_usleep(50000); /* for the other thread to end */
    error_set(error, DAYBOOK_ERROR_UNREACHABLE, "timed out");
    return NULL;
}

static void close_db(Db *db)
{
    g_free(db);
}

static void cancel(G_GNUC_UNUSED Db *db)
{
}

static bool begin(G_GNUC_UNUSED Db *db, G_GNUC_UNUSED GError **error)
{
    return true;
}

static bool fail_once(void *stage, G_GNUC_UNUSED size_t task, G_GNUC_UNUSED Db *db, GError **error)
{
    return ((Stage *)stage)->attempts++ || error_set(error, DAYBOOK_ERROR_UNREACHABLE, "cut off");
}

static bool finish(void *stage, G_GNUC_UNUSED size_t task, G_GNUC_UNUSED GError **error)
{
    ((Stage *)stage)->finished++;
    return true;
}

static void a_read_that_others_finish_succeeds_though_a_connection_stays_lost(G_GNUC_UNUSED void **state)
{
    const Driver driver = {.connect = connect_db, .close = close_db, .cancel = cancel, .begin = begin};
    Stage stage = {.database = {.driver = &driver, .jobs = 2, .no_snapshot = true}};
    g_autoptr(GError) error = NULL;
    g_autoptr(Pool) pool = pool_open(&stage.database, NULL, &error);
    pool_run(pool, &(PoolTasks){.count = 1, .run = fail_once, .finish = finish, .data = &stage}, &error);
    assert_no_error(error);
    assert_int_equal(stage.finished, 1);
    assert_int_equal(pool_retries(pool), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_that_others_finish_succeeds_though_a_connection_stays_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
