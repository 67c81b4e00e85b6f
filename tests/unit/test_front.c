/* What the server decides about addresses before it opens a socket. */
#include "check.h"
#include "server/front.h"

static void only_loopback_counts_as_loopback(G_GNUC_UNUSED void **state)
{
    static const char *const loopback[] = {"127.0.0.1", "127.8.9.10:80", "localhost:8350",
                                           "LOCALHOST", "[::1]",         "[::1]:0"};
    static const char *const others[] = {
        "",          ":8350", "0.0.0.0:8350",      "[::]:8350",           "128.0.0.1",
        "192.0.2.1", "::1",   "127.0.0.1.invalid", "localhost.invalid:80"};
    for (size_t i = 0; i < G_N_ELEMENTS(loopback); i++)
        assert_true(host_is_loopback(loopback[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_false(host_is_loopback(others[i]));
}

static void a_range_holds_its_own_addresses(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *range, *inside, *outside;
    } cases[] = {{"192.0.2.1", "::ffff:192.0.2.1", "192.0.2.0"},
                 {"192.0.2.64/26", "192.0.2.127", "192.0.2.128"},
                 {"2001:db8::/33", "2001:db8:7fff::1", "2001:db8:8000::"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Network network;
        Address inside, outside;
        assert_true(network_parse(cases[i].range, &network, NULL));
        assert_true(address_parse(cases[i].inside, &inside) && network_holds(network, inside));
        assert_true(address_parse(cases[i].outside, &outside) && !network_holds(network, outside));
    }
    static const char *const wrong[] = {"", "proxy.invalid", "0.0.0.0/0", "192.0.2.0/33", "192.0.2.0/"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(network_parse(wrong[i], &(Network){0}, NULL));
}

static void a_url_is_spelled_as_a_browser_would(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"HTTPS://Bank.Invalid:443/", "https://bank.invalid", ""},
        {"https://bank.invalid:8443/a/b/", "https://bank.invalid:8443", "/a/b"},
        {"http://[::1]:81/apiary", "http://[::1]:81", "/apiary"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PublicUrl) url = public_url_parse(cases[i][0], NULL);
        assert_non_null(url);
        assert_string_equal(url->origin, cases[i][1]);
        assert_string_equal(url->prefix, cases[i][2]);
    }
    static const char *const wrong[] = {"bank.invalid",
                                        "http://bank.invalid",
                                        "https://bank.invalid/api",
                                        "https://bank.invalid/a;b",
                                        "https://bank.invalid/?a",
                                        "https://a@bank.invalid"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_null(public_url_parse(wrong[i], NULL));
}

static void beyond_loopback_it_needs_users_and_https(G_GNUC_UNUSED void **state)
{
    char *proxies[] = {"192.0.2.9", NULL}, *far = "192.0.2.1:8350", *near = "127.0.0.1:0",
         *url = "https://bank.invalid";
    const struct {
        ServerSettings settings;
        bool has_users;
        const char *refusal;
    } cases[] = {
        {{.listen = near}, false, NULL},
        {{.listen = far, .url = url, .proxies = proxies}, true, NULL},
        {{.listen = far, .url = url, .proxies = proxies}, false, "with no users"},
        {{.listen = far}, true, "in the clear"},
        {{.listen = far, .url = url}, true, "in the clear"},
        {{.listen = far, .url = "http://localhost", .proxies = proxies}, true, "in the clear"},
        {{.listen = near, .url = url}, true, "nothing provides the https"},
        {{.listen = near, .proxies = proxies}, true, "not the URL"},
        {{.listen = near, .key = "key.pem"}, true, "both a certificate and its key"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        Front *front = front_open(&cases[i].settings, cases[i].has_users, &error);
        assert_int_equal(!front, cases[i].refusal != NULL);
        if (front)
            front_close(front);
        else
            assert_contains(error->message, cases[i].refusal);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_loopback_counts_as_loopback),
                                       cmocka_unit_test(a_range_holds_its_own_addresses),
                                       cmocka_unit_test(a_url_is_spelled_as_a_browser_would),
                                       cmocka_unit_test(beyond_loopback_it_needs_users_and_https)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
