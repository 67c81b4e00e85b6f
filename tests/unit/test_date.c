#include "base/date.h"
#include "check.h"

#include <string.h>

static void every_day_agrees_with_glib(G_GNUC_UNUSED void **state)
{
    GDate glib;
    g_date_clear(&glib, 1);
    g_date_set_dmy(&glib, 1, G_DATE_JANUARY, 1);
    for (Date date = DATE_MIN; date <= DATE_MAX; date++, g_date_add_days(&glib, 1)) {
        Civil civil = date_to_civil(date);
        if (civil.year != g_date_get_year(&glib) || civil.month != (int)g_date_get_month(&glib) ||
            civil.day != g_date_get_day(&glib) || date_from_civil(civil) != date)
            fail_msg("day %d is not %s", date, date_text(date).text);
    }
    assert_int_equal(g_date_get_year(&glib), 10000);
}

static void dates_are_read_and_written(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *text;
        Date date;
    } cases[] = {{"0001-01-01", DATE_MIN}, {"1969-12-31", -1},    {"1970-01-01", 0},
                 {"2000-02-29", 11016},    {"2026-12-30", 20817}, {"9999-12-31", DATE_MAX}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Date date = 1;
        assert_true(date_parse(cases[i].text, 10, &date));
        assert_int_equal(date, cases[i].date);
        assert_string_equal(date_text(cases[i].date).text, cases[i].text);
    }
}

static void only_real_days_are_read(G_GNUC_UNUSED void **state)
{
    const char *cases[] = {"",           "0000-01-01",  "1900-02-29", "2026-04-31",
                           "2026-13-01", "2026-00-10",  "2026-01-00", "2026-1-01",
                           "2026/01/01", "2026-01-011", "-026-01-01", "2026-01-1x"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Date date = 0;
        assert_false(date_parse(cases[i], strlen(cases[i]), &date));
    }
}

static void a_timestamp_belongs_to_the_day_that_it_falls_in(G_GNUC_UNUSED void **state)
{
    assert_int_equal(date_of_timestamp(MICROS_PER_DAY - 1), 0);
    assert_int_equal(date_of_timestamp(MICROS_PER_DAY), 1);
    assert_int_equal(date_of_timestamp(-1), -1);
    assert_int_equal(date_of_timestamp(-MICROS_PER_DAY), -1);
    assert_int_equal(date_of_timestamp(-MICROS_PER_DAY - 1), -2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_day_agrees_with_glib),
        cmocka_unit_test(dates_are_read_and_written),
        cmocka_unit_test(only_real_days_are_read),
        cmocka_unit_test(a_timestamp_belongs_to_the_day_that_it_falls_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
