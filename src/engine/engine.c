#include "engine/engine.h"

#include "cube/store/file_map.h"
#include "cube/store/pages.h"
#include "engine/file_engines.h"
#include "engine/result_cache.h"
#include "loans/reports.h"
#include "query/lacking_rights.h"
#include "query/request_json.h"

#include <inttypes.h>
#include <stdlib.h>

#define CACHE_BYTES ((size_t)64 << 20)

struct Engine {
    const Model *model;
    ResultCache *cache;

    GMutex lock; /* guards the next four, and is never held while a query runs */
    Catalog *catalog;
    MartView *view;
    Cube **cubes;        /* of that view, in the model's order; NULL until first asked for */
    unsigned intrusions; /* as last counted */

    atomic_bool *is_unbuilt; /* for each cube */

    FileEngines *files;
};

Engine *engine_open(const Model *model, GError **error)
{
    Catalog *catalog = catalog_open(model->home, error);
    if (!catalog)
        return NULL;
    Engine *engine = g_new0(Engine, 1);
    engine->model = model;
    engine->cache = result_cache_new(CACHE_BYTES);
    engine->catalog = catalog;
    engine->cubes = g_new0(Cube *, model->cubes->len);
    engine->is_unbuilt = g_new0(atomic_bool, model->cubes->len);
    g_mutex_init(&engine->lock);
    engine->files = file_engines_new(model);
    return engine;
}

void engine_close(Engine *engine)
{
    for (guint i = 0; i < engine->model->cubes->len; i++)
        g_clear_pointer(&engine->cubes[i], cube_unref);
    g_free(engine->cubes);
    g_free(engine->is_unbuilt);
    result_cache_free(engine->cache);
    file_engines_free(engine->files);
    g_clear_pointer(&engine->view, mart_view_unref);
    catalog_close(engine->catalog);
    g_mutex_clear(&engine->lock);

    g_free(engine);
}

static guint index_of(const Engine *engine, const CubeModel *cube)
{
    guint index = 0;
    g_ptr_array_find(engine->model->cubes, cube, &index);
    return index;
}

bool engine_take_unbuilt(Engine *engine, const CubeModel *cube)
{
    return atomic_exchange(&engine->is_unbuilt[index_of(engine, cube)], false);
}

/* Passes on a failure, which may be NULL, and remembers if a rebuild would mend it. */
static void pass_on(Engine *engine, const Plan *plan, GError *failure, GError **error)
{
    if (g_error_matches(failure, DAYBOOK_ERROR, DAYBOOK_ERROR_UNBUILT))
        engine->is_unbuilt[index_of(engine, plan->rights->cube)] = true;
    if (failure)
        g_propagate_error(error, failure);
}

/* Cubes that are opened anew find what a writer did to their files. */
static void close_tampered(Engine *engine)
{
    unsigned intrusions = file_map_intrusions();
    for (guint i = 0; intrusions != engine->intrusions && i < engine->model->cubes->len; i++)
        g_clear_pointer(&engine->cubes[i], cube_unref);
    engine->intrusions = intrusions;
}

/* A cube that fails to follow is left closed, and the next query on it meets the error. */
static bool follow_catalog(Engine *engine, GError **error)
{
    close_tampered(engine);
    int64_t version;
    if (!catalog_version(engine->catalog, &version, error))
        return false;
    if (engine->view && mart_view_version(engine->view) == version)
        return true;

    MartView *newest = mart_view_open(engine->catalog, engine->model, error);
    if (!newest)
        return false;
    for (guint i = 0; i < engine->model->cubes->len; i++) {
        g_autoptr(Cube) previous = engine->cubes[i];
        if (previous)
            engine->cubes[i] = mart_view_open_cube(newest, engine->model->cubes->pdata[i], previous, NULL);
    }
    g_clear_pointer(&engine->view, mart_view_unref);
    engine->view = newest;
    return true;
}

MartView *engine_view(Engine *engine, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&engine->lock);
    return follow_catalog(engine, error) ? mart_view_ref(engine->view) : NULL;
}

/* A view that is no longer the newest gets a cube of its own, which shares the newest one's files. */
static Cube *take_cube(Engine *engine, const CubeModel *model, const MartView *view, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&engine->lock);
    guint index = index_of(engine, model);
    if (view != engine->view)
        return mart_view_open_cube(view, model, engine->cubes[index], error);
    if (!engine->cubes[index])
        engine->cubes[index] = mart_view_open_cube(view, model, NULL, error);
    return engine->cubes[index] ? cube_ref(engine->cubes[index]) : NULL;
}

void engine_stop_remote(Engine *engine)
{
    file_engines_stop_remote(engine->files);
}

const Model *engine_model(const Engine *engine)
{
    return engine->model;
}

static bool take_view(Engine *engine, const Asker *asker, Plan *plan, GError **error)
{
    Pin *pin = asker->pin;
    plan->view = pin && pin->view ? mart_view_ref(pin->view) : engine_view(engine, error);
    if (pin && !pin->view && plan->view)
        pin->view = mart_view_ref(plan->view);
    return plan->view != NULL;
}

/* A query on the history store may never need the cube. */
static bool need_cube(Engine *engine, const Asker *asker, Plan *plan, GError **error)
{
    Pin *pin = asker->pin;
    GError *failure = NULL;
    if (!plan->cube)
        plan->cube = pin && pin->cube ? cube_ref(pin->cube)
                                      : take_cube(engine, plan->rights->cube, plan->view, &failure);
    pass_on(engine, plan, failure, error);
    if (pin && !pin->cube && plan->cube)
        pin->cube = cube_ref(plan->cube);
    return plan->cube != NULL;
}

void pin_clear(Pin *pin)
{
    g_clear_pointer(&pin->cube, cube_unref);
    g_clear_pointer(&pin->view, mart_view_unref);
}

Duck *engine_start_duck(const Model *model, GError **error)
{
    g_autofree char *scratch = home_scratch(model->home, error);
    return scratch ? duck_open(scratch, error) : NULL;
}

/* All that an answer depends on, beside the engine's one model: users share one only if their rights come to
 * the same. The request holds its own `skip`, so what came from aggregates never answers one that skips them.
 */
static char *cache_key(const MartView *view, Executor executor, const json_t *request, const Query *query)
{
    char *text = json_dumps(request, JSON_COMPACT | JSON_SORT_KEYS);
    if (!text)
        return NULL;
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%" PRId64 " %d %d %d %s", mart_view_version(view), executor, query->hides_key,
                    query->is_narrowed, text);
    free(text);
    if (query->visible)
        condition_describe(key, query->visible);
    if (query->deciders)
        condition_describe(g_string_append_c(key, '|'), query->deciders);
    return g_string_free(key, FALSE);
}

/* A turn to work on the cube: a place in the queue, if there is one, and a budget. */
typedef struct {
    Budget *budget, *own_budget;
    Ticket *ticket;
} Turn;

static bool turn_take(Turn *turn, const Asker *asker, GError **error)
{
    if (!asker->budget)
        turn->own_budget = budget_new((BudgetLimits){.bytes = budget_memory_share()}, NULL, NULL);
    turn->budget = asker->budget ? asker->budget : turn->own_budget;
    if (asker->queue)
        turn->ticket = queue_enter(asker->queue, asker->user ? asker->user->name : "", turn->budget, error);
    pages_review();
    return turn->ticket || !asker->queue;
}

static void turn_end(Turn *turn)
{
    pages_review();
    g_clear_pointer(&turn->ticket, queue_leave);
    g_clear_pointer(&turn->own_budget, budget_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Turn, turn_end)

static bool has_all_rows(const Plan *plan, const Query *query)
{
    const Coverage *current = mart_view_coverage(plan->view, query->cube, STORE_CURRENT);
    for (guint i = 0; i < query->dates->len; i++)
        if (coverage_is_gone(current, g_array_index(query->dates, Date, i)))
            return false;
    return true;
}

/* Within a turn. */
static Result *run_query(Engine *engine, const Asker *asker, Plan *plan, const Query *query, Budget *budget,
                         GError **error)
{
    if (asker->executor != EXECUTOR_CUBE ||
        (plan->coverage->store != STORE_CURRENT && !has_all_rows(plan, query)))
        return file_engines_run(engine->files, plan->view, query, asker->executor, budget, error);
    return need_cube(engine, asker, plan, error)
               ? cube_run(plan->behind ? narrowed_cube(plan->behind) : plan->cube, query, budget, error)
               : NULL;
}

static bool fit_to_stored(Plan *plan, GError **error)
{
    const CubeModel *cube = plan->rights->cube;
    return mart_view_check_names(plan->view, cube, error) &&
           rights_bar_lacking(plan->rights, mart_view_lacking(plan->view, cube), error);
}

/* A plan with all but its query. */
static Plan *plan_new(Engine *engine, const json_t *request, const Asker *asker, GError **error)
{
    const CubeModel *cube = query_cube(engine->model, request, error);
    if (!cube)
        return NULL;
    g_autoptr(Plan) plan = g_new0(Plan, 1);
    plan->rights = rights_new(engine->model, cube, asker->user);
    plan->rights->is_export = asker->is_export;
    StoreKind store;
    if (!rights_check_grant(plan->rights, error) || !store_of_request(request, &store, error) ||
        !take_view(engine, asker, plan, error) || !fit_to_stored(plan, error))
        return NULL;
    plan->coverage = mart_view_coverage(plan->view, cube, store);
    bool is_on_cube = asker->executor == EXECUTOR_CUBE && store == STORE_CURRENT;
    return !is_on_cube || need_cube(engine, asker, plan, error) ? g_steal_pointer(&plan) : NULL;
}

static Survey survey_of(const Plan *plan, const json_t *request, const Turn *turn)
{
    return (Survey){
        request, plan->rights, plan->cube, plan->coverage, plan->coverage->detailed, .budget = turn->budget};
}

static Query *plan_behind(Plan *plan, const json_t *request, const Asker *asker, GError **error)
{
    if (!plan->cube) {
        error_set(error, DAYBOOK_ERROR_QUERY,
                  "only the cube answers a query with \"behind\", from the current store");
        return NULL;
    }
    g_auto(Turn) turn = {0};
    if (!turn_take(&turn, asker, error))
        return NULL;
    Survey survey = survey_of(plan, request, &turn);
    survey.behind = &plan->behind;
    return reports_query_behind(&survey, &plan->source, error);
}

static Query *plan_query(const Plan *plan, const json_t *request, const Asker *asker, GError **error)
{
    Coverage coverage = *plan->coverage;
    if (asker->ignores_grain)
        coverage.horizons.days = DATE_MIN;
    return query_parse_within(plan->rights, request, &coverage, error);
}

Plan *engine_plan(Engine *engine, const json_t *request, const Asker *asker, GError **error)
{
    g_autoptr(Plan) plan = plan_new(engine, request, asker, error);
    if (!plan)
        return NULL;
    GError *failure = NULL;
    plan->query = request_get(request, "behind") ? plan_behind(plan, request, asker, &failure)
                                                 : plan_query(plan, request, asker, &failure);
    pass_on(engine, plan, failure, error);
    return plan->query ? g_steal_pointer(&plan) : NULL;
}

void plan_free(Plan *plan)
{
    query_free(plan->query);
    g_clear_pointer(&plan->source, loan_report_free);
    g_clear_pointer(&plan->behind, narrowed_free);
    g_clear_pointer(&plan->cube, cube_unref);
    g_clear_pointer(&plan->view, mart_view_unref);
    rights_free(plan->rights);
    g_free(plan);
}

static Result *answer(Engine *engine, Plan *plan, const json_t *request, const Asker *asker, GError **error)
{
    const Query *query = plan->query;
    g_autofree char *key = query->skip_cache ? NULL : cache_key(plan->view, asker->executor, request, query);
    Result *result = key ? result_cache_find(engine->cache, key) : NULL;
    if (result)
        return result;
    g_auto(Turn) turn = {0};
    result =
        turn_take(&turn, asker, error) ? run_query(engine, asker, plan, query, turn.budget, error) : NULL;
    if (!result)
        return NULL;
    result->version = mart_view_version(plan->view);
    result->horizons = plan->coverage->horizons;
    result->marks = mart_view_marks(plan->view, query->cube, result->dates);
    /* The bytes that a scan reads depend on rows that its filter turns away. */
    if (query->visible)
        result->scanned = 0;
    if (key)
        result_cache_keep(engine->cache, key, result);
    return result;
}

Result *engine_query(Engine *engine, const json_t *request, const Asker *asker, GError **error)
{
    int64_t start = g_get_monotonic_time();
    g_autoptr(Plan) plan = engine_plan(engine, request, asker, error);
    GError *failure = NULL;
    Result *result = plan ? answer(engine, plan, request, asker, &failure) : NULL;
    pass_on(engine, plan, failure, error);
    if (result)
        result->ms = (double)(g_get_monotonic_time() - start) / 1000;
    return result;
}

typedef struct {
    Engine *engine;
    const Asker *asker;
    Plan *plan;
} Runner;

static Result *run_for_report(void *data, const Query *query, Budget *budget, GError **error)
{
    const Runner *runner = data;
    return run_query(runner->engine, runner->asker, runner->plan, query, budget, error);
}

LoanReport *engine_report(Engine *engine, const json_t *request, const Asker *asker, GError **error)
{
    int64_t start = g_get_monotonic_time();
    g_assert(asker->executor == EXECUTOR_CUBE);
    g_autoptr(Plan) plan = plan_new(engine, request, asker, error);
    g_auto(Turn) turn = {0};
    if (!plan || !need_cube(engine, asker, plan, error) || !turn_take(&turn, asker, error))
        return NULL;
    Survey survey = survey_of(plan, request, &turn);
    survey.run = run_for_report;
    survey.runner = &(Runner){engine, asker, plan};
    GError *failure = NULL;
    LoanReport *report = reports_answer(&survey, &failure);
    pass_on(engine, plan, failure, error);
    if (report) {
        report->version = mart_view_version(plan->view);
        g_autoptr(GArray) used = loan_report_dates_used(report, plan->coverage);
        report->marks = mart_view_marks(plan->view, report->cube, used);
        report->ms = (double)(g_get_monotonic_time() - start) / 1000;
    }
    return report;
}
