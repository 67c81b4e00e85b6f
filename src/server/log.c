#include "server/log.h"

#include "query/output.h"

#include <stdio.h>

/* Of a request's method or path. */
#define LONGEST_WORD 200

static GString *start_line(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%T");
    GString *line = g_string_new(time);
    g_string_append_printf(line, ".%03dZ", g_date_time_get_microsecond(now) / 1000);
    return line;
}

static void write_line(GString *line)
{
    (void)fputs(g_string_append_c(line, '\n')->str, stderr);
}

/* Escaped as in a URL, so that it stays one word of one line. */
static void append_word(GString *line, const char *text)
{
    g_autofree char *shortened = g_strndup(text && *text ? text : "-", LONGEST_WORD);
    g_string_append_uri_escaped(g_string_append_c(line, ' '), shortened, "/:@", FALSE);
}

void log_request(const Request *request, const char *user, unsigned status, size_t bytes, double ms,
                 bool is_whole)
{
    g_autoptr(GString) line = start_line();
    append_word(line, request->client);
    append_word(line, user);
    append_word(line, request->method);
    append_word(line, request->path);
    g_string_append_printf(line, " %u %zu %.1fms%s", status, bytes, ms, is_whole ? "" : " broken");
    write_line(line);
}

void log_error(const char *context, const GError *error)
{
    g_autoptr(GString) line = start_line();
    g_string_append_printf(line, " error: %s: ", context);
    output_printable(line, error->message);
    if (error_get_hint(error))
        output_printable(g_string_append(line, "; hint: "), error_get_hint(error));
    write_line(line);
}

void log_note(const char *note)
{
    g_autoptr(GString) line = start_line();
    output_printable(g_string_append(line, " note: "), note);
    write_line(line);
}
