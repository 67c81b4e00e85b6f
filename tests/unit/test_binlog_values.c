/* Whatever bytes a server sends, reading them stays inside them. The sanitizers see to that. */
#include "check.h"
#include "replica/capture/binlog/values.h"

enum {
    ROUNDS = 20000
};

/* {"a": [7, "xy"]}, as MySQL stores it. */
static const uint8_t DOCUMENT[] = {0, 1, 0,  25, 0, 11, 0, 1,  0,  2, 12, 0,   'a',
                                   2, 0, 13, 0,  5, 7,  0, 12, 10, 0, 2,  'x', 'y'};

static void a_document_that_is_cut_short_is_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) out = g_string_new(NULL);
    assert_true(binlog_spell_json(bytes_of(DOCUMENT, sizeof DOCUMENT), out));
    assert_string_equal(out->str, "{\"a\": [7, \"xy\"]}");
    for (size_t length = 1; length < sizeof DOCUMENT; length++) {
        g_autofree void *part = g_memdup2(DOCUMENT, length);
        assert_false(binlog_spell_json(bytes_of(part, length), out));
    }
}

static void a_document_that_contains_itself_is_refused(G_GNUC_UNUSED void **state)
{
    static const uint8_t LOOP[] = {2, 2, 0, 10, 0, 2, 0, 0, 2, 0, 0};
    g_autoptr(GString) out = g_string_new(NULL);
    assert_false(binlog_spell_json(bytes_of(LOOP, sizeof LOOP), out));
}

static void random_values_have_short_spellings_or_none(G_GNUC_UNUSED void **state)
{
    static const unsigned TYPES[] = {MYSQL_TYPE_NEWDECIMAL, MYSQL_TYPE_TIME2, MYSQL_TYPE_DATETIME2,
                                     MYSQL_TYPE_TIMESTAMP2, MYSQL_TYPE_DATE,  MYSQL_TYPE_LONGLONG,
                                     MYSQL_TYPE_DOUBLE,     MYSQL_TYPE_BIT,   MYSQL_TYPE_JSON};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < ROUNDS; round++) {
        MapColumn column = {.type = TYPES[round % G_N_ELEMENTS(TYPES)],
                            .size = g_rand_int(random) % 65,
                            .scale = g_rand_int(random) % 7};
        g_autofree uint8_t *bytes = g_memdup2(DOCUMENT, sizeof DOCUMENT);
        for (unsigned changes = g_rand_int(random) % 30; changes; changes--)
            bytes[g_rand_int(random) % sizeof DOCUMENT] =
                (uint8_t)(g_rand_int(random) % (changes % 2 ? 256 : 16));
        Bytes row = bytes_of(bytes, sizeof DOCUMENT);
        Bytes value = column.type == MYSQL_TYPE_JSON ? row : binlog_take_value(&column, &row);
        g_autoptr(GString) out = g_string_new(NULL);
        if (!value.is_bad && binlog_spell_value(&column, value, out, NULL))
            assert_in_range(out->len, 0, 20 * sizeof DOCUMENT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_document_that_is_cut_short_is_refused),
        cmocka_unit_test(a_document_that_contains_itself_is_refused),
        cmocka_unit_test(random_values_have_short_spellings_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
