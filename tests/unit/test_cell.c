#include "check.h"

#include "mart/feed/cell.h"

#include <string.h>

static const Type MONEY = {TYPE_DECIMAL, 18, 2, NULL};
static const Type RATE = {TYPE_DECIMAL, 8, 3, NULL};
static const Type INTEGER = {.kind = TYPE_INTEGER};
static const Type REAL = {.kind = TYPE_FLOAT};
static const Type DATE = {.kind = TYPE_DATE};
static const Type TIMESTAMP = {.kind = TYPE_TIMESTAMP};
static const Type BOOLEAN = {.kind = TYPE_BOOLEAN};

typedef struct {
    const char *text;
    const char *value; /* its spelling, if there is no fault */
    CellFault fault;
} Case;

#define READS(text, value) ((Case){text, value, CELL_GOOD})
#define FAILS(text, fault) ((Case){text, NULL, fault})

static void check_case(const CellRule *rule, Case expected)
{
    Value value;
    CellFault fault = cell_read(rule, expected.text, strlen(expected.text), &value, &(Evidence){0});
    if (fault != expected.fault)
        fail_msg("\"%s\" gave fault %d, not %d", expected.text, fault, expected.fault);
    if (fault)
        return;
    g_autoptr(GString) spelled = g_string_new(NULL);
    value_append(spelled, rule->type, &value);
    assert_string_equal(spelled->str, expected.value);
}

static void check_cases(CellRule rule, const Case *cases)
{
    for (; cases->text; cases++)
        check_case(&rule, *cases);
}

#define CHECK_WITH(type, convention, format, ...)                                                            \
    check_cases((CellRule){type, convention, format}, (const Case[]){__VA_ARGS__, {0}})
#define CHECK(type, ...) CHECK_WITH(type, CONVENTION_PLAIN, NULL, __VA_ARGS__)

static void decimals_are_exact(G_GNUC_UNUSED void **state)
{
    CHECK(MONEY, READS("12.5", "12.50"), READS("-0.07", "-0.07"), READS("+.5", "0.50"), READS("3.", "3.00"),
          READS("5.00E+05", "500000.00"), READS("125e-2", "1.25"), READS("1.2300000", "1.23"),
          READS(" 7 ", "7.00"), READS("-0.00", "0.00"), READS("0e9999", "0.00"), READS("  ", ""),
          READS("9999999999999999.99", "9999999999999999.99"), FAILS("10000000000000000", CELL_TOO_LARGE),
          FAILS("1e9999", CELL_TOO_LARGE));
    CHECK(RATE, READS("99999.999", "99999.999"), FAILS("100000", CELL_TOO_LARGE));
}

static void extra_decimals_are_refused_unless_they_are_noise(G_GNUC_UNUSED void **state)
{
    CHECK(MONEY, FAILS("1.005", CELL_TOO_PRECISE), FAILS("0.001", CELL_TOO_PRECISE),
          FAILS("1.0000001", CELL_TOO_PRECISE), FAILS("0.3333333333333333", CELL_TOO_PRECISE),
          FAILS("1234567890123.455", CELL_TOO_PRECISE), FAILS("9007199254740993.001", CELL_TOO_PRECISE),
          READS("0.30000000000000004", "0.30"), READS("-0.09999999999999964", "-0.10"),
          READS("1234.5599999999999", "1234.56"), READS("5.551115123125783e-17", "0.00"),
          READS("123456789012.34999", "123456789012.35"));
}

static void integers_are_whole_and_fit(G_GNUC_UNUSED void **state)
{
    CHECK(INTEGER, READS("45.0", "45"), READS("007", "7"), FAILS("45.5", CELL_TOO_PRECISE),
          READS("9223372036854775807", "9223372036854775807"), FAILS("9223372036854775808", CELL_TOO_LARGE),
          READS("-9223372036854775807", "-9223372036854775807"),
          FAILS("-9223372036854775808", CELL_TOO_LARGE), FAILS("18446744073709551617", CELL_TOO_LARGE));
}

static void floats_are_finite_and_never_negative_zero(G_GNUC_UNUSED void **state)
{
    CHECK(REAL, READS("0.1", "0.1"), READS("-1.5e300", "-1.5e+300"), READS("-0.0", "0"), READS("2,5", "2.5"),
          FAILS("1e999", CELL_TOO_LARGE), FAILS("NaN", CELL_PLACEHOLDER), FAILS("inf", CELL_MALFORMED),
          FAILS("0x10", CELL_MALFORMED));
}

static void numbers_are_read_as_people_write_them(G_GNUC_UNUSED void **state)
{
    CHECK(MONEY, READS("1,234.50", "1234.50"), READS("1.234,50", "1234.50"), READS("12,5", "12.50"),
          READS("1 234 567,89", "1234567.89"), READS("1'234.50", "1234.50"), READS("1,234,567", "1234567.00"),
          READS("12,34,567.00", "1234567.00"), READS("(1,200.00)", "-1200.00"), READS("1200.00-", "-1200.00"),
          READS("\u22125", "-5.00"), FAILS("5%", CELL_HAS_UNIT), READS("'12.5", "12.50"),
          READS("=\"007\"", "7.00"), READS("\u00a012.5\u00a0", "12.50"), FAILS("N/A", CELL_PLACEHOLDER),
          FAILS("NULL", CELL_PLACEHOLDER), FAILS("-", CELL_PLACEHOLDER));
}

static void a_currency_may_stand_on_either_side(G_GNUC_UNUSED void **state)
{
    CHECK(MONEY, READS("$1,200.00", "1200.00"), READS("1\u00a0200,50\u00a0€", "1200.50"),
          READS("USD 12", "12.00"), READS("12 руб.", "12.00"), READS("12EUR", "12.00"),
          READS("R$ 1.200,50", "1200.50"), READS("Rs.50", "50.00"), READS("$.50", "0.50"),
          READS("CHF 1'200.50", "1200.50"), READS("+£5", "5.00"), READS(" $-   ", "0.00"),
          READS("- €", "0.00"));
    const char *const negatives[] = {"-$5",  "$-5",  "($5)",  "$(5)",  "$ (5.00)", "$5-",    "-5 €",
                                     "5- €", "5 €-", "(5 €)", "(5) €", "\u2212€5", "USD -5", "- $ 5"};
    for (size_t i = 0; i < G_N_ELEMENTS(negatives); i++)
        CHECK(MONEY, READS(negatives[i], "-5.00"));
    CHECK(MONEY, FAILS("$", CELL_HAS_UNIT), FAILS("-$-5", CELL_HAS_UNIT), FAILS("(-$5)", CELL_HAS_UNIT),
          FAILS("$5 €", CELL_HAS_UNIT), FAILS("$5M", CELL_HAS_UNIT), FAILS("50¢", CELL_HAS_UNIT),
          FAILS("$5%", CELL_HAS_UNIT), FAILS("12 MLN", CELL_MALFORMED), FAILS("12 CR", CELL_MALFORMED),
          FAILS("5 тыс. руб.", CELL_MALFORMED), FAILS("TOP100", CELL_MALFORMED),
          FAILS("1.200 €", CELL_AMBIGUOUS),
          FAILS("\x80"
                "5",
                CELL_NOT_TEXT));
}

static void evidence_tells_two_different_signs(G_GNUC_UNUSED void **state)
{
    const char *const cells[] = {"5", "1 руб.", "2 руб", "$3", "€4"};
    Evidence seen = {0}, total = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        cell_read(&(CellRule){.type = MONEY}, cells[i], strlen(cells[i]), &(Value){0}, &seen);
        evidence_add(&total, &seen);
        assert_string_equal(total.signs[0].text, i < 1 ? "" : "руб");
        assert_string_equal(total.signs[1].text, i < 3 ? "" : "$");
    }
}

static void near_numbers_are_refused(G_GNUC_UNUSED void **state)
{
    const char *const texts[] = {"12,5O", "1.2.3", "1,23,4", "12 5",  "--5",       "-5-",     "(5",
                                 "()",    "1e",    "e5",     "1_000", "1,234.5.6", "1.234.56"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        CHECK(MONEY, FAILS(texts[i], CELL_MALFORMED));
}

static void one_mark_before_three_digits_follows_the_convention(G_GNUC_UNUSED void **state)
{
    CHECK(RATE, READS("1.234", "1.234"), FAILS("1,234", CELL_AMBIGUOUS), READS("0,234", "0.234"));
    CHECK_WITH(RATE, CONVENTION_OPEN, NULL, FAILS("1.234", CELL_AMBIGUOUS));
    CHECK_WITH(RATE, CONVENTION_POINT, NULL, READS("1,234", "1234.000"), FAILS("1,5", CELL_INCONSISTENT));
    CHECK_WITH(RATE, CONVENTION_COMMA, NULL, READS("1,234", "1.234"), READS("1.234", "1234.000"));
}

static void dates_are_read_in_every_clear_spelling(G_GNUC_UNUSED void **state)
{
    const char *const texts[] = {"1998-01-27",
                                 "1998/1/27",
                                 "19980127",
                                 "27.01.1998",
                                 "1/27/1998",
                                 "27-Jan-1998",
                                 "27 January 1998",
                                 "Jan 27th, 1998",
                                 "1998-01-27 00:00:00.0",
                                 "1998-01-27T00:00Z",
                                 "1/27/1998 12:00:00 AM",
                                 "Tuesday, January 27, 1998",
                                 "Tue, 27 Jan 1998 00:00:00 GMT",
                                 "Jan 27 1998 12:00AM",
                                 "27JAN1998:00:00:00",
                                 "1998-01-27-00.00.00.000000",
                                 "27-JAN-1998 12.00.00.000000 AM",
                                 "1/27/1998 12:00\u202fAM",
                                 "27. Januar 1998",
                                 "27 janv. 1998",
                                 "27 de enero de 1998",
                                 "27 января 1998 г.",
                                 "27.01.1998г.",
                                 "1998. 01. 27.",
                                 "1998年1月27日",
                                 "'1998-01-27"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        CHECK(DATE, READS(texts[i], "1998-01-27"));
    CHECK(DATE, READS("04/04/2026", "2026-04-04"), READS("0001-01-01", "0001-01-01"),
          READS("2024-02-29", "2024-02-29"));
}

static void unclear_and_impossible_dates_are_refused(G_GNUC_UNUSED void **state)
{
    CHECK(DATE, FAILS("03/04/2026", CELL_AMBIGUOUS), FAILS("27/01/98", CELL_SHORT_YEAR),
          FAILS("2026-02-29", CELL_MALFORMED), FAILS("0000-00-00", CELL_PLACEHOLDER),
          FAILS("3 jui 2026", CELL_MALFORMED), FAILS("13/13/2026", CELL_MALFORMED),
          FAILS("2026-12", CELL_MALFORMED), FAILS("46021", CELL_SERIAL_DATE),
          FAILS("01021012", CELL_MALFORMED), FAILS("2026-12-301", CELL_MALFORMED),
          FAILS("2026-12-30 08:00", CELL_HAS_TIME));
}

static void a_stated_format_decides(G_GNUC_UNUSED void **state)
{
    CHECK_WITH(DATE, CONVENTION_PLAIN, "DD/MM/YYYY", READS("03/04/2026", "2026-04-03"),
               READS("3/4/2026", "2026-04-03"), READS("2026-04-03", "2026-04-03"),
               FAILS("04/25/2026", CELL_MALFORMED));
    CHECK_WITH(DATE, CONVENTION_PLAIN, "M/D/YY", READS("3/4/26", "2026-03-04"), READS("3/4/99", "1999-03-04"),
               FAILS("3/4/2026", CELL_MALFORMED));
    CHECK_WITH(DATE, CONVENTION_PLAIN, "DDMMYYYY", READS("03042026", "2026-04-03"));
    CHECK_WITH(TIMESTAMP, CONVENTION_PLAIN, "DD.MM.YYYY HH:mm",
               READS("03.04.2026 17:05", "2026-04-03 17:05:00"));
}

static void timestamps_keep_microseconds_and_become_utc(G_GNUC_UNUSED void **state)
{
    CHECK(TIMESTAMP, READS("2026-12-30", "2026-12-30 00:00:00"),
          READS("2026-12-30T08:15:00.25", "2026-12-30 08:15:00.250000"),
          READS("2026-12-30 01:15:00+02:00", "2026-12-29 23:15:00"),
          READS("12/30/2026 1:05 PM", "2026-12-30 13:05:00"),
          READS("1969-12-31 23:59:59.999999000", "1969-12-31 23:59:59.999999"),
          FAILS("2026-12-30 08:15:00.1234567", CELL_TOO_PRECISE), FAILS("2026-12-30 24:00", CELL_MALFORMED),
          FAILS("2026-12-30-05:00", CELL_MALFORMED), FAILS("2026-12-30 08.5", CELL_MALFORMED),
          FAILS("9999-12-31 23:00-05", CELL_MALFORMED));
}

static void booleans_have_their_usual_spellings(G_GNUC_UNUSED void **state)
{
    CHECK(BOOLEAN, READS("TRUE", "true"), READS("y", "true"), READS("1", "true"), READS("No", "false"),
          READS("f", "false"), READS("0", "false"), READS("WAHR", "true"), READS("ЛОЖЬ", "false"),
          READS("Да", "true"), READS("Não", "false"), FAILS("ja?", CELL_MALFORMED),
          FAILS("2", CELL_MALFORMED), FAILS("tr", CELL_MALFORMED));
}

static void text_is_utf8_with_no_nul(G_GNUC_UNUSED void **state)
{
    CellRule rule = {.type = {.kind = TYPE_TEXT}};
    CHECK(rule.type, READS(" 007 ", " 007 "), FAILS("Z\xfcrich", CELL_NOT_TEXT));
    assert_int_equal(cell_read(&rule, "a\0b", 3, &(Value){0}, &(Evidence){0}), CELL_NOT_TEXT);
}

/* Reads a file's columns, each given as cells between spaces, and settles their rules. */
static bool settle(CellRule *rules, const char *const *columns, size_t count)
{
    Evidence evidence[2] = {0};
    for (size_t i = 0; i < count; i++) {
        g_auto(GStrv) cells = g_strsplit(columns[i], " ", -1);
        for (char **cell = cells; *cell; cell++)
            cell_read(&rules[i], *cell, strlen(*cell), &(Value){0}, &evidence[i]);
    }
    return cell_rules_settle(rules, evidence, count);
}

static void a_column_proves_its_own_order_of_dates(G_GNUC_UNUSED void **state)
{
    CellRule rules[] = {{DATE, CONVENTION_PLAIN, NULL}, {DATE, CONVENTION_PLAIN, NULL}};
    assert_true(settle(rules, (const char *[]){"03/04/2026 04/25/2026", "03/04/2026"}, 2));
    check_case(&rules[0], READS("03/04/2026", "2026-03-04"));
    check_case(&rules[1], FAILS("03/04/2026", CELL_AMBIGUOUS));

    assert_true(settle(&rules[1], (const char *[]){"25/04/2026 04/25/2026"}, 1));
    check_case(&rules[1], FAILS("25/04/2026", CELL_INCONSISTENT));
}

static void a_file_proves_its_decimal_mark(G_GNUC_UNUSED void **state)
{
    CellRule rules[] = {{MONEY, CONVENTION_PLAIN, NULL}, {INTEGER, CONVENTION_PLAIN, NULL}};
    assert_true(settle(rules, (const char *[]){"12,50", "45.000"}, 2));
    check_case(&rules[1], READS("45.000", "45000"));
}

static void a_clean_file_is_read_once(G_GNUC_UNUSED void **state)
{
    CellRule rules[] = {{RATE, CONVENTION_PLAIN, NULL}, {DATE, CONVENTION_PLAIN, NULL}};
    assert_false(settle(rules, (const char *[]){"1.234 0.5 7", "2026-03-04 25/04/2026"}, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_are_exact),
        cmocka_unit_test(extra_decimals_are_refused_unless_they_are_noise),
        cmocka_unit_test(integers_are_whole_and_fit),
        cmocka_unit_test(floats_are_finite_and_never_negative_zero),
        cmocka_unit_test(numbers_are_read_as_people_write_them),
        cmocka_unit_test(a_currency_may_stand_on_either_side),
        cmocka_unit_test(evidence_tells_two_different_signs),
        cmocka_unit_test(near_numbers_are_refused),
        cmocka_unit_test(one_mark_before_three_digits_follows_the_convention),
        cmocka_unit_test(dates_are_read_in_every_clear_spelling),
        cmocka_unit_test(unclear_and_impossible_dates_are_refused),
        cmocka_unit_test(a_stated_format_decides),
        cmocka_unit_test(timestamps_keep_microseconds_and_become_utc),
        cmocka_unit_test(booleans_have_their_usual_spellings),
        cmocka_unit_test(text_is_utf8_with_no_nul),
        cmocka_unit_test(a_column_proves_its_own_order_of_dates),
        cmocka_unit_test(a_file_proves_its_decimal_mark),
        cmocka_unit_test(a_clean_file_is_read_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
