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

/* DuckDB leaks a little in an aggregate with ORDER BY. */
const char *__lsan_default_suppressions(void); /* NOLINT(clang-diagnostic-reserved-identifier) */
const char *__lsan_default_suppressions(void)
{
    return "leak:duckdb::LinkedList\n";
}
