/* Wherever its budget stops a query, the cube gives an error and no answer, and gives all its memory back. */
#include "base/file.h"
#include "cube/cube.h"
#include "cube/cube_writer.h"
#include "query/output.h"
#include "sample_model.h"

#include <string.h>

#define MODEL                                                                                                \
    "cubes:\n"                                                                                               \
    "  book:\n"                                                                                              \
    "    kind: snapshots\n"                                                                                  \
    "    date: day\n"                                                                                        \
    "    key: [id]\n"                                                                                        \
    "    columns: {day: date, id: text, city: text, owed: integer, far: integer}\n"                          \
    "    feeds: {all: {files: '*.csv'}}\n"                                                                   \
    "    measures:\n"                                                                                        \
    "      total: {sum: owed}\n"                                                                             \
    "      mean: {sum: owed, over_time: average}\n"                                                          \
    "      ids: {distinct: id}\n"                                                                            \
    "      fars: {distinct: far}\n"

enum {
    DAYS = 3,
    ROWS = 70000, /* enough for threads to share a date */
};

/* Between them they reach every structure that is charged. */
static const char *const QUERIES[] = {
    "{'by': ['id'], 'measures': ['total'], 'order': ['-total'], 'limit': 5}",
    "{'by': ['far', 'city'], 'measures': ['ids'], 'having': {'ids': {'gt': 0}}, 'limit': 5, 'totals': [[]]}",
    "{'by': ['city'], 'measures': ['ids', 'fars']}",
    "{'by': ['id', 'city'], 'measures': ['ids', 'total'], 'offset': 500, 'limit': 5}",
    "{'by': ['id'], 'measures': ['mean', 'total@-1d'], 'limit': 5}",
    "{'by': ['city'], 'where': {'id': {'contains': '7'}, 'any': [{'id': {'gt': 'key 3'}}, {'owed': 9}]}}",
    "{'list': ['id', 'owed'], 'order': ['-far'], 'dates': 'all', 'offset': 90000, 'limit': 9000}",
    "{'by': ['city@-1d', 'far@-1d'], 'measures': ['total'], 'limit': 2000}",
};

typedef struct {
    char *folder;
    Model *model;
    Cube *cube;
    GArray *dates;
    Rights *rights;
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    g_autoptr(GError) error = NULL;
    fixture->folder = g_dir_make_tmp("daybook-budget-XXXXXX", NULL);
    fixture->model = model_parse(fixture->folder, MODEL, &error);
    assert_no_error(error);
    const CubeModel *book = fixture->model->cubes->pdata[0];
    fixture->rights = rights_new(NULL, book, NULL);
    fixture->dates = g_array_new(FALSE, FALSE, sizeof(Date));
    Duck *duck = duck_open(fixture->folder, NULL);
    CubeWriter *writer = cube_writer_open(book, fixture->folder, NULL, NULL);
    for (Date day = 1; day <= DAYS; day++) {
        g_autofree char *select = g_strdup_printf(
            "SELECT DATE '%s', 'key ' || range, 'city ' || range %% 7, range + %d, range * range * 1000 "
            "FROM range(%d, %d)",
            date_text(day).text, day, day, ROWS + day);
        cube_writer_add(writer, duck, select, day, day, &error);
        assert_no_error(error);
        g_array_append_val(fixture->dates, day);
    }
    g_autofree char *manifest = cube_writer_manifest(writer);
    fixture->cube = cube_open(book, fixture->folder, manifest, NULL, NULL);
    cube_writer_close(writer);
    duck_close(duck);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    cube_unref(fixture->cube);
    rights_free(fixture->rights);
    model_free(fixture->model);
    g_array_unref(fixture->dates);
    file_remove_tree(fixture->folder, NULL);
    g_free(fixture->folder);
    g_free(fixture);
    return 0;
}

/* The answer as JSON, or NULL. */
static char *ask(const Fixture *fixture, const char *text, Budget *budget, GError **error)
{
    json_auto_t *request = sample_json(text);
    g_autoptr(Query) query = query_parse(fixture->rights, request, fixture->dates, error);
    assert_no_error(*error);
    g_autoptr(Result) result = cube_run(fixture->cube, query, budget, error);
    if (!result)
        return NULL;
    GString *out = g_string_new(NULL);
    output_result(out, result, OUTPUT_JSON);
    return g_string_free(out, FALSE);
}

/* Says whether there was an answer. If so, it is the whole one. */
static bool answers(const Fixture *fixture, const char *query, Budget *budget, const char *whole,
                    const char *refusal)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *answer = ask(fixture, query, budget, &error);
    if (answer)
        assert_string_equal(answer, whole);
    else
        assert_contains(error->message, refusal);
    /* Only the result's cells and texts stay charged. */
    assert_in_range(budget_bytes(budget), 0, 16 * strlen(whole));
    return answer;
}

static void any_limit_of_memory_gives_the_whole_answer_or_none(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(QUERIES); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *whole = ask(*state, QUERIES[i], NULL, &error);
        size_t bytes = 1024;
        for (;; bytes += bytes / 6) {
            g_autoptr(Budget) budget = budget_new((BudgetLimits){.bytes = bytes}, NULL, NULL);
            if (answers(*state, QUERIES[i], budget, whole, "MB of memory"))
                break;
        }
        assert_in_range(bytes, ROWS, 1000 * ROWS);
    }
}

typedef struct {
    Budget *budget;
    gulong microseconds;
} Delay;

static void *cancel_later(void *data)
{
    const Delay *delay = data;
    g_usleep(delay->microseconds);
    budget_cancel(delay->budget);
    return NULL;
}

static void cancelling_at_any_moment_gives_the_whole_answer_or_none(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(QUERIES); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *whole = ask(*state, QUERIES[i], NULL, &error);
        bool answered = false;
        for (gulong microseconds = 20; !answered; microseconds += microseconds / 4) {
            g_autoptr(Budget) budget = budget_new((BudgetLimits){0}, NULL, NULL);
            Delay delay = {budget, microseconds};
            GThread *thread = g_thread_new("cancel", cancel_later, &delay);
            answered = answers(*state, QUERIES[i], budget, whole, "cancelled");
            g_thread_join(thread);
        }
    }
}

static bool has_gone(G_GNUC_UNUSED void *client)
{
    return true;
}

static void a_query_stops_when_its_time_is_up_or_its_client_has_gone(void **state)
{
    g_autoptr(Budget) late = budget_new((BudgetLimits){.seconds = 0.001}, NULL, NULL);
    g_autoptr(Budget) lonely = budget_new((BudgetLimits){0}, has_gone, NULL);
    g_usleep(30000);
    assert_false(answers(*state, QUERIES[0], late, "", "longer than its limit of 0.001 s"));
    assert_false(answers(*state, QUERIES[0], lonely, "", "cancelled"));
}

static void the_cells_of_all_tables_count_together(void **state)
{
    const char *query = "{'by': ['city'], 'measures': ['total'], 'totals': [[]]}";
    g_autoptr(GError) error = NULL;
    g_autofree char *whole = ask(*state, query, NULL, &error);
    g_autoptr(Budget) enough = budget_new((BudgetLimits){.cells = 15}, NULL, NULL);
    g_autoptr(Budget) too_few = budget_new((BudgetLimits){.cells = 14}, NULL, NULL);
    assert_true(answers(*state, query, enough, whole, ""));
    assert_false(answers(*state, query, too_few, whole, "would have 15 cells, and the limit is 14"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_limit_of_memory_gives_the_whole_answer_or_none),
        cmocka_unit_test(cancelling_at_any_moment_gives_the_whole_answer_or_none),
        cmocka_unit_test(a_query_stops_when_its_time_is_up_or_its_client_has_gone),
        cmocka_unit_test(the_cells_of_all_tables_count_together),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
