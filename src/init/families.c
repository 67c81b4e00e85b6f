#include "init/families.h"

#include "init/name_hints.h"
#include "mart/feed/input.h"

#include <glib/gstdio.h>

enum {
    DEEPEST = 4,
    MOST_FILES = 200000,
};

static bool is_data_file(const char *name)
{
    return g_regex_match_simple("^[^.~].*\\.((csv|tsv|txt|psv|dat)(\\.gz)?|parquet|xlsx|xlsm)$", name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
           !g_regex_match_simple("^(readme|licen[cs]e)", name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void add_folder(GPtrArray *paths, const char *folder, int depth)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && paths->len <= MOST_FILES && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name != '.' && depth < DEEPEST && g_file_test(path, G_FILE_TEST_IS_DIR))
            add_folder(paths, path, depth + 1);
        else if (is_data_file(name) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
}

static bool add_argument(GPtrArray *paths, const char *argument, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(argument, NULL);
    guint before = paths->len;
    if (strstr(argument, "://") || g_str_has_prefix(argument, "sqlite:") ||
        g_str_has_prefix(argument, "odbc:")) {
        error_set(error, DAYBOOK_ERROR_USAGE, "a database needs --table or --sql");
        return error_hint(error, "as in `daybook init postgresql://HOST/DATABASE --table loans`");
    }
    if (g_access(path, R_OK) != 0)
        return error_from_errno(error, "read", argument);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        add_folder(paths, path, 0);
    else
        g_ptr_array_add(paths, g_steal_pointer(&path));
    if (paths->len > MOST_FILES)
        return error_set(error, DAYBOOK_ERROR_LIMIT, "%s holds more than %d files", argument, MOST_FILES);
    if (paths->len > before)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "%s holds no CSV, Parquet or xlsx file", argument);
    return error_hint(error, "name files of another ending one by one");
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *plain_name_of(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *ascii = g_str_to_ascii(valid, "C");
    g_autofree char *name = name_from_header(ascii);
    return g_strdup(g_str_has_prefix(name, "column") ? "data" : name);
}

/* From the file's name without its digits and endings or, if that leaves nothing, from its folder's. */
static char *name_of_family(const char *path)
{
    g_autoptr(GRegex) noise = g_regex_new("\\d+|\\.(csv|tsv|txt|psv|dat|gz|parquet|xls[xm])\\b",
                                          G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *bare = g_regex_replace_literal(noise, base, -1, 0, " ", 0, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *folder_name = g_path_get_basename(folder);
    return plain_name_of(g_regex_match_simple("[^\\W_]|[\\x80-\\xff]", bare, G_REGEX_RAW, 0) ? bare
                                                                                             : folder_name);
}

/* As the model spells it: from the model's folder, if it is below that. */
static const char *shown_path(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) && path[length] == '/' ? path + length + 1 : path;
}

static bool find_dates(Family *family, char *(*find)(const char *name))
{
    family->dates = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < family->paths->len && family->dates; i++) {
        char *date = find(family->paths->pdata[i]);
        if (date)
            g_ptr_array_add(family->dates, date);
        else
            g_clear_pointer(&family->dates, g_ptr_array_unref);
    }
    return family->dates != NULL;
}

bool family_is_monthly(const Family *family)
{
    return family->dates && input_is_month(family->dates->pdata[0]);
}

static int compare_families(const void *a, const void *b)
{
    const Family *left = *(Family *const *)a, *right = *(Family *const *)b;
    return (left->bytes < right->bytes) - (left->bytes > right->bytes);
}

GPtrArray *families_find(const InitOptions *options, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char *const *argument = options->arguments; *argument; argument++)
        if (!add_argument(paths, *argument, error))
            return NULL;
    g_ptr_array_sort(paths, compare_paths);

    GPtrArray *families = g_ptr_array_new_with_free_func((GDestroyNotify)family_free);
    g_autoptr(GHashTable) by_shape = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) digits = g_regex_new("\\d+", G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (i && g_str_equal(path, paths->pdata[i - 1]))
            continue;
        g_autofree char *shape = g_regex_replace_literal(digits, path, -1, 0, "0", 0, NULL);
        Family *family = g_hash_table_lookup(by_shape, shape);
        if (!family) {
            family = g_new(Family, 1);
            *family = (Family){name_of_family(path), .paths = g_ptr_array_new_with_free_func(g_free)};
            g_hash_table_insert(by_shape, g_steal_pointer(&shape), family);
            g_ptr_array_add(families, family);
        }
        GStatBuf status;
        family->bytes += g_stat(path, &status) == 0 ? status.st_size : 0;
        g_ptr_array_add(family->paths, g_strdup(shown_path(options->folder, path)));
    }
    for (guint i = 0; i < families->len; i++)
        if (!find_dates(families->pdata[i], input_date_in_name))
            find_dates(families->pdata[i], input_month_in_name);
    g_ptr_array_sort(families, compare_families);
    return families;
}

/* Whether all the files agree on the run of digits with that number. */
static bool is_fixed(const Family *family, guint run)
{
    g_autoptr(GRegex) words = g_regex_new("\\D+", G_REGEX_RAW, 0, NULL);
    g_autofree char *first = NULL;
    for (guint i = 0; i < family->paths->len; i++) {
        g_autofree char *padded = g_strconcat("-", family->paths->pdata[i], NULL);
        g_auto(GStrv) runs = g_regex_split(words, padded, 0);
        first = first ? first : g_strdup(runs[run + 1]);
        if (!g_str_equal(first, runs[run + 1]))
            return false;
    }
    return true;
}

/* Digits in a file's own name are expected to change, unless it is the only one and has no date. */
char *family_pattern(const Family *family, bool is_dated)
{
    const char *path = family->paths->pdata[0], *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    const char *date = family->dates ? g_strrstr(path, family->dates->pdata[0]) : NULL;
    const char *date_end = date ? date + strlen(family->dates->pdata[0]) : NULL;
    bool is_alone = family->paths->len == 1 && !date;
    GString *pattern = g_string_new(NULL);
    guint run = 0;
    for (const char *at = path; *at;) {
        size_t length = strspn(at, "0123456789");
        bool is_in_date = date && at >= date && at < date_end;
        if (at == date)
            g_string_append(pattern, !is_dated ? "[0-9]*" : family_is_monthly(family) ? "{month}" : "{date}");
        else if (is_in_date && !is_dated && *at == '/')
            g_string_append(pattern, "/[0-9]*");
        else if (!is_in_date && length && !is_alone &&
                 (at >= base || !is_fixed(family, run) || g_str_has_prefix(at, "20")))
            g_string_append(pattern, "[0-9]*");
        else if (!is_in_date && length)
            g_string_append_len(pattern, at, (gssize)length);
        else if (!is_in_date)
            g_string_append_printf(pattern, strchr("*?[{\\", *at) ? "\\%c" : "%c", *at);
        run += length > 0;
        at += MAX(length, 1);
    }
    return g_string_free(pattern, false);
}
