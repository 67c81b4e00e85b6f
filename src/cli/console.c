#include "cli/console.h"

#include "query/output.h"

#include <stdio.h>
#include <unistd.h>

enum {
    LOG_INTERVAL = 2000000,   /* microseconds */
    PROGRESS_CHARACTERS = 76, /* a line that wrapped could not be erased */
};

Console console_new(void)
{
    return (Console){.is_terminal = isatty(STDERR_FILENO)};
}

void console_erase(const Console *console)
{
    if (console->is_terminal)
        (void)fputs("\r\033[K", stderr);
}

void console_line(const Console *console, const char *label, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    output_printable(line, text);
    console_erase(console);
    (void)fprintf(stderr, "%s: %s\n", label, line->str);
}

void console_progress(Console *console, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    output_printable(line, text);
    if (console->is_terminal) {
        g_autofree char *shown =
            g_utf8_substring(line->str, 0, MIN(g_utf8_strlen(line->str, -1), PROGRESS_CHARACTERS));
        console_erase(console);
        (void)fputs(shown, stderr);
    } else if (g_get_monotonic_time() >= console->next_line) {
        console->next_line = g_get_monotonic_time() + LOG_INTERVAL;
        (void)fprintf(stderr, "%s\n", line->str);
    }
}
