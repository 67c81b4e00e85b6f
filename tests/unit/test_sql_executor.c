/* The SQL executor is the cube's oracle, so its own answers are held against ones worked out by hand. */
#include "base/sql.h"
#include "query/output.h"
#include "query/sql/duck_executor.h"
#include "sample_model.h"

static const char MODEL[] =
    "cubes:\n"
    "  book:\n"
    "    kind: snapshots\n"
    "    date: day\n"
    "    key: [id]\n"
    "    columns: {day: date, id: integer, branch: text, owner: text, balance: 'decimal(18,2)',\n"
    "              dpd: integer, big: integer, rate: float}\n"
    "    feeds: {all: {files: '*.csv'}}\n"
    "    bands: {bucket: {of: dpd, from: [1, 31], labels: [Early, Late]}}\n"
    "    measures:\n"
    "      n: {count: rows}\n"
    "      rated: {count: rate}\n"
    "      balance: {sum: balance}\n"
    "      big: {sum: big}\n"
    "      late: {sum: balance, where: {dpd: {gt: 30}}}\n"
    "      late_rate: {average: rate, where: {dpd: {gt: 30}}}\n"
    "      par: {formula: late / balance}\n"
    "      mixed: {formula: big - balance + 0.005}\n"
    "      first: {min: owner}\n"
    "      late_owner: {max: owner, where: {dpd: {gt: 30}}}\n"
    "      flow: {sum: balance, over_time: sum}\n"
    "      owners_ever: {distinct: owner, over_time: sum}\n"
    "      mean: {sum: balance, over_time: average}\n"
    "      low: {sum: balance, over_time: min}\n"
    "      mean_rate: {average: rate, over_time: average}\n"
    "      worst_par: {formula: late / balance, over_time: max}\n"
    "      turnover: {formula: flow / balance}\n";

/* South closes after the first date, and the blank branch opens on the last. */
static const char ROWS[] =
    "CREATE TABLE book (day DATE, id BIGINT, branch VARCHAR, owner VARCHAR, balance DECIMAL(18,2),"
    "  dpd BIGINT, big BIGINT, rate DOUBLE);"
    "INSERT INTO book VALUES"
    " ('2026-11-30', 1, 'north', 'Zed', 100, 40, 0, 2),"
    " ('2026-11-30', 2, 'South', 'amy', 60, 0, 0, 6),"
    " ('2026-12-01', 1, 'north', 'Zed', 80, 0, 0, NULL),"
    " ('2026-12-02', 1, 'north', 'Zed', 30, 0, 9223372036854775807, 4),"
    " ('2026-12-02', 3, 'north', 'amy', 10, 31, 9223372036854775807, NULL),"
    " ('2026-12-02', 4, NULL, 'Amy', 0, NULL, 1, NULL)";

typedef struct {
    Model *model;
    Duck *duck;
    GArray *loaded;
} Fixture;

static int set_up(void **state)
{
    g_autoptr(GError) error = NULL;
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->model = model_parse("/", MODEL, &error);
    assert_no_error(error);
    fixture->duck = duck_open("", &error);
    assert_no_error(error);
    duck_run(fixture->duck, ROWS, &error);
    assert_no_error(error);
    fixture->loaded = g_array_new(FALSE, FALSE, sizeof(Date));
    for (Date date = date_from_civil((Civil){2026, 11, 30}); fixture->loaded->len < 3; date++)
        g_array_append_val(fixture->loaded, date);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    g_array_unref(fixture->loaded);
    duck_close(fixture->duck);
    model_free(fixture->model);
    g_free(fixture);
    return 0;
}

static void select_rows(G_GNUC_UNUSED const CubeModel *cube, const Date *dates, size_t n_dates, GString *sql,
                        G_GNUC_UNUSED void *data)
{
    g_string_append(sql, "FROM book WHERE false");
    for (size_t i = 0; i < n_dates; i++) {
        g_string_append(sql, " OR day = ");
        sql_text(sql, date_text(dates[i]).text);
    }
}

/* Both texts have ' for ". `expected` is the part of the reply from its rows on. */
static void assert_answer(void **state, const char *request_text, const char *expected)
{
    const Fixture *fixture = *state;
    g_autoptr(GError) error = NULL;
    json_auto_t *request = sample_json(request_text);
    g_autoptr(Rights) rights = rights_new(NULL, fixture->model->cubes->pdata[0], NULL);
    g_autoptr(Query) query = query_parse(rights, request, fixture->loaded, &error);
    assert_no_error(error);
    g_autoptr(Result) result =
        duck_execute(fixture->duck, query, &(RowSource){select_rows, NULL}, NULL, &error);
    assert_no_error(error);

    g_autoptr(GString) reply = g_string_new(NULL);
    output_result(reply, result, OUTPUT_JSON);
    g_autofree char *rows =
        g_strndup(strstr(reply->str, "\"rows\":") + strlen("\"rows\":"), strlen(expected));
    assert_string_equal(g_strdelimit(rows, "\"", '\''), expected);
}

static void a_cell_reads_its_last_date(void **state)
{
    assert_answer(state, "{'by': ['branch'], 'measures': ['balance']}", "[['north','40.00'],[null,'0.00']]");
    assert_answer(
        state, "{'by': ['day.month'], 'measures': ['balance'], 'totals': [[]]}",
        "[['2026-11','160.00'],['2026-12','40.00']],'count':2,'totals':[{'by':[],'rows':[['40.00']]}]");
    assert_answer(state, "{'measures': ['n'], 'where': {'branch': 'South'}}", "[],'count':0");
    assert_answer(state, "{'measures': ['n', 'mean'], 'where': {'day': {'gt': '2027-01-01'}}}",
                  "[],'count':0");
}

static void a_flow_makes_a_row_appear_beside_blanks(void **state)
{
    assert_answer(
        state, "{'by': ['branch'], 'measures': ['n', 'late', 'flow', 'turnover']}",
        "[['north',2,'10.00','220.00',5.5],['South',null,null,'60.00',null],[null,1,'0.00','0.00',null]]");
    assert_answer(state, "{'measures': ['owners_ever']}", "[[3]]");
}

static void a_fold_counts_an_empty_date_as_zero_and_leaves_out_a_blank(void **state)
{
    assert_answer(state, "{'by': ['branch'], 'measures': ['low', 'mean_rate', 'worst_par']}",
                  "[['north','40.00',3,1],['South','0.00',2,0],[null,'0.00',0,0]]");
    assert_answer(state, "{'by': ['day.month'], 'measures': ['mean']}", "[['2026-11',160],['2026-12',60]]");
}

static void unmatched_rows_give_zero_and_blanks_give_blank(void **state)
{
    assert_answer(state, "{'by': ['bucket'], 'measures': ['rated', 'late_rate', 'late_owner', 'par']}",
                  "[['Under 1',1,0,null,0],['Late',0,null,'amy',1],[null,0,0,null,null]]");
}

static void sums_are_exact_past_64_bits(void **state)
{
    assert_answer(state, "{'measures': ['big', 'mixed']}",
                  "[[18446744073709551615,'18446744073709551575.005']]");
    assert_answer(state, "{'measures': ['n'], 'having': {'big': {'gt': '18446744073709551614'}}}", "[[3]]");
    assert_answer(state, "{'measures': ['n'], 'having': {'big': {'gt': '18446744073709551615'}}}", "[]");
}

static void text_is_ordered_by_lower_case_and_then_bytes(void **state)
{
    assert_answer(state, "{'by': ['owner']}", "[['Amy'],['amy'],['Zed']]");
    assert_answer(state, "{'list': ['owner'], 'order': ['-owner']}", "[['Zed'],['amy'],['Amy']]");
    assert_answer(state, "{'by': ['branch'], 'measures': ['first']}", "[['north','amy'],[null,'Amy']]");
    assert_answer(state, "{'by': ['owner'], 'where': {'owner': {'gt': 'Amy'}}}", "[['amy'],['Zed']]");
    assert_answer(state, "{'by': ['owner'], 'where': {'owner': {'gt': 'Amy', 'lte': 'amy'}}}", "[['amy']]");
    assert_answer(state, "{'by': ['owner'], 'where': {'owner': {'contains': 'M'}}}", "[['Amy'],['amy']]");
}

static void not_keeps_blanks(void **state)
{
    assert_answer(state, "{'list': ['id'], 'where': {'dpd': {'not': 0}}}", "[[3],[4]]");
    assert_answer(state, "{'list': ['id'], 'where': {'dpd': {'not': [0, null]}}}", "[[3]]");
}

static void having_makes_no_row_appear_and_spares_totals(void **state)
{
    assert_answer(state,
                  "{'by': ['branch'], 'measures': ['n'], 'having': {'flow': {'gt': 50}}, 'totals': [[]]}",
                  "[['north',2]],'count':1,'totals':[{'by':[],'rows':[[3]]}]");
}

static void count_ignores_the_page(void **state)
{
    assert_answer(state,
                  "{'by': ['id'], 'measures': ['balance'], 'order': ['balance'], 'offset': 1, 'limit': 1}",
                  "[[3,'10.00']],'count':3");
    assert_answer(state, "{'by': ['id'], 'offset': 9223372036854775}", "[],'count':3");
    assert_answer(state, "{'by': ['id'], 'limit': 0}", "[],'count':3");
    assert_answer(state, "{'list': ['id'], 'dates': 'all', 'limit': 2}", "[[1],[2]],'count':6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cell_reads_its_last_date),
        cmocka_unit_test(a_flow_makes_a_row_appear_beside_blanks),
        cmocka_unit_test(a_fold_counts_an_empty_date_as_zero_and_leaves_out_a_blank),
        cmocka_unit_test(unmatched_rows_give_zero_and_blanks_give_blank),
        cmocka_unit_test(sums_are_exact_past_64_bits),
        cmocka_unit_test(text_is_ordered_by_lower_case_and_then_bytes),
        cmocka_unit_test(not_keeps_blanks),
        cmocka_unit_test(having_makes_no_row_appear_and_spares_totals),
        cmocka_unit_test(count_ignores_the_page),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
