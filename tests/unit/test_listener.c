#include "check.h"
#include "server/listener.h"

static void test_only_loopback_counts_as_loopback(G_GNUC_UNUSED void **state)
{
    static const char *const loopback[] = {"127.0.0.1", "127.8.9.10:80", "localhost:8350",
                                           "LOCALHOST", "[::1]",         "[::1]:0"};
    static const char *const others[] = {
        "",          ":8350", "0.0.0.0:8350",      "[::]:8350",           "128.0.0.1",
        "192.0.2.1", "::1",   "127.0.0.1.invalid", "localhost.invalid:80"};
    for (size_t i = 0; i < G_N_ELEMENTS(loopback); i++)
        assert_true(address_is_loopback(loopback[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_false(address_is_loopback(others[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_only_loopback_counts_as_loopback)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
