/* Random cubes under random `keep:` entries. Once they are archived, each query must be refused or give what
 * it gave before, and with "store": "both" it must always give that. Rounds and seeds are as in
 * test_property.c. */
#include "base/file.h"
#include "check.h"
#include "engine/file_engines.h"
#include "mart/lifecycle/lifecycle.h"
#include "property/difference.h"
#include "property/random_user.h"

#include <string.h>

#define DEFAULT_ROUNDS 3
#define DEFAULT_LOAN_ROUNDS 1
#define QUERIES_PER_ROUND 48

typedef struct {
    json_t *request;
    const User *user;
    Result *before;
} Question;

typedef struct {
    int answered, refused, summarised, moved;
} Tally;

typedef struct {
    uint32_t seed;
    World *world;
    Engine *engine;
    FileEngines *files;
    Tally *tally;
} Round;

static void fail_query(const Round *round, const Question *question, const char *who, const char *what)
{
    g_autofree char *text = json_dumps(question->request, 0);
    (void)fprintf(stderr, "query%s: %s\n%s: %s\nfolder: %s\n", question->user ? " as the user" : "", text,
                  who, what, round->world->folder);
    fail_msg("to run this round alone, set DAYBOOK_PROPERTY_SEED=%u DAYBOOK_PROPERTY_ROUNDS=1", round->seed);
}

/* A few days in each of some months, over two or three years. */
static void spread_days(World *world)
{
    GRand *dice = world->dice;
    int usual = PICK(dice, int, 30, 200, 200, 1200);
    Day day = {.date = date_from_civil((Civil){2021, 10, 1})};
    g_array_set_size(world->days, 0);
    for (int i = 0; i < 12; i++) {
        day.date += i % 3 ? PICK(dice, int, 1, 1, 2, 9) : PICK(dice, int, 20, 31, 92, 366);
        day.edition = g_rand_int(dice);
        day.first_key += (uint64_t)below(dice, (size_t)usual / 20 + 2);
        day.n_rows = chance(dice, 8) ? 0 : usual + below(dice, 9);
        g_array_append_val(world->days, day);
    }
}

static json_t *random_keep(World *world)
{
    GRand *dice = world->dice;
    const CubeModel *cube = world->cube;
    json_t *keep = json_pack("{ss ss}", "daily", "1 day", "history", "archive/");
    if (chance(dice, 50))
        json_object_set_new(keep, "monthly", json_string("2 days"));
    if (json_object_get(keep, "monthly") && chance(dice, 25))
        json_object_set_new(keep, "yearly", json_string("1 year"));
    if (cube->kind == CUBE_SNAPSHOTS && chance(dice, 60))
        json_object_set_new(keep, "period_days", json_pack("[s]", chance(dice, 50) ? "first" : "last"));
    json_auto_t *fields = json_array();
    for (guint i = 0; i < cube->fields->len; i++) {
        const Field *field = cube->fields->pdata[i];
        if (field->column != cube->date && field != cube_model_worst(cube) &&
            !g_hash_table_contains(cube->identifying, field) && chance(dice, 65))
            json_array_append_new(fields, json_string(field->name));
    }
    if (json_array_size(fields) && chance(dice, 70))
        json_object_set(keep, "summary_by", fields);
    return keep;
}

/* Few random queries can be answered from a summary, so these stay closer to one. */
static json_t *query_over_time(World *world)
{
    GRand *dice = world->dice;
    const CubeModel *cube = world->cube;
    const Measure *measure = pick_from(dice, cube->measures);
    while (!measure_reads_all_dates(measure))
        measure = pick_from(dice, cube->measures);
    g_ptr_array_set_size(world->other_dates, 0);
    json_t *by = json_array();
    const Field *field = pick_from(dice, cube->fields);
    if (chance(dice, 50))
        json_array_append_new(by, json_sprintf("%s.%s", cube->date->name,
                                               PICK(dice, const char *, "year", "year", "quarter", "month")));
    if (field->column != cube->date && chance(dice, 70))
        json_array_append_new(by, json_string(field->name));
    return json_pack("{so s[s] so s[s*]}", "by", by, "measures", measure->name, "where",
                     chance(dice, 25) ? random_condition(world) : json_object(), "skip",
                     chance(dice, 30) ? "aggregates" : NULL);
}

static void question_clear(void *data)
{
    Question *question = data;
    json_decref(question->request);
    result_free(question->before);
}

static GArray *ask_questions(const Round *round, const User *user)
{
    GArray *questions = g_array_new(FALSE, FALSE, sizeof(Question));
    g_array_set_clear_func(questions, question_clear);
    for (int i = 0; i < QUERIES_PER_ROUND; i++) {
        g_autoptr(GError) error = NULL;
        Question question = {i % 2 ? query_over_time(round->world) : random_query(round->world),
                             chance(round->world->dice, 30) ? user : NULL, NULL};
        question.before =
            engine_query(round->engine, question.request, &(Asker){.user = question.user}, &error);
        if (question.before)
            g_array_append_val(questions, question);
        else if (error->code == DAYBOOK_ERROR_DENIED)
            json_decref(question.request);
        else
            fail_query(round, &question, "before archiving", error->message);
    }
    return questions;
}

static void check_same(const Round *round, const Question *question, const char *who, const Result *expected,
                       const Result *actual, const GError *error)
{
    g_autofree char *difference = error ? g_strdup(error->message) : result_difference(expected, actual);
    if (difference)
        fail_query(round, question, who, difference);
}

/* Whether the grain has left dates out, or has put a period day in the place of a cell's last date. */
static bool has_other_dates(const Query *query, const Result *before)
{
    bool has = query->dates->len != before->dates->len;
    for (guint i = 0; !has && i < query->dates->len; i++)
        has = g_array_index(query->dates, Date, i) != g_array_index(before->dates, Date, i);
    for (guint g = 0; g < query->groupings->len; g++) {
        const GArray *cells = ((const Grouping *)query->groupings->pdata[g])->cells;
        for (guint i = 0; i < cells->len; i++) {
            const DateCell *cell = &g_array_index(cells, DateCell, i);
            has |= cell->last != g_array_index(cell->dates, Date, cell->dates->len - 1);
        }
    }
    return has;
}

static bool reads_summary(const Plan *plan)
{
    bool reads = false;
    for (guint i = 0; i < plan->query->dates->len; i++)
        reads |= coverage_is_gone(plan->coverage, g_array_index(plan->query->dates, Date, i));
    return reads;
}

static void check_current(const Round *round, const Question *question)
{
    g_autoptr(GError) error = NULL;
    Asker asker = {.user = question->user};
    g_autoptr(Plan) plan = engine_plan(round->engine, question->request, &asker, &error);
    if (!plan) {
        if (error->code != DAYBOOK_ERROR_ARCHIVED)
            fail_query(round, question, "current", error->message);
        round->tally->refused++;
        return;
    }
    bool is_moved = plan->query->is_coarse && has_other_dates(plan->query, question->before);
    g_autoptr(Budget) budget = budget_new((BudgetLimits){.bytes = budget_memory_share()}, NULL, NULL);
    g_autoptr(Result) on_files =
        is_moved ? file_engines_run(round->files, plan->view, plan->query, EXECUTOR_DUCKDB, budget, &error)
                 : NULL;
    g_autoptr(Result) actual = error ? NULL : engine_query(round->engine, question->request, &asker, &error);
    check_same(round, question, "current", is_moved ? on_files : question->before, actual, error);
    round->tally->answered++;
    round->tally->moved += is_moved;
    round->tally->summarised += reads_summary(plan) && question->before->count > 0;
}

static void check_both(const Round *round, const Question *question)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *request = json_copy(question->request);
    json_object_set_new(request, "store", json_string("both"));
    g_autoptr(Result) actual = engine_query(round->engine, request, &(Asker){.user = question->user}, &error);
    check_same(round, question, "both", question->before, actual, error);
}

static Date day_at(const World *world, int place)
{
    return g_array_index(world->days, Day, place).date;
}

static void archive_and_ask_again(const Round *round, const GArray *questions)
{
    World *world = round->world;
    g_autoptr(GError) error = NULL;
    LifecycleOptions options = {.today = day_at(world, PICK(world->dice, int, 6, 9, 11)) + 2};
    lifecycle_archive(world->model, world->cube, &options, &error);
    assert_no_error(error);
    for (guint i = 0; i < questions->len; i++) {
        check_current(round, &g_array_index(questions, Question, i));
        check_both(round, &g_array_index(questions, Question, i));
    }
    /* A period then has both a summary and some of its days, which need not be neighbours. */
    int first = PICK(world->dice, int, 0, 3), second = first + PICK(world->dice, int, 1, 2, 2);
    for (int i = first; i <= second; i += second - first) {
        lifecycle_restore(world->model, world->cube, day_at(world, i), day_at(world, i), DATE_MAX, &options,
                          &error);
        assert_no_error(error);
    }
    for (guint i = 0; i < questions->len; i++)
        check_current(round, &g_array_index(questions, Question, i));
}

static void play_round(uint32_t seed, bool has_loans, void *tally)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(World) world = world_new(seed, has_loans);
    print_message("seed %u in %s\n", seed, world->folder);
    spread_days(world);
    g_auto(RandomUser) user = random_user(world);
    json_object_set_new(world->spelling, "keep", random_keep(world));
    world_set_roles(world, user.roles);
    world_write_days(world, 100);
    g_autoptr(Engine) engine = world_load(world->model, &error) ? engine_open(world->model, &error) : NULL;
    assert_no_error(error);
    Round round = {seed, world, engine, file_engines_new(world->model), tally};
    g_autoptr(GArray) questions = ask_questions(&round, user.user);
    archive_and_ask_again(&round, questions);
    file_engines_free(round.files);
    g_clear_pointer(&engine, engine_close);
    assert_true(file_remove_tree(world->folder, NULL));
}

static void archiving_changes_no_answer(G_GNUC_UNUSED void **state)
{
    Tally tally = {0};
    bool played_all = world_play_rounds(DEFAULT_ROUNDS, DEFAULT_LOAN_ROUNDS, play_round, &tally);
    print_message(
        "%d answers agreed, %d of them from summaries and %d on other dates; %d queries were refused\n",
        tally.answered, tally.summarised, tally.moved, tally.refused);
    if (played_all)
        assert_true(tally.summarised * 5 > tally.answered && tally.moved > 0 && tally.refused > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(archiving_changes_no_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
