/* Random models, data, users and queries. The cube answers first; then the data is archived, and Trino must
 * give the same answers from the history store. Rounds are seeded as in test_property.c.
 *
 * DAYBOOK_TEST_TRINO and DAYBOOK_TEST_HISTORY hold the model's `trino:` and `history:`, as JSON. */
#include "base/file.h"
#include "check.h"
#include "engine/engine.h"
#include "mart/lifecycle/lifecycle.h"
#include "property/difference.h"
#include "property/random_user.h"

#include <string.h>

#define DEFAULT_ROUNDS 8
#define DEFAULT_LOAN_ROUNDS 4
#define QUERIES_PER_ROUND 25

typedef struct {
    json_t *request;
    const User *user;
    Result *expected; /* NULL if the user may not ask it */
} Question;

typedef struct {
    int queries, with_rows, with_other_dates, with_worst, restricted, refused;
} Tally;

static json_t *setting(const char *name)
{
    json_t *json = g_getenv(name) ? json_loads(g_getenv(name), 0, NULL) : NULL;
    if (!json)
        fail_msg("%s is not set; run ./dev trino", name);
    return json;
}

static void fail_question(const World *world, const Question *question, const char *what)
{
    g_autofree char *query = json_dumps(question->request, 0);
    (void)fprintf(stderr, "query%s: %s\n", question->user ? " of the random user" : "", query);
    fail_msg("%s: %s", world->folder, what);
}

static void keep_history(World *world, json_t *trino, json_t *roles)
{
    json_t *history = setting("DAYBOOK_TEST_HISTORY");
    g_autofree char *name = g_path_get_basename(world->folder);
    json_object_set_new(history, "url",
                        json_sprintf("%s/%s", json_string_value(json_object_get(history, "url")), name));
    json_object_set_new(world->spelling, "keep", json_pack("{ssso}", "daily", "1 day", "history", history));
    world->trino = trino;
    world_set_roles(world, roles);
}

static Question ask_cube(World *world, Engine *engine, const User *user)
{
    g_autoptr(GError) error = NULL;
    Question question = {.request = random_query(world), .user = user};
    question.expected = engine_query(engine, question.request, &(Asker){.user = user}, &error);
    if (error && error->code != DAYBOOK_ERROR_DENIED)
        fail_question(world, &question, error->message);
    return question;
}

/* In some rounds the last dates stay in the mart, and Trino reads their copies. */
static void archive(World *world)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) steps = lifecycle_table();
    Date last = g_array_index(world->days, Day, world->days->len - 1).date;
    LifecycleOptions options = {.today = last + PICK(world->dice, int, 0, 40, 40), .steps = steps};
    lifecycle_archive(world->model, world->cube, &options, &error);
    assert_no_error(error);
}

static void count(Tally *tally, const Question *question)
{
    g_autofree char *text = json_dumps(question->request, 0);
    bool has_rows = question->expected->count > 0;
    tally->queries++;
    tally->with_rows += has_rows;
    tally->with_other_dates += has_rows && strchr(text, '@');
    tally->with_worst += has_rows && strstr(text, "borrower_bucket");
    tally->restricted += has_rows && question->expected->is_restricted;
}

static void check_trino(const World *world, Engine *engine, const Question *question, Tally *tally)
{
    g_autoptr(GError) error = NULL;
    json_object_set_new(question->request, "store", json_string("both"));
    Asker asker = {.user = question->user, .executor = EXECUTOR_TRINO};
    g_autoptr(Result) actual = engine_query(engine, question->request, &asker, &error);
    if (!question->expected) {
        if (!g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_DENIED))
            fail_question(world, question, error ? error->message : "it should have been refused");
        tally->refused++;
        return;
    }
    g_autofree char *difference =
        actual ? result_difference(question->expected, actual) : g_strdup(error->message);
    if (difference)
        fail_question(world, question, difference);
    count(tally, question);
}

static void play_round(uint32_t seed, bool has_loans, void *tally)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *trino = setting("DAYBOOK_TEST_TRINO");
    g_autoptr(World) world = world_new(seed, has_loans);
    print_message("seed %u in %s\n", seed, world->folder);
    g_auto(RandomUser) user = random_user(world);
    keep_history(world, trino, user.roles);
    world_write_days(world, 100);
    g_autoptr(Engine) engine = world_load(world->model, &error) ? engine_open(world->model, &error) : NULL;
    assert_no_error(error);

    Question questions[QUERIES_PER_ROUND];
    for (int i = 0; i < QUERIES_PER_ROUND; i++)
        questions[i] = ask_cube(world, engine, i % 3 == 2 ? user.user : NULL);
    archive(world);
    for (int i = 0; i < QUERIES_PER_ROUND; i++) {
        check_trino(world, engine, &questions[i], tally);
        json_decref(questions[i].request);
        g_clear_pointer(&questions[i].expected, result_free);
    }
    g_clear_pointer(&engine, engine_close);
    assert_true(file_remove_tree(world->folder, NULL));
}

static void test_trino_equals_the_cube(G_GNUC_UNUSED void **state)
{
    Tally tally = {0};
    bool played_all = world_play_rounds(DEFAULT_ROUNDS, DEFAULT_LOAN_ROUNDS, play_round, &tally);
    print_message(
        "%d queries agreed, %d with rows: %d of those at other dates, %d with the borrower's bucket "
        "and %d for a restricted user; %d were refused\n",
        tally.queries, tally.with_rows, tally.with_other_dates, tally.with_worst, tally.restricted,
        tally.refused);
    if (played_all)
        assert_true(tally.with_other_dates > 0 && tally.with_worst > 0 && tally.restricted > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_trino_equals_the_cube)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
