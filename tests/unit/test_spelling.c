#include "check.h"
#include "sources/spelling.h"

#include <stdio.h>

static void decimals_agree_with_printf(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200000; round++) {
        int scale = g_rand_int_range(random, 0, DECIMAL_DIGITS + 1);
        uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        uint64_t near_power = spelling_powers[bits % 19] - bits / 19 % 2;
        int64_t size = (int64_t)(round % 2 ? near_power : bits >> g_rand_int_range(random, 1, 64));
        bool is_negative = size && g_rand_boolean(random);
        char expected[64], spelled[SPELLING_ROOM];
        int length = snprintf(expected, sizeof expected, "%s%0*" G_GINT64_FORMAT, is_negative ? "-" : "",
                              scale + 1, size);
        g_autoptr(GString) text = g_string_new(expected);
        if (scale)
            g_string_insert_c(text, length - scale, '.');
        *spell_decimal(spelled, is_negative ? -size : size, scale) = '\0';
        assert_string_equal(spelled, text->str);
        Int128 read;
        assert_true(read_scaled(text->str, text->len, 19, scale, &read));
        assert_true(read == (is_negative ? -size : size));
    }
}

static void a_cell_is_read_exactly_or_not_at_all(G_GNUC_UNUSED void **state)
{
    const struct {
        DbKind kind;
        int precision, scale;
        const char *text, *spelled;
    } cases[] = {
        {DB_INTEGER, 0, 0, "-9223372036854775808", "-9223372036854775808"},
        {DB_INTEGER, 0, 0, "9223372036854775808", NULL},
        {DB_INTEGER, 0, 0, "0042", "42"},
        {DB_INTEGER, 0, 0, "4.5", NULL},
        {DB_INTEGER, 0, 0, "", NULL},
        {DB_INTEGER, 0, 0, "-", NULL},
        {DB_DECIMAL, 5, 2, "-.5", "-0.50"},
        {DB_DECIMAL, 5, 2, "7", "7.00"},
        {DB_DECIMAL, 5, 2, "1.2500", "1.25"},
        {DB_DECIMAL, 5, 2, "1.005", NULL},
        {DB_DECIMAL, 5, 2, "1000.00", NULL},
        {DB_DECIMAL, 5, 2, "1.2.3", NULL},
        {DB_DECIMAL, 5, 2, ".", NULL},
        {DB_FLOAT, 0, 0, "-1.7976931348623157e308", "-1.7976931348623157e+308"},
        {DB_FLOAT, DB_SINGLE, 0, "0.1", "0.1"},
        {DB_FLOAT, 0, 0, "-inf", "-Infinity"},
        {DB_FLOAT, 0, 0, "0x10", NULL},
        {DB_BOOLEAN, 0, 0, "t", "true"},
        {DB_BOOLEAN, 0, 0, "2", NULL},
        {DB_DATE, 0, 0, "0000-00-00", NULL},
        {DB_TIMESTAMP, 0, 0, "1969-12-31T23:59:59.5", "1969-12-31 23:59:59.500000"},
        {DB_TIMESTAMP, 0, 0, "2026-12-30 08:15:00.1234567", NULL},
        {DB_TIMESTAMP, 0, 0, "2026-12-30 08:15:00+03", NULL},
        {DB_INSTANT, 0, 0, "2026-12-30 08:15:00+00", "2026-12-30 08:15:00+00"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DbColumn column = {.kind = cases[i].kind, .precision = cases[i].precision, .scale = cases[i].scale};
        DbCell cell;
        char spelled[SPELLING_ROOM] = "";
        if (read_cell(&column, cases[i].text, strlen(cases[i].text), &cell))
            *spell_cell(spelled, &column, cell) = '\0';
        assert_string_equal(spelled, cases[i].spelled ? cases[i].spelled : "");
    }
}

/* The first is Julian day 0, and the last is where PostgreSQL's dates end. */
static void far_dates_are_spelled_as_postgresql_does(G_GNUC_UNUSED void **state)
{
    const struct {
        int64_t days;
        const char *text;
    } cases[] = {{-2440588, "4714-11-24 BC"},
                 {DATE_MIN - 1, "0001-12-31 BC"},
                 {DATE_MAX + 1, "10000-01-01"},
                 {2145042905, "5874897-12-31"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char spelled[SPELLING_ROOM];
        *spell_date(spelled, cases[i].days) = '\0';
        assert_string_equal(spelled, cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_agree_with_printf),
        cmocka_unit_test(a_cell_is_read_exactly_or_not_at_all),
        cmocka_unit_test(far_dates_are_spelled_as_postgresql_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
