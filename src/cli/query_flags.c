#include "cli/query_flags.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void query_flags_clear(QueryFlags *flags)
{
    g_free(flags->cube);
    g_free(flags->dates);
    g_free(flags->store);
    g_free(flags->limit);
    g_free(flags->offset);
    g_strfreev(flags->by);
    g_strfreev(flags->measures);
    g_strfreev(flags->list);
    g_strfreev(flags->order);
    g_strfreev(flags->where);
}

static void set_names(json_t *request, const char *key, char **flags)
{
    if (!flags)
        return;
    g_autofree char *joined = g_strjoinv(",", flags);
    g_auto(GStrv) names = g_strsplit(joined, ",", -1);
    json_t *array = json_array();
    for (char **name = names; *name; name++)
        json_array_append_new(array, json_string(g_strstrip(*name)));
    json_object_set_new(request, key, array);
}

bool query_flags_set_count(json_t *request, const char *key, const char *text, GError **error)
{
    gint64 count;
    if (!text)
        return true;
    if (!g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &count, NULL))
        return error_set(error, DAYBOOK_ERROR_USAGE, "--%s takes a whole number, 0 or more, not \"%s\"", key,
                         text);
    json_object_set_new(request, key, json_integer(count));
    return true;
}

/* A subtotal for each shorter start of `by`, down to the grand total. */
static void set_totals(json_t *request)
{
    json_t *totals = json_array();
    json_t *by = json_copy(json_object_get(request, "by"));
    while (json_array_size(by) > 0) {
        json_array_remove(by, json_array_size(by) - 1);
        json_array_append_new(totals, json_copy(by));
    }
    json_decref(by);
    json_object_set_new(request, "totals", totals);
}

/* What does not fit the field stays a string, for the query's own check to explain. */
static json_t *typed_value(const Field *field, const char *text)
{
    TypeKind kind = field->type.kind;
    gint64 integer;
    char *end;
    if (!*text)
        return json_null();
    if (kind == TYPE_BOOLEAN && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0))
        return json_boolean(text[0] == 't');
    if (kind == TYPE_INTEGER && g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
        return json_integer(integer);
    double real = g_ascii_strtod(text, &end);
    return kind == TYPE_FLOAT && !*end && isfinite(real) ? json_real(real) : json_string(text);
}

/* The member of an object, which is added as `empty` if it is missing. */
static json_t *member(json_t *object, const char *key, json_t *(*empty)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, empty());
    return json_object_get(object, key);
}

/* Any text is a valid value, so one that was meant as a list or a quotation would silently match nothing. */
static void note_doubtful_text(const char *text)
{
    if (g_regex_match_simple(",[^ ]", text, 0, 0))
        (void)fputs("note: a comma in --where is part of the value; for several values, repeat --where\n",
                    stderr);
    else if (g_regex_match_simple("^(['\"]).*\\1$", text, 0, 0))
        (void)fputs("note: quotes in --where are part of the value\n", stderr);
}

/* Values for one field and `=` gather in `equal`, as any of them will do. Each other test joins `tests`. */
static bool read_test(const CubeModel *cube, const char *flag, json_t *equal, json_t *tests, GError **error)
{
    static const struct {
        const char *symbol, *word;
    } operators[] = {{"!=", "not"}, {"<>", "not"}, {">=", "gte"}, {"<=", "lte"},
                     {">", "gt"},   {"<", "lt"},   {"==", NULL},  {"=", NULL}};
    size_t length = strcspn(flag, "!<>=");
    for (size_t i = 0; length && i < G_N_ELEMENTS(operators); i++) {
        if (!g_str_has_prefix(flag + length, operators[i].symbol))
            continue;
        g_autofree char *name = g_strstrip(g_strndup(flag, length));
        g_autofree char *text = g_strstrip(g_strdup(flag + length + strlen(operators[i].symbol)));
        const Field *field = cube_model_field(cube, name, error);
        if (!field)
            return false;
        if (field->type.kind == TYPE_TEXT)
            note_doubtful_text(text);
        json_t *value = typed_value(field, text);
        if (operators[i].word)
            json_array_append_new(tests, json_pack("{s{so}}", name, operators[i].word, value));
        else
            json_array_append_new(member(equal, name, json_array), value);
        return true;
    }
    error_set(error, DAYBOOK_ERROR_USAGE, "--where \"%s\" is not FIELD=VALUE", flag);
    return error_hint(error, "the tests are =, !=, >, >=, < and <=; quote the last four for the shell");
}

static bool narrow(json_t *request, const CubeModel *cube, char **flags, GError **error)
{
    json_auto_t *where = json_object();
    json_auto_t *tests = json_array();
    for (char **flag = flags; *flag; flag++)
        if (!read_test(cube, *flag, where, tests, error))
            return false;

    const char *name;
    json_t *values;
    json_object_foreach(where, name, values)
    {
        if (json_array_size(values) == 1)
            json_object_set(where, name, json_array_get(values, 0));
    }
    if (json_object_get(request, "where"))
        json_array_append(tests, json_object_get(request, "where"));
    if (json_array_size(tests))
        json_object_set(where, "all", tests);
    json_object_set(request, "where", where);
    return true;
}

static bool fail_without_cube(const Model *model, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < model->cubes->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               ((const CubeModel *)model->cubes->pdata[i])->name);
    error_set(error, DAYBOOK_ERROR_QUERY, "the query must name its cube");
    return error_hint(error, "give --cube one of %s", names->str);
}

bool query_flags_apply(const QueryFlags *flags, const Model *model, json_t *request, GError **error)
{
    if (flags->cube)
        json_object_set_new(request, "cube", json_string(flags->cube));
    if (flags->store)
        json_object_set_new(request, "store", json_string(flags->store));
    if (flags->dates)
        json_object_set_new(request, "dates", json_string(flags->dates));
    set_names(request, "by", flags->by);
    set_names(request, "measures", flags->measures);
    set_names(request, "list", flags->list);
    set_names(request, "order", flags->order);
    if (flags->totals)
        set_totals(request);

    if (model->cubes->len > 1 && json_is_object(request) && !json_object_get(request, "cube"))
        return fail_without_cube(model, error);
    const CubeModel *cube = query_cube(model, request, error);
    return cube && query_flags_set_count(request, "limit", flags->limit, error) &&
           query_flags_set_count(request, "offset", flags->offset, error) &&
           (!flags->where || narrow(request, cube, flags->where, error));
}
