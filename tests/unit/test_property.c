/* Random models, data and queries, on which the cube must give DuckDB's answers under each instruction set.
 * Some queries come again after each load, when the cache must have forgotten them.
 *
 * Round N uses the seed DAYBOOK_PROPERTY_SEED + N, so one that fails can be run alone, with its seed and
 * DAYBOOK_PROPERTY_ROUNDS=1. It leaves its folder behind, with the last query in query.json. */
#include "base/file.h"
#include "check.h"
#include "cube/cube.h"
#include "engine/engine.h"
#include "property/difference.h"
#include "property/world.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_ROUNDS 8
#define DEFAULT_LOAN_ROUNDS 3
#define QUERIES_PER_LOAD 16
#define REPEATS_PER_LOAD 4

static const char *const instruction_sets[] = {"scalar", "avx2"};

typedef struct {
    uint32_t seed;
    World *world;
    json_t *asked; /* the queries so far */
    /* A cube keeps the instruction set under which it was opened, so each set has its own engine. */
    Engine *engines[G_N_ELEMENTS(instruction_sets)];
} Round;

typedef struct {
    int queries, with_rows, with_other_dates, with_worst, cached;
} Tally;

static void fail_round(const Round *round, const json_t *request, const char *who, const char *what)
{
    g_autofree char *path = g_build_filename(round->world->folder, "daybook.yaml", NULL);
    json_auto_t *model = json_load_file(path, 0, NULL);
    (void)fputs("model: ", stderr);
    json_dumpf(model, stderr, 0);
    (void)fputs("\nquery: ", stderr);
    json_dumpf(request, stderr, 0);
    (void)fprintf(stderr, "\n%s: %s\nfolder: %s\n", who, what, round->world->folder);
    fail_msg("to run this round alone, set DAYBOOK_PROPERTY_SEED=%u DAYBOOK_PROPERTY_ROUNDS=1", round->seed);
}

static Result *answer(const Round *round, size_t set, const json_t *request, Executor executor)
{
    g_autofree char *path = g_build_filename(round->world->folder, "query.json", NULL);
    assert_int_equal(json_dump_file(request, path, 0), 0);
    g_setenv("DAYBOOK_SIMD", instruction_sets[set], TRUE);

    g_autoptr(GError) error = NULL;
    Result *result = engine_query(round->engines[set], request, &(Asker){.executor = executor}, &error);
    if (!result)
        fail_round(round, request, executor == EXECUTOR_CUBE ? instruction_sets[set] : "duckdb",
                   error->message);
    return result;
}

/* Returns whether the answers came from the cache. */
static bool check_cube(const Round *round, const json_t *request, const Result *expected)
{
    bool is_cached = false;
    for (size_t set = 0; set < G_N_ELEMENTS(instruction_sets); set++) {
        g_autoptr(Result) actual = answer(round, set, request, EXECUTOR_CUBE);
        g_autofree char *difference = result_difference(expected, actual);
        if (difference)
            fail_round(round, request, instruction_sets[set], difference);
        is_cached |= actual->is_cached;
    }
    return is_cached;
}

static void check_uncached(const Round *round, const json_t *request, const Result *expected)
{
    if (check_cube(round, request, expected))
        fail_round(round, request, "cache", "it gave an answer that it should not hold");
}

/* Takes `skip`. */
static json_t *skipping(json_t *request, json_t *skip)
{
    json_t *copy = json_copy(request);
    json_object_set_new(copy, "skip", skip);
    return copy;
}

/* For a request that has not been made since the last load. */
static void check_query(const Round *round, json_t *request, Tally *tally)
{
    json_auto_t *afresh = skipping(request, json_pack("[s]", "cache"));
    json_auto_t *scanning = skipping(request, json_pack("[s]", "aggregates"));
    g_autoptr(Result) expected = answer(round, 0, afresh, EXECUTOR_DUCKDB);
    check_uncached(round, request, expected);
    check_uncached(round, scanning, expected);
    tally->cached += check_cube(round, request, expected);

    g_autofree char *text = json_dumps(request, 0);
    tally->queries++;
    tally->with_rows += expected->count > 0;
    tally->with_other_dates += expected->count > 0 && strchr(text, '@');
    tally->with_worst += expected->count > 0 && strstr(text, "borrower_bucket");
}

static void check_new_query(const Round *round, Tally *tally)
{
    json_auto_t *request = random_query(round->world);
    for (size_t i = 0; i < json_array_size(round->asked); i++)
        if (json_equal(request, json_array_get(round->asked, i)))
            return;
    json_array_append(round->asked, request);
    check_query(round, request, tally);
}

/* Both engines read the mart, so neither would notice rows that never reached it. */
static void check_row_count(const Round *round)
{
    int64_t written = 0;
    guint n_dates = 0;
    for (guint i = 0; i < round->world->days->len; i++) {
        const Day *day = &g_array_index(round->world->days, Day, i);
        written += day->is_written ? day->n_rows : 0;
        n_dates += day->is_written;
    }
    json_auto_t *request = json_pack("{sss[s]}", "cube", round->world->cube->name, "measures", "every_row");
    g_autoptr(Result) result = answer(round, 0, request, EXECUTOR_DUCKDB);
    const Table *table = result->tables->pdata[0];
    if ((table->n_rows ? table_row(table, 0)->number : 0) != written)
        fail_round(round, request, "refresh", "the mart does not hold as many rows as the files");
    /* Queries may name any day that was written. */
    if (result->dates->len != n_dates)
        fail_round(round, request, "refresh", "the mart does not hold as many dates as the files");
    check_uncached(round, request, result);
    assert_true(check_cube(round, request, result));
    json_auto_t *afresh = skipping(request, json_pack("[s]", "cache"));
    check_uncached(round, afresh, result);
    check_uncached(round, afresh, result);
}

static void load_and_query(const Round *round, Tally *tally)
{
    g_autoptr(GError) error = NULL;
    if (!world_load(round->world->model, &error))
        fail_round(round, NULL, "refresh", error->message);

    check_row_count(round);
    size_t n_earlier = json_array_size(round->asked);
    for (size_t i = 0; i < n_earlier; i += n_earlier / REPEATS_PER_LOAD + 1)
        check_query(round, json_array_get(round->asked, i), tally);
    for (int i = 0; i < QUERIES_PER_LOAD; i++)
        check_new_query(round, tally);
}

static void play_round(uint32_t seed, bool has_loans, void *tally)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(World) world = world_new(seed, has_loans);
    print_message("seed %u in %s\n", seed, world->folder);
    json_auto_t *asked = json_array();
    Round round = {.seed = seed, .world = world, .asked = asked};
    for (size_t set = 0; set < G_N_ELEMENTS(instruction_sets); set++) {
        round.engines[set] = engine_open(world->model, &error);
        assert_no_error(error);
    }

    world_write_days(world, 60);
    load_and_query(&round, tally);
    if (world_write_days(world, 100))
        load_and_query(&round, tally);
    world_correct_day(world);
    load_and_query(&round, tally);

    for (size_t set = 0; set < G_N_ELEMENTS(instruction_sets); set++)
        engine_close(round.engines[set]);
    assert_true(file_remove_tree(world->folder, NULL));
}

static void cube_equals_duckdb(G_GNUC_UNUSED void **state)
{
    for (size_t set = 0; set < G_N_ELEMENTS(instruction_sets); set++) {
        g_setenv("DAYBOOK_SIMD", instruction_sets[set], TRUE);
        print_message("DAYBOOK_SIMD=%s runs the %s kernels\n", instruction_sets[set], cube_instruction_set());
    }
    Tally tally = {0};
    bool played_all = world_play_rounds(DEFAULT_ROUNDS, DEFAULT_LOAN_ROUNDS, play_round, &tally);

    print_message("%d queries agreed, %d with rows, %d of those at other dates and %d with the borrower's "
                  "bucket; the cache kept %d\n",
                  tally.queries, tally.with_rows, tally.with_other_dates, tally.with_worst, tally.cached);
    if (played_all)
        assert_true(tally.with_rows > 0 && tally.with_worst > 0 && tally.cached > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(cube_equals_duckdb)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
