/* Both engines share the steps, so every date here is worked out by hand. */
#include "sample_query.h"

static const char LOADED[] =
    "2026-10-02 2026-10-15 2026-10-30 2026-10-31 2026-11-02 2026-11-17 2026-11-30 2026-12-01 2026-12-15";

static OtherDate other_date_of(const char *text, GArray *loaded)
{
    g_autoptr(GError) error = NULL;
    OtherDate other = {.loaded = loaded};
    other_date_parse(text, &other, &error);
    assert_no_error(error);
    return other;
}

static void a_last_day_steps_to_a_last_day_and_others_clamp(G_GNUC_UNUSED void **state)
{
    const char *const cases[][3] = {
        {"2026-11-30", "-1m", "2026-10-31"}, {"2026-12-31", "-1m", "2026-11-30"},
        {"2026-12-30", "-1m", "2026-11-30"}, {"2026-11-29", "-1m", "2026-10-29"},
        {"2026-03-30", "-1m", "2026-02-28"}, {"2026-02-28", "+1m", "2026-03-31"},
        {"2024-02-28", "+1m", "2024-03-28"}, {"2024-01-30", "+1m", "2024-02-29"},
        {"2024-02-29", "-1y", "2023-02-28"}, {"2025-02-28", "-1y", "2024-02-29"},
        {"2024-02-28", "+1y", "2025-02-28"}, {"2026-01-15", "-13m", "2024-12-15"},
        {"2024-03-01", "-1d", "2024-02-29"}, {"2026-12-28", "+7d", "2027-01-04"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        OtherDate step = other_date_of(cases[i][1], NULL);
        assert_string_equal(date_text(other_date_step(&step, sample_date(cases[i][0]))).text, cases[i][2]);
    }
}

static void a_gap_falls_back_five_days_but_never_to_the_start(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) loaded =
        sample_dates("0001-01-01 2026-11-05 2026-11-06 2026-11-09 2026-11-20 2026-12-04");
    const char *const cases[][3] = {
        {"2026-11-09", "-1d", "2026-11-06"},
        {"2026-11-06", "+3d", "2026-11-09"},
        {"2026-11-20", "-6d", "2026-11-09"},
        {"2026-11-20", "-5d", "none"},
        {"2026-11-06", "+1d", "none"},
        {"2026-11-05", "+2d", "2026-11-06"},
        {"2026-12-04", "-1m", "none"},
        {"2026-11-05", "+1m", "none"},
        {"0001-01-01", "-1m", "none"},
        {"0001-01-01", "-50y", "none"},
        {"2026-11-06", "2026-11-06", "2026-11-06"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        OtherDate other = other_date_of(cases[i][1], loaded);
        Date to = 0;
        bool is_found = other_date_from(&other, sample_date(cases[i][0]), &to);
        DateText found = date_text(to);
        assert_string_equal(is_found ? found.text : "none", cases[i][2]);
    }
}

static void append_days(GString *out, const GArray *dates)
{
    for (guint i = 0; i < dates->len; i++)
        g_string_append_printf(out, "%s%s", i ? " " : "", date_text(g_array_index(dates, Date, i)).text + 5);
}

static void a_step_moves_the_calendar_days_of_a_cell(void **state)
{
    /* For each cell, its last date then and all its dates then. */
    const char *const cases[][2] = {
        {"'measures': ['fees@-1m'], 'by': ['as_of.month']", "-[] 10-31[10-02 10-15 10-30 10-31] -[11-02] "},
        {"'measures': ['fees@+1m'], 'by': ['as_of.month']", "11-30[11-02 11-17 11-30] -[12-01 12-15] -[] "},
        {"'measures': ['fees@-1m']", "-[10-02 10-15 10-30 10-31 11-02] "},
        {"'measures': ['fees@+2d']", "-[10-15 10-30 10-31 11-02 11-17 11-30 12-01 12-15] "},
        {"'measures': ['fees@+2d'], 'where': {'as_of': {'gte': '2026-09-01', 'lt': '2026-10-10'}}",
         "-[10-02] "},
        {"'measures': ['fees@-1m'], 'where': {'as_of': '2026-11-17'}", "10-15[10-15] "},
        {"'measures': ['fees@-1m'], 'where': {'as_of': ['2026-11-02', '2026-11-30']}", "10-31[10-02 10-31] "},
        {"'measures': ['fees@-1m'], 'by': ['as_of.day'], 'where': {'as_of.day': [2, 30]}",
         "10-02[10-02 11-02] 10-31[10-31] "},
        {"'measures': ['fees@2026-10-15'], 'by': ['era']", "10-15[10-15] 10-15[10-15] "},
        {"'cube': 'sales', 'measures': ['amount@-1m'], 'where': {'day': '2026-11-17'}", "10-15[] "},
        {"'cube': 'sales', 'measures': ['amount@-1m'], 'where': {'day.month': '2026-11'}",
         "10-31[10-02 10-15 10-30 10-31] "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Query) query = sample_query(*state, LOADED, cases[i][0]);
        g_autoptr(GString) found = g_string_new(NULL);
        const GArray *cells = ((const Grouping *)query->groupings->pdata[0])->cells;
        for (guint c = 0; c < cells->len; c++) {
            const DatesThen *then = &g_array_index(g_array_index(cells, DateCell, c).then, DatesThen, 0);
            g_string_append_printf(found, "%s[", then->has_last ? date_text(then->last).text + 5 : "-");
            append_days(found, then->dates);
            g_string_append(found, "] ");
        }
        assert_string_equal(found->str, cases[i][1]);
    }
}

#define ON_30_NOVEMBER ", 'where': {'as_of.month': '2026-11'}"

static void the_reply_names_the_other_dates_that_are_read(void **state)
{
    const char *const cases[][2] = {
        {"'by': ['as_of@-1m']" ON_30_NOVEMBER, "10-31 11-30"},
        {"'list': ['id'], 'order': ['dpd@2026-10-02']", "10-02 12-15"},
        {"'list': ['id'], 'where': {'any': [{'as_of@-14d': null}]}", "12-01 12-15"},
        {"'measures': ['balance@-1m']" ON_30_NOVEMBER, "10-31 11-30"},
        {"'measures': ['balance'], 'having': {'fees@-1m': 0}" ON_30_NOVEMBER,
         "10-02 10-15 10-30 10-31 11-30"},
        {"'measures': ['balance@-1m'], 'by': ['dpd@+1d']" ON_30_NOVEMBER, "10-31 11-30 12-01"},
        {"'measures': ['balance@-1m'], 'by': ['dpd@-1d']" ON_30_NOVEMBER, "10-30 10-31 11-30"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Query) query = sample_query(*state, LOADED, cases[i][0]);
        g_autoptr(GString) found = g_string_new(NULL);
        append_days(found, query->dates);
        assert_string_equal(found->str, cases[i][1]);
    }
}

static void one_spelling_gives_one_field_and_one_step_one_date(void **state)
{
    g_autoptr(Query) query =
        sample_query(*state, LOADED, "'by': ['dpd@-1y', 'dpd@-12m'], 'where': {'dpd@-1y': 1}");
    const GPtrArray *by = ((const Grouping *)query->groupings->pdata[0])->fields;
    assert_ptr_equal(((const Condition *)query->where->children->pdata[0])->field, by->pdata[0]);
    assert_string_equal(((const Field *)by->pdata[1])->name, "dpd@-12m");
    assert_int_equal(query->other_dates->len, 1);
}

static void mistakes_are_explained(void **state)
{
    const char *const cases[][3] = {
        {"'by': ['dpd@2026-11-16']", "the nearest loaded date is 2026-11-17", NULL},
        {"'by': ['dpd@1m']", "neither a date nor a step", "-7d"},
        {"'by': ['dpd@']", "neither a date nor a step", NULL},
        {"'by': ['dpd@-0d']", "neither a date nor a step", NULL},
        {"'by': ['dpd@-1']", "neither a date nor a step", NULL},
        {"'by': ['dpd@-1m@-1m']", "neither a date nor a step", NULL},
        {"'by': ['dpdd@-1m']", "unknown field \"dpdd\"", "dpd"},
        {"'by': ['dpd@-1m', 'dpd@-1m']", "twice", NULL},
        {"'measures': ['balance'], 'order': ['-balance@-1m']", "not a column of the result", NULL},
        {"'cube': 'sales', 'by': ['shop@-1m']", "an event has no value at another date", "measure"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(sample_query_try(*state, LOADED, cases[i][0], &error));
        assert_refused(error, DAYBOOK_ERROR_QUERY, cases[i][1], cases[i][2]);
    }
}

static void steps_are_limited_in_length_and_number(void **state)
{
    g_autoptr(GString) many = g_string_new("'by': ['dpd'");
    for (int days = 1; days <= SCOPE_MAX_OTHER_DATES + 1; days++)
        g_string_append_printf(many, ", 'dpd@-%dd'", days);
    const char *const cases[][2] = {{"'by': ['dpd@-51y']", "longer than 50 years"},
                                    {"'by': ['dpd@-99999999999999999999999d']", "longer than 50 years"},
                                    {g_string_append_c(many, ']')->str, "more than 16"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(sample_query_try(*state, LOADED, cases[i][0], &error));
        assert_refused(error, DAYBOOK_ERROR_LIMIT, cases[i][1], NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_last_day_steps_to_a_last_day_and_others_clamp),
        cmocka_unit_test(a_gap_falls_back_five_days_but_never_to_the_start),
        cmocka_unit_test(a_step_moves_the_calendar_days_of_a_cell),
        cmocka_unit_test(the_reply_names_the_other_dates_that_are_read),
        cmocka_unit_test(one_spelling_gives_one_field_and_one_step_one_date),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(steps_are_limited_in_length_and_number),
    };
    return cmocka_run_group_tests(tests, sample_model_setup, sample_model_teardown);
}
