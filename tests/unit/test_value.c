#include "base/value.h"
#include "check.h"

#include <math.h>

#define OF(type_kind) ((Type){.kind = (type_kind)})
#define DECIMAL(places) ((Type){.kind = TYPE_DECIMAL, .precision = 38, .scale = (places)})

static void each_value_has_one_spelling(G_GNUC_UNUSED void **state)
{
    const struct {
        Type type;
        Value value;
        const char *text;
    } cases[] = {
        {OF(TYPE_INTEGER), VALUE_NUMBER(0), "0"},
        {OF(TYPE_INTEGER), VALUE_NUMBER((Int128)1 << 64), "18446744073709551616"},
        {DECIMAL(2), VALUE_NUMBER(0), "0.00"},
        {DECIMAL(2), VALUE_NUMBER(-5), "-0.05"},
        {DECIMAL(2), VALUE_NUMBER(9007199254740993), "90071992547409.93"},
        {DECIMAL(4), VALUE_NUMBER(1 - power_of_ten(38)), "-9999999999999999999999999999999999.9999"},
        {DECIMAL(2), VALUE_NONE, ""},
        {OF(TYPE_FLOAT), VALUE_REAL(0.1), "0.1"},
        {OF(TYPE_FLOAT), VALUE_REAL(0.1 + 0.2), "0.30000000000000004"},
        {OF(TYPE_FLOAT), VALUE_REAL(-1e21), "-1e+21"},
        {OF(TYPE_TIMESTAMP), VALUE_NUMBER(1000000000000000), "2001-09-09 01:46:40"},
        {OF(TYPE_TIMESTAMP), VALUE_NUMBER(-1), "1969-12-31 23:59:59.999999"},
        {OF(TYPE_BOOLEAN), VALUE_NUMBER(0), "false"},
        {OF(TYPE_YEAR), VALUE_NUMBER(33), "0033"},
        {OF(TYPE_QUARTER), VALUE_NUMBER(2026 * 4 + 3), "2026-Q4"},
        {OF(TYPE_MONTH), VALUE_NUMBER(2026 * 12), "2026-01"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        value_append(text, cases[i].type, &cases[i].value);
        assert_string_equal(text->str, cases[i].text);
    }
}

static void assert_ascending(Type type, const Value *values, int count)
{
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) {
            int order = value_compare(type, &values[i], &values[j]);
            assert_true((order < 0) == (i < j) && (order > 0) == (i > j));
        }
    }
}

static void values_sort_with_blanks_last(G_GNUC_UNUSED void **state)
{
    const Value texts[] = {VALUE_TEXT(""),   VALUE_TEXT("_"), VALUE_TEXT("A"), VALUE_TEXT("a"),
                           VALUE_TEXT("Ab"), VALUE_TEXT("b"), VALUE_TEXT("Z"), VALUE_TEXT("é"),
                           VALUE_TEXT("Éa"), VALUE_NONE};
    const Value numbers[] = {VALUE_NUMBER(-power_of_ten(37)), VALUE_NUMBER(-1), VALUE_NUMBER(0),
                             VALUE_NUMBER((Int128)1 << 64), VALUE_NONE};
    const Value reals[] = {VALUE_REAL(-2), VALUE_REAL(-0.5), VALUE_REAL(0), VALUE_REAL(1e-300), VALUE_NONE};
    assert_ascending(OF(TYPE_TEXT), texts, G_N_ELEMENTS(texts));
    assert_ascending(DECIMAL(2), numbers, G_N_ELEMENTS(numbers));
    assert_ascending(OF(TYPE_FLOAT), reals, G_N_ELEMENTS(reals));
}

static void a_decimal_becomes_the_nearest_double(G_GNUC_UNUSED void **state)
{
    assert_true(value_to_real(DECIMAL(2), &VALUE_NUMBER(-1999)) == -19.99);
    assert_true(value_to_real(OF(TYPE_INTEGER), &VALUE_NUMBER(power_of_ten(22))) == 1e22);
}

static void a_float_reads_back_from_as_few_digits_as_printf_needs(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int i = 0; i < 100000; i++) {
        double whole = g_rand_int_range(random, 1, 1 << 30);
        double reals[] = {whole / g_rand_int_range(random, 1, 1 << 30), -whole / 1000,
                          ldexp(whole, i % 60 - 40), ldexp(1, i % 70 - 20)};
        double real = reals[g_rand_int_range(random, 0, G_N_ELEMENTS(reals))];
        char expected[40];
        for (int digits = 15; digits == 15 || g_ascii_strtod(expected, NULL) != real; digits++)
            g_snprintf(expected, sizeof expected, "%.*g", digits, real);
        g_autoptr(GString) text = g_string_new(NULL);
        value_append(text, OF(TYPE_FLOAT), &VALUE_REAL(real));
        assert_true(g_ascii_strtod(text->str, NULL) == real);
        assert_int_equal(text->len, strlen(expected));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_has_one_spelling),
        cmocka_unit_test(a_float_reads_back_from_as_few_digits_as_printf_needs),
        cmocka_unit_test(values_sort_with_blanks_last),
        cmocka_unit_test(a_decimal_becomes_the_nearest_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
