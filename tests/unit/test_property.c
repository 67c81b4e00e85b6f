/* Random models, data and queries, on which the cube must give DuckDB's answers under each instruction set.
 *
 * Round N uses the seed DAYBOOK_PROPERTY_SEED + N, so one that fails can be run alone, with its seed and
 * DAYBOOK_PROPERTY_ROUNDS=1. It leaves its folder behind, with the last query in query.json. */
#include "base/file.h"
#include "check.h"
#include "cube/cube.h"
#include "engine/engine.h"
#include "mart/refresh.h"
#include "property/difference.h"
#include "property/world.h"

#include <stdlib.h>

#define DEFAULT_ROUNDS 12
#define QUERIES_PER_LOAD 20

static const char *const instruction_sets[] = {"scalar", "avx2"};

typedef struct {
    uint32_t seed;
    World *world;
    /* A cube keeps the instruction set under which it was opened, so each set has its own engine. */
    Engine *engines[G_N_ELEMENTS(instruction_sets)];
} Round;

typedef struct {
    int queries, with_rows;
} Tally;

static uint32_t setting(const char *name, uint32_t otherwise)
{
    const char *text = g_getenv(name);
    return text ? (uint32_t)g_ascii_strtoull(text, NULL, 10) : otherwise;
}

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
    Result *result = engine_query(round->engines[set], request, executor, &error);
    if (!result)
        fail_round(round, request, executor == EXECUTOR_CUBE ? instruction_sets[set] : "duckdb",
                   error->message);
    return result;
}

static void check_cube(const Round *round, const json_t *request, const Result *expected)
{
    for (size_t set = 0; set < G_N_ELEMENTS(instruction_sets); set++) {
        g_autoptr(Result) actual = answer(round, set, request, EXECUTOR_CUBE);
        g_autofree char *difference = result_difference(expected, actual);
        if (difference)
            fail_round(round, request, instruction_sets[set], difference);
    }
}

static void check_random_query(const Round *round, Tally *tally)
{
    json_auto_t *request = random_query(round->world);
    g_autoptr(Result) expected = answer(round, 0, request, EXECUTOR_DUCKDB);
    check_cube(round, request, expected);
    json_object_set_new(request, "skip", json_pack("[ss]", "cache", "aggregates"));
    check_cube(round, request, expected);
    tally->queries++;
    tally->with_rows += expected->count > 0;
}

/* Both engines read the mart, so neither would notice rows that never reached it. */
static void check_row_count(const Round *round)
{
    int64_t written = 0;
    for (guint i = 0; i < round->world->days->len; i++) {
        const Day *day = &g_array_index(round->world->days, Day, i);
        written += day->is_written ? day->n_rows : 0;
    }
    json_auto_t *request = json_pack("{sss[s]}", "cube", round->world->cube->name, "measures", "every_row");
    g_autoptr(Result) result = answer(round, 0, request, EXECUTOR_DUCKDB);
    const Table *table = result->tables->pdata[0];
    if ((table->n_rows ? table_row(table, 0)->number : 0) != written)
        fail_round(round, request, "refresh", "the mart does not hold as many rows as the files");
    check_cube(round, request, result);
}

static void keep_problem(const GError *problem, void *kept)
{
    if (!*(GError **)kept)
        *(GError **)kept = g_error_copy(problem);
}

static void load_and_query(const Round *round, Tally *tally)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GError) problem = NULL;
    RefreshOptions options = {
        .accept = true, .from = DATE_MIN, .to = DATE_MAX, .on_problem = keep_problem, .data = &problem};
    RefreshSummary summary = {0};
    if (!refresh_cube(round->world->model, round->world->cube, &options, &summary, &error) || problem)
        fail_round(round, NULL, "refresh", (error ? error : problem)->message);

    check_row_count(round);
    for (int i = 0; i < QUERIES_PER_LOAD; i++)
        check_random_query(round, tally);
}

static void play_round(uint32_t seed, Tally *tally)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(World) world = world_new(seed);
    print_message("seed %u in %s\n", seed, world->folder);
    Round round = {.seed = seed, .world = world};
    for (size_t set = 0; set < G_N_ELEMENTS(instruction_sets); set++) {
        round.engines[set] = engine_open(world->model, &error);
        assert_no_error(error);
    }

    world_write_days(world, 60);
    load_and_query(&round, tally);
    world_write_days(world, 100);
    load_and_query(&round, tally);
    world_correct_day(world);
    load_and_query(&round, tally);

    for (size_t set = 0; set < G_N_ELEMENTS(instruction_sets); set++)
        engine_close(round.engines[set]);
    assert_true(file_remove_tree(world->folder, NULL));
}

static void test_cube_equals_duckdb(G_GNUC_UNUSED void **state)
{
    for (size_t set = 0; set < G_N_ELEMENTS(instruction_sets); set++) {
        g_setenv("DAYBOOK_SIMD", instruction_sets[set], TRUE);
        print_message("DAYBOOK_SIMD=%s runs the %s kernels\n", instruction_sets[set], cube_instruction_set());
    }
    Tally tally = {0};
    uint32_t seed = setting("DAYBOOK_PROPERTY_SEED", 1);
    for (uint32_t left = setting("DAYBOOK_PROPERTY_ROUNDS", DEFAULT_ROUNDS); left > 0; left--)
        play_round(seed++, &tally);

    print_message("%d queries agreed, of which %d had rows\n", tally.queries, tally.with_rows);
    assert_true(tally.with_rows > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_cube_equals_duckdb)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
