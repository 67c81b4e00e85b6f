#include "sources/url.h"

#include "base/variables.h"

#include <string.h>

/* In a connection string, a value in braces doubles any closing brace. */
#define SECRET_OPTION "(?i)(?:pwd|password|passwd|secret|token)\\s*=\\s*"
#define ODBC_SECRET SECRET_OPTION "(\\{(?:[^}]|\\}\\})*\\}|[^;]*)"
#define URL_SECRET SECRET_OPTION "([^&]*)"

static bool is_odbc(const char *url)
{
    return g_str_has_prefix(url, "odbc:");
}

/* Where the password of SCHEME://USER:PASSWORD@HOST lies. People paste passwords that hold @, / or ?, so it
 * ends at the last @, unless that is in an option. */
static bool find_password(const char *url, int *start, int *end)
{
    g_autoptr(GRegex) regex = g_regex_new("(?s)^\\w+://(?|[^:/?]*:([^/?@]*)@[^/?@]*(?:/[^?@]*)?\\?\\w+="
                                          "|[^/?@]*(?::\\d+)?/[^?@]*\\?\\w+=(*COMMIT)(*FAIL)|[^:/?]*:(.*)@)",
                                          G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, url, 0, &match) && g_match_info_fetch_pos(match, 1, start, end);
}

static void append_in_braces(GString *out, const char *value, bool has_braces)
{
    g_autoptr(GString) doubled = g_string_new(value);
    g_string_replace(doubled, "}", "}}", 0);
    g_string_append_printf(out, has_braces ? "%s" : "{%s}", doubled->str);
}

/* A variable may also stand for a whole URL, or for a host with its port. */
static void append_variable(GString *out, const char *value, const char *rest)
{
    bool is_option = g_str_has_suffix(out->str, "=");
    if (is_odbc(out->str) && g_str_has_suffix(out->str, "={"))
        append_in_braces(out, value, true);
    else if (is_odbc(out->str) && is_option && strpbrk(value, ";{}"))
        append_in_braces(out, value, false);
    else if (!is_odbc(out->str) && strstr(out->str, "://") && (is_option || strchr(rest, '@')))
        g_string_append_uri_escaped(out, value, is_option ? "" : ":", false);
    else
        g_string_append(out, value);
}

static char *escape_password(const char *url)
{
    int start, end;
    if (!find_password(url, &start, &end))
        return g_strdup(url);
    g_autofree char *written = g_strndup(url + start, (size_t)(end - start));
    g_autofree char *password = g_uri_unescape_string(written, NULL);
    GString *escaped = g_string_new_len(url, start);
    g_string_append_uri_escaped(escaped, password ? password : written, NULL, false);
    return g_string_free(g_string_append(escaped, url + end), false);
}

char *url_fill(const char *url, GError **error)
{
    g_autofree char *filled = variables_fill(url, append_variable, error);
    return filled ? escape_password(filled) : NULL;
}

static void add_secret(GStrvBuilder *secrets, const char *written, bool is_escaped)
{
    size_t length = strlen(written);
    g_autofree char *unescaped = is_escaped ? g_uri_unescape_string(written, NULL) : NULL;
    g_autoptr(GString) unbraced = NULL;
    if (!is_escaped && length > 2 && *written == '{') {
        unbraced = g_string_new_len(written + 1, (gssize)length - 2);
        g_string_replace(unbraced, "}}", "}", 0);
    }
    if (length)
        g_strv_builder_add_many(secrets, written, unbraced ? unbraced->str : unescaped, NULL);
}

char **url_secrets(const char *url)
{
    g_autoptr(GStrvBuilder) secrets = g_strv_builder_new();
    int start, end;
    if (find_password(url, &start, &end)) {
        g_autofree char *password = g_strndup(url + start, (size_t)(end - start));
        add_secret(secrets, password, true);
    }
    g_autoptr(GRegex) option = g_regex_new(is_odbc(url) ? ODBC_SECRET : URL_SECRET, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(option, url, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *value = g_match_info_fetch(match, 1);
        add_secret(secrets, value, !is_odbc(url));
    }
    return g_strv_builder_end(secrets);
}

/* Only the settings that say which database it is: any other may be part of a password with a semicolon. */
static char *odbc_for_messages(const char *url)
{
    g_autoptr(GRegex) secret = g_regex_new(ODBC_SECRET, G_REGEX_RAW, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(secret, url + strlen("odbc:"), -1, 0, "", 0, NULL);
    g_auto(GStrv) settings = g_strsplit(rest, ";", -1);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (char **setting = settings; *setting; setting++)
        if (g_regex_match_simple("(?i)^\\s*(dsn|driver|server|host|database|dbq)\\s*=", *setting, G_REGEX_RAW,
                                 0))
            g_string_append_printf(shown, "%s%s", shown->len ? ";" : "", *setting);
    return g_strconcat("odbc:", shown->str, NULL);
}

char *url_for_messages(const char *url)
{
    if (is_odbc(url))
        return odbc_for_messages(url);
    GString *shown = g_string_new(url);
    int start, end;
    if (find_password(url, &start, &end))
        g_string_erase(shown, start - 1, end - start + 1);
    return g_string_free(g_string_truncate(shown, strcspn(shown->str, "?")), false);
}

static void replace_written(GString *url, int start, int end, const char *stand_in)
{
    g_autofree char *written = g_strndup(url->str + start, (size_t)(end - start));
    if (*written && !g_regex_match_simple("^\\{?\\$\\{\\w+\\}\\}?$", written, G_REGEX_RAW, 0))
        g_string_insert(g_string_erase(url, start, end - start), start, stand_in);
}

char *url_with_password_as(const char *url, const char *stand_in)
{
    GString *safe = g_string_new(url);
    int start, end;
    if (find_password(url, &start, &end))
        replace_written(safe, start, end, stand_in);
    g_autofree char *text = g_strdup(safe->str);
    g_autoptr(GRegex) option = g_regex_new(is_odbc(url) ? ODBC_SECRET : URL_SECRET, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(option, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int shift = (int)safe->len - (int)strlen(text);
        g_match_info_fetch_pos(match, 1, &start, &end);
        replace_written(safe, start + shift, end + shift, stand_in);
    }
    return g_string_free(safe, false);
}
