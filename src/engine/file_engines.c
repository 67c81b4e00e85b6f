#include "engine/file_engines.h"

#include "mart/part_sql.h"
#include "mart/readable.h"
#include "query/sql/duck_executor.h"
#include "trino/trino.h"

enum {
    GLANCE_MICROS = 20000
};

struct FileEngines {
    const Model *model;
    Trino *trino; /* or NULL */
    GMutex lock;  /* guards the start of DuckDB. Each query then has a connection of its own */
    Duck *duck;
};

FileEngines *file_engines_new(const Model *model)
{
    FileEngines *engines = g_new0(FileEngines, 1);
    engines->model = model;
    engines->trino = model->trino ? trino_new(model) : NULL;
    g_mutex_init(&engines->lock);
    return engines;
}

void file_engines_free(FileEngines *engines)
{
    g_clear_pointer(&engines->duck, duck_close);
    g_clear_pointer(&engines->trino, trino_free);
    g_mutex_clear(&engines->lock);
    g_free(engines);
}

void file_engines_stop_remote(FileEngines *engines)
{
    if (engines->trino)
        trino_stop(engines->trino);
}

/* All its queries together get half of what the cube's do, and spill to disk beyond that. */
static Duck *start_duck(const Model *model, GError **error)
{
    g_autoptr(Duck) duck = engine_start_duck(model, error);
    g_autofree char *limit = g_strdup_printf(
        "SET memory_limit = '%zuMiB'; SET enable_external_file_cache = false", budget_memory_share() >> 21);
    return duck && duck_run(duck, limit, error) ? g_steal_pointer(&duck) : NULL;
}

static bool connect_duck(FileEngines *engines, Duck *session, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&engines->lock);
    if (!engines->duck)
        engines->duck = start_duck(engines->model, error);
    if (!engines->duck)
        return false;
    session->database = engines->duck->database;
    return duckdb_connect(session->database, &session->connection) == DuckDBSuccess ||
           error_set(error, DAYBOOK_ERROR_FAILED, "cannot connect to DuckDB");
}

typedef struct {
    duckdb_connection connection;
    Budget *budget;
    GAsyncQueue *end;
} Watchdog;

/* A query is several statements, so it goes on interrupting until the last has given up. */
static void *watch_budget(void *data)
{
    const Watchdog *watchdog = data;
    while (!g_async_queue_timeout_pop(watchdog->end, GLANCE_MICROS))
        if (!budget_goes_on(watchdog->budget))
            duckdb_interrupt(watchdog->connection);
    return NULL;
}

static void select_readable(const CubeModel *cube, const Date *dates, size_t n_dates, GString *sql,
                            void *readable)
{
    g_autoptr(GPtrArray) parts = parts_on(((const Readable *)readable)->parts, dates, n_dates);
    parts_select_columns(parts, cube, cube->columns->len, sql);
}

static Result *execute_watched(Duck *session, const Query *query, Readable *readable, Budget *budget,
                               GError **error)
{
    g_autoptr(GAsyncQueue) end = g_async_queue_new();
    Watchdog watchdog = {session->connection, budget, end};
    GThread *thread = g_thread_new("watchdog", watch_budget, &watchdog);
    Result *result = duck_execute(session, query, &(RowSource){.select = select_readable, .data = readable},
                                  budget, error);
    g_async_queue_push(end, &watchdog);
    g_thread_join(thread);
    return result;
}

static Result *run_on_duckdb(FileEngines *engines, const MartView *view, const Query *query,
                             const GPtrArray *parts, Budget *budget, GError **error)
{
    g_autoptr(Readable) readable = readable_new(engines->model, query->cube, parts, budget, error);
    Duck session;
    if (!readable || !connect_duck(engines, &session, error))
        return NULL;
    g_autoptr(GError) failure = NULL;
    Result *result = execute_watched(&session, query, readable, budget, &failure);
    duckdb_disconnect(&session.connection);
    if (!result && budget_check(budget, error) && mart_view_check_files(view, query->cube, error))
        g_propagate_error(error, g_steal_pointer(&failure));
    return result;
}

static bool check_copied(const CubeModel *cube, const GPtrArray *parts, GError **error)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part_copy_is_complete(part, cube))
            continue;
        error_set(error, DAYBOOK_ERROR_STALE, "Trino reads only the history store, which %s %s",
                  part->copy.key ? "has other derived columns for" : "has no copy of",
                  date_text(part->date).text);
        return error_hint(error, "run `daybook archive %s`, which copies each date that Trino lacks",
                          cube->name);
    }
    return true;
}

static Result *run_on_trino(FileEngines *engines, const Query *query, const GPtrArray *parts, Budget *budget,
                            GError **error)
{
    if (!engines->trino) {
        error_set(error, DAYBOOK_ERROR_USAGE, "daybook.yaml names no Trino cluster");
        error_hint(error, "add `trino: {url: https://HOST:PORT}`");
        return NULL;
    }
    g_autoptr(HistoryStore) store = history_store_open(engines->model, query->cube, error);
    return store && check_copied(query->cube, parts, error)
               ? trino_execute(engines->trino, store, query, parts, budget, error)
               : NULL;
}

/* Only the cube reads summaries. The others read the rows behind them. */
static bool check_not_purged(const MartView *view, const Query *query, GError **error)
{
    for (guint i = 0; i < query->dates->len; i++)
        if (!coverage_check_rows(mart_view_coverage(view, query->cube, STORE_BOTH), query->cube,
                                 g_array_index(query->dates, Date, i), error))
            return false;
    return true;
}

Result *file_engines_run(FileEngines *engines, const MartView *view, const Query *query, Executor executor,
                         Budget *budget, GError **error)
{
    if (!mart_view_check_current(view, query->cube, error) || !check_not_purged(view, query, error))
        return NULL;
    g_autoptr(GPtrArray) parts = mart_view_parts(view, query->cube, query->dates);
    bool is_sent = executor == EXECUTOR_CUBE && engines->trino && engines->model->trino->answers_history &&
                   check_copied(query->cube, parts, NULL);
    return is_sent || executor == EXECUTOR_TRINO ? run_on_trino(engines, query, parts, budget, error)
                                                 : run_on_duckdb(engines, view, query, parts, budget, error);
}
