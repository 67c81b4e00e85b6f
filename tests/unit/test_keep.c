#include "sample_query.h"

static const Retention *keep_of(const Model *model)
{
    return ((const CubeModel *)model->cubes->pdata[0])->keep;
}

static void assert_limit(Age age, const char *today, const char *expected)
{
    assert_string_equal(date_text(age_limit(age, sample_date(today))).text, expected);
}

static void a_step_of_months_stays_within_its_month(G_GNUC_UNUSED void **state)
{
    assert_limit((Age){.months = 1}, "2024-03-31", "2024-02-29");
    assert_limit((Age){.months = 12}, "2024-02-29", "2023-02-28");
    assert_limit((Age){.months = 3}, "2026-02-28", "2025-11-28");
    assert_limit((Age){.days = 14}, "2026-01-03", "2025-12-20");
    assert_limit((Age){.months = 12 * 9999}, "2026-01-03", "0001-01-01");
    assert_limit((Age){.is_forever = true}, "2026-01-03", "0001-01-01");
}

static void by_default_only_days_are_thinned(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = sample_model("    keep: {daily: 2 weeks, history: /old/./books/}");
    const Retention *keep = keep_of(model);
    assert_int_equal(keep->daily.days, 14);
    assert_true(keep->monthly.is_forever && keep->yearly.is_forever && keep->purge_after.is_forever);
    assert_true(keep->keeps_first && keep->keeps_last);
    assert_int_equal(keep->restore_days, 7);
    assert_null(keep->summary_by);
    assert_string_equal(keep->history.folder, "/old/books");
}

static void every_key_is_read(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = sample_model(
        "    keep: {daily: 3 months, monthly: 5 years, yearly: 10 years, purge_after: 12 years,\n"
        "      period_days: last, summary_by: [region, opened.year], restore_for: 2 weeks,\n"
        "      history: {url: 's3://books/a b/c', access_key: '${K}', secret_key: '${S}', cache: 3 GB}}\n"
        "trino: {url: 'http://127.0.0.1:8080', schema: old, answers_history: true}");
    const Retention *keep = keep_of(model);
    assert_int_equal(keep->daily.months, 3);
    assert_int_equal(keep->monthly.months, 60);
    assert_int_equal(keep->yearly.months, 120);
    assert_int_equal(keep->purge_after.months, 144);
    assert_true(!keep->keeps_first && keep->keeps_last);
    assert_int_equal(keep->restore_days, 14);
    assert_string_equal(((const Field *)keep->summary_by->pdata[1])->name, "opened.year");
    assert_string_equal(keep->history.bucket, "books");
    assert_string_equal(keep->history.prefix, "a b/c/");
    assert_string_equal(keep->history.secret_key, "${S}");
    assert_int_equal(keep->history.cache_bytes, 3000000000);
    assert_string_equal(model->trino->catalog, "hive");
    assert_string_equal(model->trino->schema, "old");
    assert_true(model->trino->answers_history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_of_months_stays_within_its_month),
        cmocka_unit_test(by_default_only_days_are_thinned),
        cmocka_unit_test(every_key_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
