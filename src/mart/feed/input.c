#include "mart/feed/input.h"

#include "base/file.h"
#include "mart/feed/cell.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATE_MARK "{date}"
#define MONTH_MARK "{month}"
#define MONTH_REGEX "(?<!\\d)((?:19|20)\\d\\d[-_./]?(?:0[1-9]|1[0-2]))(?!\\d)"
#define DATE_REGEX "(?<!\\d)(\\d{4}[-_./]\\d\\d?[-_./]\\d\\d?|\\d\\d?[-_.]\\d\\d?[-_.]\\d{4}|\\d{8})(?!\\d)"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glob_t, globfree)

Input *input_to_fetch(char *name, Date named)
{
    Input *input = g_new0(Input, 1);
    input->name = name;
    input->stamp = g_strdup("");
    input->named = named;
    input->is_fetched = true;
    return input;
}

void input_free(Input *input)
{
    g_free(input->name);
    g_free(input->path);
    g_free(input->stamp);
    g_clear_error(&input->problem);
    g_free(input);
}

static bool cannot_read(const Input *input, GError **error)
{
    return error_set(error, DAYBOOK_ERROR_INPUT, "cannot read %s: %s", input->name, g_strerror(errno));
}

static char *read_stamp(const Input *input, GError **error)
{
    struct stat status;
    if (stat(input->path, &status) != 0) {
        cannot_read(input, error);
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        error_set(error, DAYBOOK_ERROR_INPUT, "%s is not a regular file", input->name);
        return NULL;
    }
    /* A program can put back the time of a modification, but not that of the inode's change. That of a
     * snapshot changes when another date is linked to it. */
    if (input->is_snapshot)
        status.st_ctim = status.st_mtim;
    return g_strdup_printf("%jd %ju %jd.%ld %jd.%ld", (intmax_t)status.st_size, (uintmax_t)status.st_ino,
                           (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                           (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

Input *input_of_snapshot(char *name, char *path, Date date)
{
    Input *input = g_new0(Input, 1);
    input->name = name;
    input->path = path;
    input->named = date;
    input->is_snapshot = true;
    input->stamp = read_stamp(input, &input->problem);
    return input;
}

int64_t input_stamp_size(const char *stamp)
{
    return g_ascii_strtoll(stamp, NULL, 10);
}

/* Matches the names that the pattern does, and captures {date} or {month}. */
static GRegex *date_matcher(const char *pattern)
{
    g_autoptr(GString) regex = g_string_new("^");
    for (const char *at = pattern; *at; at++) {
        const char *close = *at == '[' && at[1] ? strchr(at + 2, ']') : NULL;
        if (g_str_has_prefix(at, DATE_MARK)) {
            g_string_append(regex, DATE_REGEX);
            at += strlen(DATE_MARK) - 1;
        } else if (g_str_has_prefix(at, MONTH_MARK)) {
            g_string_append(regex, MONTH_REGEX);
            at += strlen(MONTH_MARK) - 1;
        } else if (*at == '*' || *at == '?' || close) {
            g_string_append(regex, *at == '*' ? "[^/]*?" : "[^/]{1,4}?");
            at = close ? close : at;
        } else if (*at == '/') {
            g_string_append(regex, "/*");
        } else {
            at += *at == '\\' && at[1];
            g_string_append_printf(regex, "\\x%02x", (unsigned char)*at);
        }
    }
    g_string_append_c(regex, '$');
    return g_regex_new(regex->str, G_REGEX_RAW, 0, NULL);
}

/* The text of the first date in the name, or NULL. */
static char *match_date(const GRegex *matcher, const char *name)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(matcher, name, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool input_is_month(const char *text)
{
    return g_regex_match_simple("^" MONTH_REGEX "$", text, G_REGEX_RAW, 0);
}

bool input_pattern_is_dated(const char *pattern)
{
    return strstr(pattern, DATE_MARK) || strstr(pattern, MONTH_MARK);
}

Date input_read_name_date(const char *text, const char *date_format)
{
    if (input_is_month(text)) {
        int year = (int)g_ascii_strtoll(text, NULL, 10),
            month = (int)g_ascii_strtoll(text + strlen(text) - 2, NULL, 10);
        year /= g_ascii_isdigit(text[4]) ? 100 : 1;
        return date_from_civil((Civil){year, month, days_in_month(year, month)});
    }
    g_autofree char *plain = g_strdelimit(g_strdup(text), "_./", '-');
    g_autofree char *format = date_format ? g_strdelimit(g_strdup(date_format), "_./ ", '-') : NULL;
    const CellRule rules[] = {{{.kind = TYPE_DATE}, CONVENTION_OPEN, format},
                              {{.kind = TYPE_DATE}, CONVENTION_OPEN, NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        Value value;
        if (cell_read(&rules[i], plain, strlen(plain), &value, &(Evidence){0}) == CELL_GOOD)
            return (Date)value.number;
    }
    return NO_DATE;
}

static Input *input_new(const char *path, const char *name, const char *date, const Notation *notation)
{
    Input *input = g_new(Input, 1);
    *input = (Input){.name = g_strdup(name),
                     .path = g_strdup(path),
                     .notation = notation,
                     .named = date ? input_read_name_date(date, notation->date_format) : NO_DATE};
    input->stamp = read_stamp(input, &input->problem);
    if (date && input->named == NO_DATE && !input->problem) {
        error_set(&input->problem, DAYBOOK_ERROR_INPUT, "%s: \"%s\" in its name is not one clear date", name,
                  date);
        error_hint(&input->problem, "name it by YYYY-MM-DD, or state a `date_format` beside `files`");
    }
    return input;
}

Input *input_of_file(const char *folder, const char *name, const Notation *notation)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return input_new(path, name, NULL, notation);
}

char *input_date_in_name(const char *name)
{
    g_autoptr(GRegex) matcher = g_regex_new("^.*" DATE_REGEX, G_REGEX_RAW, 0, NULL);
    return match_date(matcher, name);
}

char *input_month_in_name(const char *name)
{
    g_autoptr(GRegex) matcher = g_regex_new("^.*" MONTH_REGEX, G_REGEX_RAW, 0, NULL);
    return match_date(matcher, name);
}

/* A date may be a folder for each of its parts, and a glob's star does not cross folders. */
static char *glob_pattern(const char *prefix, const char *pattern, bool has_folders)
{
    GString *glob = g_string_new(pattern);
    g_string_replace(glob, DATE_MARK, has_folders ? "[0-9]*/[0-9]*/*[0-9]" : "[0-9]*[0-9]", 0);
    g_string_replace(glob, MONTH_MARK, has_folders ? "[0-9]*/[0-9][0-9]" : "[0-9]*[0-9]", 0);
    for (const char *at = prefix + strlen(prefix); at-- > prefix;) {
        g_string_prepend_c(glob, *at);
        if (strchr("*?[\\", *at))
            g_string_prepend_c(glob, '\\');
    }
    return g_string_free(glob, false);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(Input *const *)a)->name, (*(Input *const *)b)->name);
}

/* Excel keeps one beside each workbook that is open. */
static bool is_lock_file(const char *path)
{
    return g_str_has_prefix(strrchr(path, '/'), "/~$");
}

GPtrArray *inputs_find(const char *folder, const char *pattern, const Notation *notation)
{
    while (g_str_has_prefix(pattern, "./"))
        pattern += 2;
    g_autofree char *prefix =
        g_path_is_absolute(pattern) ? g_strdup("") : g_build_filename(folder, G_DIR_SEPARATOR_S, NULL);

    g_autoptr(GRegex) matcher = input_pattern_is_dated(pattern) ? date_matcher(pattern) : NULL;
    g_auto(glob_t) found = {0};
    GPtrArray *inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    for (int has_folders = 0; has_folders <= (matcher != NULL); has_folders++) {
        g_autofree char *full = glob_pattern(prefix, pattern, has_folders);
        glob(full, GLOB_MARK | GLOB_NOSORT | (has_folders ? GLOB_APPEND : 0), NULL, &found);
    }
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const char *name = path + strlen(prefix);
        g_autofree char *date = matcher ? match_date(matcher, name) : NULL;
        if (!g_str_has_suffix(path, "/") && !is_lock_file(path) && (date || !matcher))
            g_ptr_array_add(inputs, input_new(path, name, date, notation));
    }
    g_ptr_array_sort(inputs, compare_names);
    return inputs;
}

/* The kernel grants a read lease only while nobody has the file open for writing. It tells only the file's
 * owner. */
static bool is_being_written(const char *path)
{
    g_autoptr(FILE) file = fopen(path, "re");
    /* A writer that came during the lease would otherwise raise SIGIO, which ends a process. */
    return file && fcntl(fileno(file), F_SETSIG, SIGURG) == 0 &&
           fcntl(fileno(file), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

bool input_check_steady(const Input *input, GError **error)
{
    if (input->is_fetched)
        return true;
    if (input->problem) {
        g_propagate_error(error, g_error_copy(input->problem));
        return false;
    }
    g_autofree char *stamp = read_stamp(input, error);
    if (!stamp)
        return false;
    if (strcmp(stamp, input->stamp) == 0 && !is_being_written(input->path))
        return true;
    error_set(error, DAYBOOK_ERROR_INPUT, "%s is still being written", input->name);
    return error_hint(error, "run `daybook refresh` again when the file is complete");
}

bool input_checksum(const Input *input, uint64_t *checksum, GError **error)
{
    return file_measure(input->path, &(int64_t){0}, checksum, NULL) || cannot_read(input, error);
}

bool input_is_parquet(const Input *input)
{
    g_autoptr(FILE) file = fopen(input->path, "re");
    char magic[5];
    /* The first page's header follows the magic, and is not text. */
    return !input_is_file(input) || g_str_has_suffix(input->name, ".parquet") ||
           (file && fread(magic, 1, sizeof magic, file) == 5 && memcmp(magic, "PAR1\x15", sizeof magic) == 0);
}

Date input_likely_date(const Input *input)
{
    if (input->named != NO_DATE)
        return input->named;
    g_autoptr(GRegex) matcher = g_regex_new(DATE_REGEX, G_REGEX_RAW, 0, NULL);
    g_autofree char *text = match_date(matcher, input->name);
    return text ? input_read_name_date(text, NULL) : NO_DATE;
}

const char *input_line_word(const char *name)
{
    return g_regex_match_simple("\\.(parquet|xls[xm]?)$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0) ? "row"
                                                                                                   : "line";
}

void input_append_place(GString *out, const char *name, int64_t line)
{
    g_string_append(out, name);
    if (line)
        g_string_append_printf(out, ", %s %" G_GINT64_FORMAT, input_line_word(name), line);
}
