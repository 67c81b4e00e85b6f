/* For random roles and queries, a user's answer equals the unrestricted answer on a mart that has the same
 * dates but only their rows. There a key that has moved is absent. Rounds are seeded as in test_property.c.
 */
#include "base/file.h"
#include "check.h"
#include "engine/engine.h"
#include "property/difference.h"
#include "property/random_user.h"

#include <string.h>

#define DEFAULT_ROUNDS 8
#define DEFAULT_LOAN_ROUNDS 3
#define QUERIES_PER_ROUND 20

typedef struct {
    Model *model;
    Engine *engine;
} Mart;

typedef struct {
    int with_rows, refused, with_moved, with_worst, marts;
} Tally;

typedef struct {
    World *world;
    const RandomUser *user;
    Engine *engine;
    GHashTable *marts; /* a Mart for each spelling of the user's rows */
    Tally *tally;
} Round;

static void mart_free(void *data)
{
    Mart *mart = data;
    engine_close(mart->engine);
    model_free(mart->model);
    g_free(mart);
}

static void fail_query(const Round *round, const json_t *request, const char *what)
{
    g_autofree char *query = json_dumps(request, 0);
    g_autofree char *attributes = json_dumps(round->user->user->attributes, 0);
    (void)fprintf(stderr, "query: %s\nattributes: %s\n", query, attributes);
    fail_msg("%s: %s", round->world->folder, what);
}

static Result *answer(const Round *round, Engine *engine, const json_t *request, Asker asker)
{
    g_autoptr(GError) error = NULL;
    Result *result = engine_query(engine, request, &asker, &error);
    if (!result)
        fail_query(round, request, error->message);
    return result;
}

static Mart *mart_new(const Round *round, json_t *rows)
{
    const World *world = round->world;
    json_t *columns = json_array();
    for (size_t i = 0; i < world->cube->n_stored; i++)
        json_array_append_new(columns, json_string(((const Column *)world->cube->columns->pdata[i])->name));
    json_auto_t *request = json_pack("{sosOss}", "list", columns, "where", rows, "dates", "all");
    g_autoptr(Result) listed = answer(round, round->engine, request, (Asker){.executor = EXECUTOR_DUCKDB});

    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_strdup_printf("%s/theirs-%d", world->folder, round->tally->marts++);
    assert_true(file_make_folder(folder, NULL));
    world_write_rows(world, listed->tables->pdata[0], folder);
    json_auto_t *model = json_pack("{s{sO}}", "cubes", "book", world->spelling);
    g_autofree char *yaml = json_dumps(model, 0);
    Mart *mart = g_new0(Mart, 1);
    mart->model = model_parse(folder, yaml, &error);
    if (mart->model && world_load(mart->model, &error))
        mart->engine = engine_open(mart->model, &error);
    assert_no_error(error);
    return mart;
}

static Engine *engine_with(const Round *round, json_t *rows)
{
    char *spelling = json_dumps(rows, 0);
    Mart *mart = g_hash_table_lookup(round->marts, spelling);
    if (mart)
        g_free(spelling);
    else
        g_hash_table_insert(round->marts, spelling, mart = mart_new(round, rows));
    return mart->engine;
}

static bool is_absent(const json_t *test)
{
    return g_strcmp0(json_string_value(json_object_get(test, "is")), "absent") == 0;
}

/* Makes whatever asks for the absent ask for the moved too. */
static void add_moved(json_t *json)
{
    for (size_t i = json_array_size(json); i-- > 0;) {
        if (is_absent(json_array_get(json, i)))
            json_array_append_new(json, json_pack("{ss}", "is", "moved"));
        else
            add_moved(json_array_get(json, i));
    }
    for (void *entry = json_object_iter(json); entry; entry = json_object_iter_next(json, entry)) {
        json_t *value = json_object_iter_value(entry);
        if (is_absent(value))
            json_object_iter_set_new(json, entry, json_pack("[O{ss}]", value, "is", "moved"));
        else
            add_moved(value);
    }
}

/* The two kinds of missing key make different rows, in a different order, so those are left out. */
static void leave_out_missing(json_t *request, const char *key)
{
    json_t *where = json_object_get(request, "where");
    const json_t *names = json_object_get(request, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        name += *name == '-';
        if (strchr(name, '@') && !json_object_get(where, "all"))
            json_object_set_new(where, "all", json_array());
        if (strchr(name, '@'))
            json_array_append_new(json_object_get(where, "all"),
                                  json_pack("{s{s{ss}}}", name, "not", "is", "absent"));
    }
}

static void order_without_key(const World *world, json_t *request)
{
    json_t *order = json_object_get(request, "order");
    if (!order)
        json_object_set_new(request, "order", order = json_array());
    json_array_append_new(order, json_string(world->cube->date->name));
    json_array_extend(order, json_object_get(request, "list"));
}

static void check_same(const Round *round, const json_t *request, const Result *expected,
                       const Result *actual)
{
    g_autofree char *difference = result_difference(expected, actual);
    if (difference)
        fail_query(round, request, difference);
}

static bool has_moved(const Result *result)
{
    const GArray *cells = ((const Table *)result->tables->pdata[0])->cells;
    for (guint i = 0; i < cells->len; i++)
        if (g_array_index(cells, Value, i).state == VALUE_MOVED)
            return true;
    return false;
}

static void check_executors_agree(const Round *round, const json_t *request)
{
    const User *user = round->user->user;
    /* The cache must not pass this one on. */
    result_free(answer(round, round->engine, request, (Asker){0}));
    g_autoptr(Result) expected =
        answer(round, round->engine, request, (Asker){.user = user, .executor = EXECUTOR_DUCKDB});
    g_autoptr(Result) actual = answer(round, round->engine, request, (Asker){.user = user});
    check_same(round, request, expected, actual);
    round->tally->with_moved += has_moved(actual);
}

static bool names_worst(const json_t *json)
{
    g_autofree char *text = json_dumps(json, 0);
    return strstr(text, "borrower_bucket") != NULL;
}

static void check_query(const Round *round, json_t *request)
{
    bool hides_key, is_list = json_object_get(request, "list") != NULL;
    json_auto_t *rows = random_user_rows(round->user, round->world, request, &hides_key);
    Asker asker = {.user = round->user->user};
    if (!rows) {
        g_autoptr(GError) error = NULL;
        if (engine_query(round->engine, request, &asker, &error) || error->code != DAYBOOK_ERROR_DENIED)
            fail_query(round, request, error ? error->message : "it should have been refused");
        round->tally->refused++;
        return;
    }
    check_executors_agree(round, request);
    /* Rows that such a `detail` turns away still decide it, so no mart of the others can stand in. */
    if (names_worst(rows))
        return;

    leave_out_missing(request, is_list ? "list" : "by");
    if (is_list)
        leave_out_missing(request, "order");
    json_auto_t *plain = json_deep_copy(request);
    if (is_list && hides_key)
        order_without_key(round->world, plain);
    add_moved(json_object_get(request, "where"));
    g_autoptr(Result) expected = answer(round, engine_with(round, rows), plain, (Asker){0});
    g_autoptr(Result) actual = answer(round, round->engine, request, asker);
    check_same(round, request, expected, actual);
    round->tally->with_rows += expected->count > 0;
    round->tally->with_worst += expected->count > 0 && names_worst(request);
}

/* Few random queries meet a key that has moved, so these go looking for one. */
static json_t *query_across_dates(World *world)
{
    const Day *days = (const Day *)world->days->data;
    DateText then = date_text(days[below(world->dice, world->days->len)].date);
    const Field *worst = cube_model_worst(world->cube);
    const Field *field = worst ? worst : pick_from(world->dice, world->cube->fields);
    return json_pack("{s[s++s]s[s]s{}}", "by", field->name, "@", then.text, world->cube->date->name,
                     "measures", "plain_count", "where");
}

static void play_round(uint32_t seed, bool has_loans, void *tally)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(World) world = world_new(seed, has_loans);
    print_message("seed %u in %s\n", seed, world->folder);
    g_auto(RandomUser) user = random_user(world);
    world_set_roles(world, user.roles);
    world_write_days(world, 100);
    g_autoptr(Engine) engine = world_load(world->model, &error) ? engine_open(world->model, &error) : NULL;
    assert_no_error(error);
    Round round = {world, &user, engine, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, mart_free),
                   tally};
    for (int i = 0; i < QUERIES_PER_ROUND; i++) {
        bool is_across = i % 5 == 0 && world->cube->kind == CUBE_SNAPSHOTS;
        json_auto_t *request = is_across ? query_across_dates(world) : random_query(world);
        check_query(&round, request);
    }
    g_hash_table_unref(round.marts);
    g_clear_pointer(&engine, engine_close);
    assert_true(file_remove_tree(world->folder, NULL));
}

static void a_user_sees_what_a_mart_of_their_rows_would_show(G_GNUC_UNUSED void **state)
{
    Tally tally = {0};
    bool played_all = world_play_rounds(DEFAULT_ROUNDS, DEFAULT_LOAN_ROUNDS, play_round, &tally);
    print_message("%d answers with rows agreed on %d marts, %d had moved keys, %d read the borrower's "
                  "bucket; %d queries were refused\n",
                  tally.with_rows, tally.marts, tally.with_moved, tally.with_worst, tally.refused);
    if (played_all)
        assert_true(tally.with_rows > 0 && tally.with_moved > 0 && tally.with_worst > 0 && tally.refused > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_user_sees_what_a_mart_of_their_rows_would_show)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
