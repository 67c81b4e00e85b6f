#include "sample_model.h"

/* A model whose measure `m` has this definition. */
static Model *model_with(const char *definition)
{
    g_autofree char *sections = g_strdup_printf("    measures:\n"
                                                "      m: {%s}\n"
                                                "      n: {count: rows}\n"
                                                "      balance: {sum: balance}\n"
                                                "      all fees: {sum: fee, over_time: sum}\n"
                                                "      mean: {sum: balance, over_time: average}\n"
                                                "      late: {sum: balance, where: {dpd: {gt: 30}}}\n"
                                                "      par: {formula: late / balance}\n",
                                                definition);
    return sample_model(sections);
}

static const Measure *measure(const Model *model, const char *name)
{
    return cube_model_measure(model->cubes->pdata[0], name, NULL);
}

static void append_bracketed(GString *out, const Formula *formula)
{
    if (formula->kind == FORMULA_NUMBER) {
        value_append(out, formula->type, &formula->number);
    } else if (formula->kind == FORMULA_MEASURE) {
        g_string_append(out, formula->measure->name);
    } else {
        append_bracketed(g_string_append_c(out, '('), formula->left);
        append_bracketed(g_string_append_c(out, "+-*/"[formula->kind - FORMULA_ADD]), formula->right);
        g_string_append_c(out, ')');
    }
}

static void formulas_bind_as_in_arithmetic(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        {"formula: n + n * 2", "(n+(n*2))"},           {"formula: n - 1 - 2", "((n-1)-2)"},
        {"formula: n / 2 / 3 * 4", "(((n/2)/3)*4)"},   {"formula: (n+1)*.50", "((n+1)*0.50)"},
        {"formula: -n * 2 - -1", "(((0-n)*2)-(0-1))"}, {"formula: par + \"all fees\"", "(par+all fees)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Model) model = model_with(cases[i][0]);
        g_autoptr(GString) shown = g_string_new(NULL);
        append_bracketed(shown, measure(model, "m")->formula);
        assert_string_equal(shown->str, cases[i][1]);
    }
}

static void a_measure_has_the_type_and_dates_that_it_implies(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *definition;
        TypeKind type;
        int precision, scale;
        OverTime over_time;
        bool reads_all;
    } cases[] = {
        {"count: region", TYPE_INTEGER, 0, 0, OVER_TIME_LAST, false},
        {"sum: balance", TYPE_DECIMAL, 38, 2, OVER_TIME_LAST, false},
        {"max: balance", TYPE_DECIMAL, 12, 2, OVER_TIME_LAST, false},
        {"average: dpd", TYPE_FLOAT, 0, 0, OVER_TIME_LAST, false},
        {"sum: dpd, over_time: sum", TYPE_INTEGER, 0, 0, OVER_TIME_POOL, true},
        {"distinct: id, over_time: sum", TYPE_INTEGER, 0, 0, OVER_TIME_POOL, true},
        {"distinct: id, over_time: max", TYPE_INTEGER, 0, 0, OVER_TIME_MAX, true},
        {"max: balance, over_time: sum", TYPE_DECIMAL, 38, 2, OVER_TIME_SUM, true},
        {"min: dpd, over_time: min", TYPE_INTEGER, 0, 0, OVER_TIME_MIN, true},
        {"min: opened, over_time: min", TYPE_DATE, 0, 0, OVER_TIME_POOL, true},
        {"count: rows, over_time: average", TYPE_FLOAT, 0, 0, OVER_TIME_AVERAGE, true},
        {"formula: n - 1", TYPE_INTEGER, 0, 0, OVER_TIME_OPERANDS, false},
        {"formula: n + 0.125", TYPE_DECIMAL, 38, 3, OVER_TIME_OPERANDS, false},
        {"formula: balance - \"all fees\"", TYPE_DECIMAL, 38, 4, OVER_TIME_OPERANDS, true},
        {"formula: balance * 2", TYPE_FLOAT, 0, 0, OVER_TIME_OPERANDS, false},
        {"formula: balance - mean", TYPE_FLOAT, 0, 0, OVER_TIME_OPERANDS, true},
        {"formula: balance - mean, over_time: last", TYPE_DECIMAL, 38, 2, OVER_TIME_LAST, false},
        {"formula: balance - mean, over_time: sum", TYPE_DECIMAL, 38, 2, OVER_TIME_SUM, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Model) model = model_with(cases[i].definition);
        const Measure *m = measure(model, "m");
        if (m->type.kind != cases[i].type || m->type.precision != cases[i].precision ||
            m->type.scale != cases[i].scale || m->over_time != cases[i].over_time ||
            measure_reads_all_dates(m) != cases[i].reads_all)
            fail_msg("{%s} is not as expected", cases[i].definition);
    }
}

static void assert_where(const Measure *measure, const char *expected)
{
    json_auto_t *actual = condition_to_json(measure->where);
    json_auto_t *wanted = sample_json(expected);
    assert_true(json_equal(actual, wanted));
}

static void a_formulas_where_narrows_copies_of_its_operands(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = model_with("formula: par, where: {id: 007}");
    const Formula *par = measure(model, "m")->formula->measure->formula;
    assert_null(measure(model, "m")->where);
    assert_where(par->left->measure, "{'dpd': {'gt': 30}, 'id': '007'}");
    assert_where(par->right->measure, "{'id': '007'}");
    assert_where(measure(model, "late"), "{'dpd': {'gt': 30}}");
    assert_null(measure(model, "balance")->where);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_bind_as_in_arithmetic),
        cmocka_unit_test(a_measure_has_the_type_and_dates_that_it_implies),
        cmocka_unit_test(a_formulas_where_narrows_copies_of_its_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
