#include "sample_query.h"

#include <string.h>

static const char LOADED[] = "2026-09-30 2026-10-01 2026-10-30 2026-11-01 2026-11-30 2026-12-01";

/* As MMDD. */
static void append_dates(GString *out, const GArray *dates)
{
    for (guint i = 0; i < dates->len; i++) {
        Civil civil = date_to_civil(g_array_index(dates, Date, i));
        g_string_append_printf(out, "%s%02d%02d", i ? " " : "", civil.month, civil.day);
    }
}

typedef struct {
    const char *query;
    const char *cells; /* each in brackets, and a slash before those of each total */
    const char *dates;
} DateCase;

static void assert_dates(const Model *model, const DateCase *cases, size_t count)
{
    for (const DateCase *expected = cases; expected < cases + count; expected++) {
        g_autoptr(Query) query = sample_query(model, LOADED, expected->query);
        g_autoptr(GString) cells = g_string_new(NULL);
        g_autoptr(GString) dates = g_string_new(NULL);
        for (guint i = 0; i < query->groupings->len; i++) {
            const Grouping *grouping = query->groupings->pdata[i];
            g_string_append(cells, i ? "/" : "");
            for (guint j = 0; j < grouping->cells->len; j++) {
                append_dates(g_string_append_c(cells, '['),
                             g_array_index(grouping->cells, DateCell, j).dates);
                g_string_append_c(cells, ']');
            }
        }
        append_dates(dates, query->dates);
        if (!g_str_equal(cells->str, expected->cells) || !g_str_equal(dates->str, expected->dates))
            fail_msg("%s has the cells %s and reads %s", expected->query, cells->str, dates->str);
    }
}

#define EVERY "0930 1001 1030 1101 1130 1201"

static void a_snapshot_cell_ends_on_its_latest_allowed_date(void **state)
{
    const DateCase cases[] = {
        {"'measures': ['balance'], 'by': ['region', 'opened.month']", "[" EVERY "]", "1201"},
        {"'measures': ['balance'], 'by': ['as_of']", "[0930][1001][1030][1101][1130][1201]", EVERY},
        {"'measures': ['balance'], 'by': ['as_of.month']", "[0930][1001 1030][1101 1130][1201]",
         "0930 1030 1130 1201"},
        {"'measures': ['balance'], 'by': ['as_of.day']", "[0930 1030 1130][1001 1101 1201]", "1130 1201"},
        {"'measures': ['balance'], 'by': ['as_of.day', 'as_of.quarter']", "[0930][1001 1101 1201][1030 1130]",
         "0930 1130 1201"},
        {"'measures': ['balance'], 'by': ['era']", "[0930 1001 1030 1101][1130 1201]", "1101 1201"},
        {"'measures': ['balance'], 'by': ['era', 'as_of.month'], 'where': {'as_of': {'gt': '2026-10-01'}},"
         "'totals': [['era'], []]",
         "[1030][1101][1130][1201]/[1030 1101][1130 1201]/[1030 1101 1130 1201]", "1030 1101 1130 1201"},
    };
    assert_dates(*state, cases, G_N_ELEMENTS(cases));
}

static void tests_of_the_date_choose_among_loaded_dates(void **state)
{
    const DateCase cases[] = {
        {"'by': ['id'], 'where': {'as_of': '2026-10-30'}", "[1030]", "1030"},
        {"'by': ['id'], 'where': {'as_of': {'lte': '2026-10-31'}}", "[0930 1001 1030]", "1030"},
        {"'by': ['id'], 'where': {'as_of': ['2026-10-01', '2026-10-02', null]}", "[1001]", "1001"},
        {"'by': ['id'], 'where': {'as_of': {'not': '2026-12-25'}, 'era': 'New'}", "[1130 1201]", "1201"},
        {"'by': ['id'], 'where': {'all': [{'as_of.day': 1}, {'era': 'Old'}]}", "[1001 1101]", "1101"},
        {"'by': ['id'], 'where': {'as_of.month': '2026-08'}, 'totals': [[]]", "/", ""},
        {"'by': ['id'], 'where': {'as_of': null}", "", ""},
    };
    assert_dates(*state, cases, G_N_ELEMENTS(cases));
}

static void all_dates_are_read_only_when_something_needs_them(void **state)
{
    const DateCase cases[] = {
        {"'measures': ['ticket', 'closing_yield']", "[" EVERY "]", "1201"},
        {"'measures': ['balance', 'fees']", "[" EVERY "]", EVERY},
        {"'measures': ['yield']", "[" EVERY "]", EVERY},
        {"'measures': ['balance'], 'having': {'any': [{'yield': {'not': 0}}]}", "[" EVERY "]", EVERY},
        {"'by': ['region'], 'dates': 'all'", "[" EVERY "]", EVERY},
        {"'list': ['as_of', 'id']", "[1201]", "1201"},
        {"'list': ['id'], 'where': {'era': 'Old'}", "[1101]", "1101"},
        {"'list': ['as_of'], 'where': {'era': 'New'}, 'dates': 'all'", "[1130 1201]", "1130 1201"},
        {"'list': ['id'], 'where': {'as_of.year': '2025'}", "", ""},
    };
    assert_dates(*state, cases, G_N_ELEMENTS(cases));
}

static void events_read_every_allowed_date(void **state)
{
    const DateCase cases[] = {
        {"'cube': 'sales', 'measures': ['amount'], 'by': ['day.quarter']", "[0930][1001 1030 1101 1130 1201]",
         EVERY},
        {"'cube': 'sales', 'measures': ['latest']", "[" EVERY "]", "1201"},
        {"'cube': 'sales', 'by': ['shop']", "[" EVERY "]", EVERY},
        {"'cube': 'sales', 'list': ['shop'], 'where': {'day.month': '2026-10'}", "[1001 1030]", "1001 1030"},
        {"'cube': 'sales', 'measures': ['amount'], 'where': {'day': '2026-10-02'}", "", ""},
        {"'cube': 'sales', 'measures': ['amount'], 'where': {'any': [{'day.day': 1}]}", "[" EVERY "]", EVERY},
    };
    assert_dates(*state, cases, G_N_ELEMENTS(cases));
}

static void only_the_outermost_date_tests_leave_where(void **state)
{
    g_autoptr(Query) query = sample_query(*state, LOADED,
                                          "'cube': 'sales', 'by': ['shop'], 'where': "
                                          "{'day.year': '2026', 'any': [{'day.day': 1}, {'shop': 'A'}]}");
    json_auto_t *left = condition_to_json(query->where);
    json_auto_t *expected = sample_json("{'any': [{'day.day': 1}, {'shop': 'A'}]}");
    assert_true(json_equal(left, expected));
}

static void a_cube_with_no_dates_has_no_cells(void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Query) query = sample_query_try(*state, "", "'list': ['id']", NULL);
    assert_int_equal(query->dates->len, 0);
    assert_null(sample_query_try(*state, "", "'list': ['id'], 'where': {'as_of': '2026-10-01'}", &error));
    assert_refused(error, DAYBOOK_ERROR_QUERY, "nor is any other date", "refresh");
}

static void append_order(GString *out, const Grouping *grouping)
{
    for (guint i = 0; i < grouping->order->len; i++) {
        const OrderKey *key = &g_array_index(grouping->order, OrderKey, i);
        g_string_append_printf(out, "%s%s%s ", key->descending ? "-" : "", key->measure ? "#" : "",
                               key->measure ? key->measure->name : key->field->name);
    }
}

static void every_table_has_a_complete_order(void **state)
{
    /* A measure is marked with #. */
    const char *cases[][2] = {
        {"'by': ['region', 'bucket'], 'measures': ['balance']", "region bucket "},
        {"'by': ['balance'], 'measures': ['balance'], 'order': ['-balance', 'balance']",
         "-#balance balance "},
        {"'by': ['region', 'bucket'], 'measures': ['ticket'], 'order': ['-bucket', 'ticket'],"
         "'totals': [['region'], []]",
         "-bucket #ticket region / #ticket region / #ticket "},
        {"'list': ['balance']", "as_of kind id "},
        {"'list': ['balance'], 'order': ['-balance', '-id']", "-balance -id as_of kind "},
        {"'cube': 'sales', 'list': ['shop', 'amount'], 'order': ['-amount']", "-amount day shop "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Query) query = sample_query(*state, LOADED, cases[i][0]);
        g_autoptr(GString) order = g_string_new(NULL);
        for (guint j = 0; j < query->groupings->len; j++)
            append_order(g_string_append(order, j ? "/ " : ""), query->groupings->pdata[j]);
        assert_string_equal(order->str, cases[i][1]);
    }
}

static void options_are_read(void **state)
{
    g_autoptr(Query) plain = sample_query(*state, LOADED, "'by': ['id'], 'where': null, 'store': 'current'");
    assert_true(plain->offset == 0 && plain->limit == QUERY_NO_LIMIT && !plain->skip_cache);
    g_autoptr(Query) paged =
        sample_query(*state, LOADED, "'by': ['id'], 'offset': 5, 'limit': 0, 'skip': ['aggregates']");
    assert_true(paged->offset == 5 && paged->limit == 0 && paged->skip_aggregates && !paged->skip_cache);
}

static void a_wrong_query_names_its_cause(void **state)
{
    const char *cases[][3] = {
        {"'cube': 'boko'", "unknown cube", "\"book\""},
        {"'cube': null", "must name its cube", NULL},
        {"'measure': ['balance']", "unknown query key \"measure\"", "\"measures\""},
        {"'by': []", "asks for nothing", NULL},
        {"'by': 'region'", "takes a list of names", NULL},
        {"'by': ['id', 'id']", "names \"id\" twice", NULL},
        {"'measures': ['balanse']", "unknown measure", "\"balance\""},
        {"'measures': ['dpd']", "unknown measure", "is a field"},
        {"'by': ['id'], 'having': {'dpd': 1}", "unknown measure", NULL},
        {"'by': ['id'], 'totals': ['id']", "a list of lists", NULL},
        {"'by': ['id'], 'totals': [['region']]", "not in \"by\"", NULL},
        {"'by': ['id'], 'order': ['-balance']", "not a column of the result", NULL},
        {"'by': ['region'], 'order': ['regoin']", "unknown column", "\"region\""},
        {"'list': ['id'], 'measures': ['balance']", "cannot have \"measures\"", NULL},
        {"'list': []", "names no field", NULL},
        {"'list': ['id'], 'limit': -1", "whole number", NULL},
        {"'list': ['id'], 'offset': 1.5", "whole number", NULL},
        {"'list': ['id'], 'skip': ['cash']", "unknown value of \"skip\"", "\"cache\""},
        {"'list': ['id'], 'dates': '2026-10-01'", "\"dates\"", "\"as_of\" in `where`"},
        {"'measures': ['balance'], 'dates': 'all'", "cannot go with measures", "over_time"},
        {"'list': ['id'], 'where': {'as_of': '2026-10-25'}", "nearest loaded date is 2026-10-30", NULL},
        {"'list': ['id'], 'where': {'as_of': ['2026-10-31']}", "nearest loaded date is 2026-10-30", NULL},
        {"'list': ['id'], 'where': {'as_of': '2027-01-01'}", "nearest loaded date is 2026-12-01", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(sample_query_try(*state, LOADED, cases[i][0], &error));
        assert_refused(error, DAYBOOK_ERROR_QUERY, cases[i][1], cases[i][2]);
    }
}

static void assert_not_json(const char *text, DaybookError code, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(query_read_json(text, strlen(text), &error));
    assert_refused(error, code, cause, NULL);
}

static void a_request_is_json_within_limits(G_GNUC_UNUSED void **state)
{
    g_autofree char *deep = repeated("", "[", 101, "");
    g_autofree char *large = g_strnfill(QUERY_MAX_BYTES + 1, ' ');
    assert_not_json("{\"by\":\n[region]}", DAYBOOK_ERROR_QUERY, "not valid JSON: line 2");
    assert_not_json("{\"by\": 1, \"by\": 2}", DAYBOOK_ERROR_QUERY, "duplicate");
    assert_not_json("\"\\", DAYBOOK_ERROR_QUERY, "not valid JSON");
    assert_not_json(deep, DAYBOOK_ERROR_LIMIT, "nested more than 100 deep");
    assert_not_json(large, DAYBOOK_ERROR_LIMIT, "larger than 16 MB");

    json_auto_t *text = sample_json("'\\' 12345678901234567890 ['");
    assert_string_equal(json_string_value(text), "\" 12345678901234567890 [");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_cell_ends_on_its_latest_allowed_date),
        cmocka_unit_test(tests_of_the_date_choose_among_loaded_dates),
        cmocka_unit_test(all_dates_are_read_only_when_something_needs_them),
        cmocka_unit_test(events_read_every_allowed_date),
        cmocka_unit_test(only_the_outermost_date_tests_leave_where),
        cmocka_unit_test(a_cube_with_no_dates_has_no_cells),
        cmocka_unit_test(every_table_has_a_complete_order),
        cmocka_unit_test(options_are_read),
        cmocka_unit_test(a_wrong_query_names_its_cause),
        cmocka_unit_test(a_request_is_json_within_limits),
    };
    return cmocka_run_group_tests(tests, sample_model_setup, sample_model_teardown);
}
