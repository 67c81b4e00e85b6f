#include "model/condition_parse.h"
#include "sample_model.h"

static Condition *parse_json(const Model *model, const json_t *json, GError **error)
{
    ConditionParser parser = {.cube = model->cubes->pdata[0], .use = CONDITION_FOR_WHERE};
    return condition_parse(&parser, json, error);
}

static Condition *parse(const Model *model, const char *text)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *json = sample_json(text);
    Condition *condition = parse_json(model, json, &error);
    assert_no_error(error);
    return condition;
}

typedef struct {
    char name;
    Value region, dpd;
} Row;

static Value value_in_row(const Condition *leaf, void *data)
{
    const Row *row = data;
    return field_value(leaf->field, leaf->field->column->type.kind == TYPE_TEXT ? &row->region : &row->dpd);
}

static void assert_passes(const Condition *condition, const char *expected)
{
    Row rows[] = {{'a', VALUE_TEXT("North"), VALUE_NUMBER(0)},
                  {'b', VALUE_TEXT("north"), VALUE_NUMBER(30)},
                  {'c', VALUE_TEXT("Île"), VALUE_NUMBER(31)},
                  {'d', VALUE_TEXT(""), VALUE_NUMBER(-1)},
                  {'e', VALUE_NONE, VALUE_NONE}};
    g_autoptr(GString) passed = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (condition_holds(condition, value_in_row, &rows[i]))
            g_string_append_c(passed, rows[i].name);
    assert_string_equal(passed->str, expected);
}

static void conditions_choose_rows_also_once_written_out(void **state)
{
    const char *cases[][2] = {
        {"{}", "abcde"},
        {"{'region': 'North'}", "a"},
        {"{'region': ''}", "d"},
        {"{'region': null}", "e"},
        {"{'region': {'is': 'blank'}}", "e"},
        {"{'region': []}", ""},
        {"{'region': ['Île', null, 'North', 'Île']}", "ace"},
        {"{'region': ['north', {'is': 'blank'}]}", "be"},
        {"{'region': {'not': 'North'}}", "bcde"},
        {"{'region': {'not': null}}", "abcd"},
        {"{'region': {'not': ['North', null]}}", "bcd"},
        {"{'region': {'not': []}}", "abcde"},
        {"{'region': {'contains': 'ORT'}}", "ab"},
        {"{'region': {'starts': 'îL'}}", "c"},
        {"{'region': {'not': {'starts': 'n'}}}", "cde"},
        {"{'dpd': {'gt': 0, 'lte': 30}}", "b"},
        {"{'dpd': {'not': {'gte': 0, 'lt': 31}}}", "cde"},
        {"{'dpd': {'not': {'not': 0}}}", "a"},
        {"{'dpd': ['30', 0.0, 30.5]}", "ab"},
        {"{'dpd': {'gte': 30.5}}", "c"},
        {"{'dpd': {'lt': 30.5}}", "abd"},
        {"{'dpd': {'gt': -0.5}}", "abc"},
        {"{'dpd': {'lte': -0.5}}", "d"},
        {"{'dpd': {'lt': 1e30, 'gt': -1e30}}", "abcd"},
        {"{'dpd': {'gte': 99999999999999999999999999999999999999999}}", ""},
        {"{'bucket': ['Late', 'Under 0']}", "cd"},
        {"{'bucket': {'gte': 'Early'}}", "bc"},
        {"{'any': []}", ""},
        {"{'any': [{'dpd': 31}, {'region': {'starts': 'n'}, 'dpd': 0}]}", "ac"},
        {"{'all': [{'dpd': {'gte': 0}}, {'any': [{'dpd': 0}, {'dpd': -1}]}]}", "a"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Condition) condition = parse(*state, cases[i][0]);
        assert_passes(condition, cases[i][1]);
        json_auto_t *written = condition_to_json(condition);
        g_autoptr(Condition) again = parse_json(*state, written, NULL);
        assert_passes(again, cases[i][1]);
    }
}

static void values_take_their_fields_type_exactly(void **state)
{
    const char *cases[][2] = {
        {"{'balance': 0.1}", "{'balance': '0.10'}"},
        {"{'balance': '5.00E+05'}", "{'balance': '500000.00'}"},
        {"{'balance': '1.005'}", "{'any': []}"},
        {"{'balance': {'gte': '1.005'}}", "{'balance': {'gt': '1.00'}}"},
        {"{'balance': {'lt': 1e10}}", "{'balance': {'lte': '9999999999.99'}}"},
        {"{'balance': {'gt': '-1e9999'}}", "{'balance': {'gte': '-9999999999.99'}}"},
        {"{'balance': {'gte': 1.0000000000000000001}}", "{'balance': {'gt': '1.00'}}"},
        {"{'fee': 90071992547409.9301}", "{'fee': '90071992547409.9301'}"},
        {"{'dpd': 9223372036854775807}", "{'dpd': '9223372036854775807'}"},
        {"{'dpd': {'lt': -9223372036854775808}}", "{'dpd': {'lt': '-9223372036854775807'}}"},
        {"{'rate': 0.1970394817861629}", "{'rate': 0.197039481786162900}"},
        {"{'id': [7, '007']}", "{'id': ['007', '7']}"},
        {"{'ever_late': 'true'}", "{'ever_late': true}"},
        {"{'opened.year': 2026}", "{'opened.year': '2026'}"},
        {"{'opened.quarter': '2026-Q4', 'seen.month': '2026-01'}",
         "{'opened.quarter': '2026-Q4', 'seen.month': '2026-01'}"},
        {"{'seen': ['1969-12-31T23:59:59.5', '2026-12-30']}",
         "{'seen': ['1969-12-31 23:59:59.500000', '2026-12-30 00:00:00']}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Condition) condition = parse(*state, cases[i][0]);
        g_autofree char *proper = g_strdelimit(g_strdup(cases[i][1]), "'", '"');
        json_auto_t *expected = json_loads(proper, 0, NULL);
        json_auto_t *actual = condition_to_json(condition);
        if (!json_equal(actual, expected))
            fail_msg("%s was read as %s", cases[i][0], json_dumps(actual, 0));
    }
}

static void assert_not_parsed(const Model *model, const char *text, DaybookError code, const char *cause,
                              const char *hint)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *json = sample_json(text);
    assert_null(parse_json(model, json, &error));
    assert_refused(error, code, cause, hint);
}

static void a_wrong_condition_names_its_cause(void **state)
{
    const char *cases[][3] = {
        {"[]", "must map names", NULL},
        {"{'regoin': 1}", "unknown field \"regoin\"", "\"region\""},
        {"{'contracts': 1}", "unknown field", "is a measure"},
        {"{'dpd': {'gtt': 1}}", "on \"dpd\": unknown test \"gtt\"", "\"gt\""},
        {"{'dpd': {'gt': null}}", "not null", NULL},
        {"{'dpd': [[1]]}", "expected one value", NULL},
        {"{'dpd': true}", "is not a number", NULL},
        {"{'dpd': {'contains': '1'}}", "only text", NULL},
        {"{'balance': '12,5'}", "\"12,5\" is not a number", NULL},
        {"{'rate': 'NaN'}", "is not a number", NULL},
        {"{'id': 1.5}", "expected text", "quotes"},
        {"{'opened': '2026-02-29'}", "is not a date", NULL},
        {"{'opened.quarter': '2026-Q5'}", "is not a quarter", "2026-Q4"},
        {"{'opened.month': 12}", "is not a month", "2026-12"},
        {"{'seen': '2026-12-30 24:00'}", "is not a timestamp", NULL},
        {"{'bucket': 'late'}", "unknown band label", "\"Late\""},
        {"{'any': {'dpd': 1}}", "takes a list", NULL},
        {"{'any': [{'all': [{'era': 'New'}]}]}", "may not appear in \"any\"", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_not_parsed(*state, cases[i][0], DAYBOOK_ERROR_QUERY, cases[i][1], cases[i][2]);
}

static void a_list_may_hold_100000_values(void **state)
{
    g_autoptr(GString) text = g_string_new("{'dpd': [");
    for (int i = 99999; i > 0; i--)
        g_string_append_printf(text, "%d, ", i * 2);
    g_autofree char *most = g_strconcat(text->str, "-1]}", NULL);
    g_autofree char *more = g_strconcat(text->str, "-1, 0]}", NULL);
    g_autoptr(Condition) condition = parse(*state, most);
    assert_passes(condition, "bd");
    assert_not_parsed(*state, more, DAYBOOK_ERROR_LIMIT, "more than 100000 values", NULL);
}

static void nesting_and_size_have_limits(void **state)
{
    g_autofree char *opening = repeated("{'dpd': ", "{'not': ", 33, "1");
    g_autofree char *deep = repeated(opening, "}", 34, "");
    g_autofree char *wide = repeated("{'any': [", "{'dpd': 1}, ", 10000, "{}]}");
    assert_not_parsed(*state, deep, DAYBOOK_ERROR_LIMIT, "more than 32 deep", NULL);
    assert_not_parsed(*state, wide, DAYBOOK_ERROR_LIMIT, "more than 20000 parts", NULL);
}

static bool described_alike(const Model *model_a, const char *a, const Model *model_b, const char *b)
{
    g_autoptr(Condition) first = parse(model_a, a);
    g_autoptr(Condition) second = parse(model_b, b);
    g_autoptr(GString) first_text = g_string_new(NULL);
    g_autoptr(GString) second_text = g_string_new(NULL);
    condition_describe(first_text, first);
    condition_describe(second_text, second);
    return g_string_equal(first_text, second_text);
}

static void a_description_changes_with_the_meaning(void **state)
{
    const Model *model = *state;
    g_autoptr(Model) moved =
        sample_model("    bands: {bucket: {of: dpd, from: [0, 1, 61], labels: [Current, Early, Late]}}\n");
    assert_true(described_alike(model, "{'dpd': [2, 1]}", moved, "{'dpd': ['1', 2.0]}"));
    assert_false(described_alike(model, "{'bucket': 'Late'}", moved, "{'bucket': 'Late'}"));
    assert_false(described_alike(model, "{'id': ['a', 'b']}", model, "{'id': 'a 1:b'}"));
    assert_false(described_alike(model, "{'id': ''}", model, "{'id': null}"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditions_choose_rows_also_once_written_out),
        cmocka_unit_test(values_take_their_fields_type_exactly),
        cmocka_unit_test(a_wrong_condition_names_its_cause),
        cmocka_unit_test(a_list_may_hold_100000_values),
        cmocka_unit_test(nesting_and_size_have_limits),
        cmocka_unit_test(a_description_changes_with_the_meaning),
    };
    return cmocka_run_group_tests(tests, sample_model_setup, sample_model_teardown);
}
