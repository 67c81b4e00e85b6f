#include "check.h"

#include "accounts/throttle.h"

static int64_t now = G_USEC_PER_SEC;

static int64_t read_clock(void)
{
    return now;
}

/* Gives the seconds to wait, or 0 if the attempt was made. */
static unsigned attempt(Throttle *throttle, const char *name, const char *client, AttemptOutcome outcome)
{
    Attempt begun = throttle_begin(throttle, name, client);
    if (!begun.retry_after)
        throttle_end(throttle, &begun, outcome);
    return begun.retry_after;
}

static void five_failures_cost_a_minute_but_only_at_that_address(G_GNUC_UNUSED void **state)
{
    g_autoptr(Throttle) throttle = throttle_new(read_clock);
    for (int i = 0; i < 5; i++)
        assert_int_equal(attempt(throttle, "ann", "192.0.2.1", ATTEMPT_WRONG), 0);
    assert_int_equal(attempt(throttle, "ANN", "192.0.2.1", ATTEMPT_RIGHT), 60);
    assert_int_equal(attempt(throttle, "ann", "192.0.2.2", ATTEMPT_RIGHT), 0);
    now += INT64_C(60) * G_USEC_PER_SEC;
    assert_int_equal(attempt(throttle, "ann", "192.0.2.1", ATTEMPT_WRONG), 0);
    assert_int_equal(attempt(throttle, "ann", "192.0.2.1", ATTEMPT_WRONG), 60);
}

static void a_name_is_throttled_across_addresses(G_GNUC_UNUSED void **state)
{
    g_autoptr(Throttle) throttle = throttle_new(read_clock);
    for (int i = 0; i <= 20; i++) {
        g_autofree char *client = g_strdup_printf("192.0.2.%d", i);
        assert_int_equal(attempt(throttle, "ann", client, ATTEMPT_WRONG), i < 20 ? 0 : 60);
    }
}

static void a_network_is_throttled_across_names(G_GNUC_UNUSED void **state)
{
    g_autoptr(Throttle) throttle = throttle_new(read_clock);
    for (int i = 0; i <= 100; i++) {
        g_autofree char *name = g_strdup_printf("user%d", i);
        g_autofree char *client = g_strdup_printf("2001:db8::%d", i);
        assert_int_equal(attempt(throttle, name, client, ATTEMPT_WRONG), i < 100 ? 0 : 6);
    }
}

static void an_office_behind_one_address_gets_in_despite_its_typos(G_GNUC_UNUSED void **state)
{
    g_autoptr(Throttle) throttle = throttle_new(read_clock);
    for (int i = 0; i < 200; i++) {
        g_autofree char *name = g_strdup_printf("user%d", i);
        if (i % 3 == 0)
            assert_int_equal(attempt(throttle, name, "192.0.2.1", ATTEMPT_WRONG), 0);
        assert_int_equal(attempt(throttle, name, "192.0.2.1", ATTEMPT_RIGHT), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_failures_cost_a_minute_but_only_at_that_address),
        cmocka_unit_test(a_name_is_throttled_across_addresses),
        cmocka_unit_test(a_network_is_throttled_across_names),
        cmocka_unit_test(an_office_behind_one_address_gets_in_despite_its_typos),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
