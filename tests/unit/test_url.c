#include "check.h"
#include "sources/url.h"

#include <string.h>

static void a_variable_is_quoted_for_its_place(G_GNUC_UNUSED void **state)
{
    g_setenv("SECRET", "p@/s;s}%41", true);
    g_setenv("WHOLE", "postgresql://ann:x%20y@db:5432/dwh", true);
    g_setenv("HOST", "db:5433", true);
    const char *const cases[][2] = {
        {"postgresql://ann:${SECRET}@${HOST}/dwh", "postgresql://ann:p%40%2Fs%3Bs%7D%2541@db:5433/dwh"},
        {"mysql://db/dwh?password=${SECRET}", "mysql://db/dwh?password=p%40%2Fs%3Bs%7D%2541"},
        {"odbc:DSN=dwh;PWD=${SECRET}", "odbc:DSN=dwh;PWD={p@/s;s}}%41}"},
        {"odbc:PWD={${SECRET}};Server=${HOST}", "odbc:PWD={p@/s;s}}%41};Server=db:5433"},
        {"${WHOLE}", "postgresql://ann:x%20y@db:5432/dwh"},
        {"sqlite:${HOST}/a b.db", "sqlite:db:5433/a b.db"},
        {"mysql://ann:p@s/s?w@db/dwh", "mysql://ann:p%40s%2Fs%3Fw@db/dwh"},
        {"postgresql://db:5432/dwh?user=ann@bank", "postgresql://db:5432/dwh?user=ann@bank"},
        {"postgresql://ann:pw@db/dwh?application_name=a@b",
         "postgresql://ann:pw@db/dwh?application_name=a@b"},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *filled = url_fill(cases[i][0], NULL);
        assert_string_equal(filled, cases[i][1]);
    }
}

static void a_variable_that_is_not_set_is_named(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    g_unsetenv("NO_SUCH_PASSWORD");
    assert_null(url_fill("postgresql://ann:${NO_SUCH_PASSWORD}@db/dwh", &error));
    assert_contains(error->message, "NO_SUCH_PASSWORD");
}

static void a_message_shows_no_password(G_GNUC_UNUSED void **state)
{
    const char *const cases[][3] = {
        {"postgresql://ann:s%40cret@db/dwh?sslmode=require", "postgresql://ann@db/dwh", "s@cret"},
        {"mysql://db:3306/dwh?password=s%26cret&user=ann", "mysql://db:3306/dwh", "s&cret"},
        {"odbc:Driver={MariaDB};pwd={s;Server=}}x};Database=dwh", "odbc:Driver={MariaDB};Database=dwh",
         "s;Server=}x"},
        {"odbc:DSN=dwh;UID=ann;Password=secret", "odbc:DSN=dwh", "secret"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = url_for_messages(cases[i][0]);
        g_auto(GStrv) secrets = url_secrets(cases[i][0]);
        assert_string_equal(shown, cases[i][1]);
        assert_true(g_strv_contains((const char *const *)secrets, cases[i][2]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variable_is_quoted_for_its_place),
        cmocka_unit_test(a_variable_that_is_not_set_is_named),
        cmocka_unit_test(a_message_shows_no_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
