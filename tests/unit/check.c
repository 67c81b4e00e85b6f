#include "check.h"

#include <string.h>

void assert_no_error(const GError *error)
{
    if (error)
        fail_msg("unexpected error: %s", error->message);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}

void assert_refused(const GError *error, DaybookError code, const char *cause, const char *hint)
{
    assert_contains(error ? error->message : "no error", cause);
    assert_true(g_error_matches(error, DAYBOOK_ERROR, (int)code));
    if (error && hint)
        assert_contains(error_get_hint(error), hint);
}

/* DuckDB leaks a little in an aggregate with ORDER BY. */
const char *__lsan_default_suppressions(void); /* NOLINT(clang-diagnostic-reserved-identifier) */
const char *__lsan_default_suppressions(void)
{
    return "leak:duckdb::LinkedList\n";
}
