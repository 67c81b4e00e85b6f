/* A request's text, made into JSON without losing a digit. */
#include "query/query.h"

#include <float.h>
#include <string.h>

enum {
    MAX_NESTING = 100,
    /* Once parsed, each of these takes many times the memory of its text. */
    MAX_VALUES = 2000000,
    MAX_CONTAINERS = 200000,
};

/* From an opening quote to just past the closing one. */
static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at < end ? at + 1 : end;
}

/* Sets `*is_long` if neither a double nor a 64-bit integer is sure to hold the number. */
static const char *skip_number(const char *at, const char *end, bool *is_long)
{
    int64_t digits = 0;
    bool is_whole = true;
    for (; at < end && *at && strchr("0123456789+-.eE", *at); at++) {
        digits += g_ascii_isdigit(*at);
        is_whole &= g_ascii_isdigit(*at) || *at == '-';
    }
    *is_long = digits > (is_whole ? DECIMAL_DIGITS : DBL_DIG);
    return at;
}

typedef struct {
    int depth, commas, containers;
} Shape;

static bool count_token(Shape *shape, char first, GError **error)
{
    bool opens = first == '[' || first == '{';
    shape->depth += opens - (first == ']' || first == '}');
    shape->containers += opens;
    shape->commas += first == ',';
    if (shape->depth > MAX_NESTING)
        return error_set(error, DAYBOOK_ERROR_LIMIT, "the query is nested more than %d deep", MAX_NESTING);
    if (shape->commas < MAX_VALUES && shape->containers <= MAX_CONTAINERS)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT, "the query has more than %d values, or %d lists and objects",
              MAX_VALUES, MAX_CONTAINERS);
    return error_hint(error, "shorten its lists of values");
}

/* Jansson would round long numbers, so they are put in quotes: conditions read a number from either. */
static GString *quote_long_numbers(const char *text, size_t length, GError **error)
{
    g_autoptr(GString) out = g_string_sized_new(length);
    Shape shape = {0};
    for (const char *at = text, *end = text + length; at < end;) {
        const char *start = at;
        bool is_long = false;
        if (*at == '"')
            at = skip_string(at, end);
        else if (*at == '-' || g_ascii_isdigit(*at))
            at = skip_number(at, end, &is_long);
        else
            at++;
        if (!count_token(&shape, *start, error))
            return NULL;
        g_string_append_len(out, "\"", is_long);
        g_string_append_len(out, start, at - start);
        g_string_append_len(out, "\"", is_long);
    }
    return g_steal_pointer(&out);
}

json_t *query_read_json(const char *text, size_t length, GError **error)
{
    if (length > QUERY_MAX_BYTES) {
        error_set(error, DAYBOOK_ERROR_LIMIT, "the query is larger than %d MB", QUERY_MAX_BYTES >> 20);
        return NULL;
    }
    g_autoptr(GString) exact = quote_long_numbers(text, length, error);
    if (!exact)
        return NULL;
    json_error_t fault;
    json_t *request = json_loadb(exact->str, exact->len, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault);
    if (request)
        return request;
    g_autofree char *cause = g_utf8_make_valid(fault.text, -1);
    for (char *at = cause; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = '?';
    error_set(error, DAYBOOK_ERROR_QUERY, "the query is not valid JSON: line %d, column %d: %s", fault.line,
              fault.column, cause);
    error_hint(error,
               "write it like {\"cube\": \"portfolio\", \"by\": [\"region\"], \"measures\": [\"balance\"]}");
    return NULL;
}
