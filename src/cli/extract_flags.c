#include "cli/extract_flags.h"

#include "sources/driver.h"

#include <stdio.h>

/* As GOption leaves them. */
typedef struct {
    char **tables, **queries, **outs, **splits, **parameters;
    char *format;
    int jobs;
    gboolean in_order, explains, no_snapshot;
    GString *kinds; /* t or s for each --table or --sql, as they are written */
} Given;

static void given_clear(Given *given)
{
    char **lists[] = {given->tables, given->queries, given->outs, given->splits, given->parameters};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_free(given->format);
    g_string_free(given->kinds, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Given, given_clear)

void extract_flags_clear(ExtractFlags *flags)
{
    g_clear_pointer(&flags->items, g_array_unref);
    g_clear_pointer(&flags->parameters, g_array_unref);
    g_clear_pointer(&flags->texts, g_string_chunk_free);
}

static guint count_of(char **list)
{
    return list ? g_strv_length(list) : 0;
}

/* GOption does not say in which order two options came. */
static GString *find_kinds(char **arguments)
{
    GString *kinds = g_string_new(NULL);
    for (; *arguments; arguments++)
        if (g_regex_match_simple("^--(table|sql)(=|$)", *arguments, G_REGEX_RAW, 0))
            g_string_append_c(kinds, (*arguments)[2]);
    return kinds;
}

static bool parse_options(Given *given, Call *call, GError **error)
{
    const GOptionEntry options[] = {
        {"table", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->tables, "A table or a view. May be repeated",
         "NAME"},
        {"sql", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->queries, "A query. May be repeated",
         "QUERY|@FILE|-"},
        {"out", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &given->outs,
         "A .csv or .parquet file for each; or a folder, or a path with {name}. Default: stdout", "FILE"},
        {"param", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->parameters, "The value of :NAME in the queries",
         "NAME=VALUE"},
        {"split", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->splits,
         "The columns to split on: once for all, or once for each", "COLUMN[,COLUMN]"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &given->jobs, "Connections. Default: one for each core", "N"},
        {"order", 0, 0, G_OPTION_ARG_NONE, &given->in_order, "Write the rows in the order of their key",
         NULL},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &given->format,
         "csv or parquet, where the file's name does not say", "FORMAT"},
        {"explain", 0, 0, G_OPTION_ARG_NONE, &given->explains, "Print the ranges, and write nothing", NULL},
        {"no-snapshot", 0, 0, G_OPTION_ARG_NONE, &given->no_snapshot,
         "Use several connections even if they cannot see one state", NULL},
        G_OPTION_ENTRY_NULL};
    return call_parse(call, options, 1, 1, error);
}

static bool check_counts(const Given *given, GError **error)
{
    size_t count = given->kinds->len;
    if (count == 0 || count != count_of(given->tables) + count_of(given->queries))
        return error_set(error, DAYBOOK_ERROR_USAGE, "say what to read, with --table or --sql");
    if (count_of(given->outs) > 1 && count_of(given->outs) != count)
        return error_set(error, DAYBOOK_ERROR_USAGE, "give one --out for each --table or --sql");
    if (count_of(given->splits) > 1 && count_of(given->splits) != count)
        return error_set(error, DAYBOOK_ERROR_USAGE,
                         "give one --split for all, or one for each --table or --sql");
    if (given->jobs != INT_MIN && (given->jobs < 1 || given->jobs > SOURCE_MOST_JOBS))
        return error_set(error, DAYBOOK_ERROR_USAGE, "--jobs takes a number from 1 to %d", SOURCE_MOST_JOBS);
    if (given->format && !g_str_equal(given->format, "csv") && !g_str_equal(given->format, "parquet"))
        return error_set(error, DAYBOOK_ERROR_USAGE, "--format takes csv or parquet");
    return true;
}

static bool read_parameters(ExtractFlags *flags, char **pairs, GError **error)
{
    for (guint i = 0; i < count_of(pairs); i++) {
        char *name = g_string_chunk_insert(flags->texts, pairs[i] + (*pairs[i] == ':'));
        char *sign = strchr(name, '=');
        if (!sign || sign == name)
            return error_set(error, DAYBOOK_ERROR_USAGE, "--param takes NAME=VALUE");
        *sign = '\0';
        Parameter parameter = {name, sign + 1};
        /* The last of two with one name counts. */
        g_array_prepend_val(flags->parameters, parameter);
    }
    return true;
}

static char *file_name_of(const ExtractItem *item, size_t index)
{
    if (!item->request.table)
        return g_strdup_printf("query%zu", index + 1);
    g_auto(GStrv) parts = db_split_name(item->request.table);
    return g_strdelimit(g_strjoinv(".", parts), "/", '_');
}

static bool choose_format(ExtractItem *item, const char *format, GError **error)
{
    g_autofree char *name = g_ascii_strdown(item->path ? item->path : "", -1);
    bool says_parquet = g_str_has_suffix(name, ".parquet") || g_str_has_suffix(name, ".pq");
    item->is_parquet = format ? g_str_equal(format, "parquet") : says_parquet;
    if (format ||
        !g_regex_match_simple("\\.(xlsx?|json|jsonl|tsv|gz|zip|zst|orc|avro)$", name, G_REGEX_RAW, 0))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "%s: extract writes only CSV and Parquet", item->path);
    return error_hint(error, "end the name in .csv or .parquet, or give --format");
}

/* NULL is stdout. */
static bool is_same_output(const char *path, const char *other)
{
    g_autofree char *whole = path ? g_canonicalize_filename(path, NULL) : NULL;
    g_autofree char *other_whole = other ? g_canonicalize_filename(other, NULL) : NULL;
    return g_strcmp0(whole, other_whole) == 0;
}

static bool is_sqlite_file(const char *path)
{
    static const char mark[] = "SQLite format 3";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char start[sizeof mark];
    bool is_marked = fread(start, sizeof start, 1, file) == 1 && memcmp(start, mark, sizeof mark) == 0;
    (void)fclose(file);
    return is_marked;
}

static bool choose_output(ExtractFlags *flags, const Given *given, size_t index, GError **error)
{
    ExtractItem *item = &g_array_index(flags->items, ExtractItem, index);
    const char *out = given->outs ? given->outs[given->outs[1] ? index : 0] : "-";
    if (!g_str_equal(out, "-") && !g_str_equal(out, "/dev/stdout")) {
        g_autoptr(GString) path = g_string_new(out);
        if (g_str_has_suffix(out, "/") || g_file_test(out, G_FILE_TEST_IS_DIR))
            g_string_append_printf(path, "%s{name}.%s", g_str_has_suffix(out, "/") ? "" : "/",
                                   given->format ? given->format : "parquet");
        g_autofree char *name = file_name_of(item, index);
        g_string_replace(path, "{name}", name, 0);
        item->path = g_string_chunk_insert(flags->texts, path->str);
    }
    if (item->path && is_sqlite_file(item->path)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "%s is a SQLite database, which --out would replace",
                  item->path);
        return error_hint(error, "name a .csv or .parquet file");
    }
    for (size_t i = 0; i < index && !given->explains; i++) {
        if (!is_same_output(g_array_index(flags->items, ExtractItem, i).path, item->path))
            continue;
        error_set(error, DAYBOOK_ERROR_USAGE, "two results would go to %s",
                  item->path ? item->path : "stdout");
        return error_hint(error, "give an --out for each, or a folder, or a path with {name}");
    }
    return choose_format(item, given->format, error);
}

static bool add_items(ExtractFlags *flags, const Given *given, GError **error)
{
    char **table = given->tables, **query = given->queries;
    for (size_t i = 0; i < given->kinds->len; i++) {
        RelationRequest request = {.parameters = (const Parameter *)flags->parameters->data,
                                   .n_parameters = flags->parameters->len,
                                   .in_order = given->in_order};
        if (given->splits)
            request.split = g_string_chunk_insert(flags->texts, given->splits[given->splits[1] ? i : 0]);
        /* check_counts has seen to it. */
        g_assert(given->kinds->str[i] == 't' ? table : query);
        if (given->kinds->str[i] == 't') {
            request.table = g_string_chunk_insert(flags->texts, *table++);
        } else {
            g_autoptr(GString) text = call_read_argument(*query++, error);
            if (!text)
                return false;
            request.sql = g_string_chunk_insert(
                flags->texts, text->str + (g_str_has_prefix(text->str, "\xef\xbb\xbf") ? 3 : 0));
        }
        ExtractItem item = {.request = request};
        g_array_append_val(flags->items, item);
        if (!choose_output(flags, given, i, error))
            return false;
    }
    return true;
}

bool extract_flags_read(ExtractFlags *flags, Call *call, GError **error)
{
    g_auto(Given) given = {.jobs = INT_MIN, .kinds = find_kinds(call->arguments)};
    if (!parse_options(&given, call, error) || !check_counts(&given, error))
        return false;
    *flags = (ExtractFlags){.items = g_array_new(false, false, sizeof(ExtractItem)),
                            .parameters = g_array_new(false, false, sizeof(Parameter)),
                            .texts = g_string_chunk_new(1024),
                            .jobs = (unsigned)MAX(given.jobs, 0),
                            .explains = given.explains,
                            .no_snapshot = given.no_snapshot};
    return read_parameters(flags, given.parameters, error) && add_items(flags, &given, error);
}
