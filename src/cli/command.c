#include "cli/command.h"

#include "base/file.h"
#include "cli/completion.h"

#include <errno.h>
#include <linux/ioprio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONGEST_ARGUMENT_MB 16

static bool read_format(Call *call, const char *name, GError **error)
{
    static const char *const names[] = {
        [OUTPUT_TABLE] = "table", [OUTPUT_CSV] = "csv", [OUTPUT_JSON] = "json"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            call->format = (OutputFormat)i;
            return true;
        }
    }
    call->wants_xlsx = call->takes_xlsx && strcmp(name, "xlsx") == 0;
    if (call->wants_xlsx)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "there is no format \"%s\"", name);
    return error_hint(error, "use --format table, csv%s", call->takes_xlsx ? ", json or xlsx" : " or json");
}

static bool hint_usage(const Command *command, GError **error)
{
    return error_hint(error, "the call is `daybook %s%s%s`; see `daybook %s --help`", command->name,
                      *command->arguments ? " " : "", command->arguments, command->name);
}

/* SQL may open with a comment, which is no option. */
static bool starts_with_comment(const char *word)
{
    return g_str_has_prefix(word, "--") && g_ascii_isspace(word[2]);
}

/* As GOption wants them: the program's name first, and what must not be read as an option after `--`. */
static char **words_of(const Call *call)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, call->command->name);
    for (char **word = call->arguments; *word; word++)
        if (!starts_with_comment(*word))
            g_strv_builder_add(words, *word);
    for (char **word = call->arguments; *word; word++)
        if (starts_with_comment(*word))
            g_strv_builder_add_many(words, "--", *word, NULL);
    return g_strv_builder_end(words);
}

static bool take_options(Call *call, GOptionContext *context, GError **error)
{
    g_auto(GStrv) words = words_of(call);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &words, &cause))
        return error_set(error, DAYBOOK_ERROR_USAGE, "%s", cause->message);

    /* GOption sometimes leaves the `--` that ends the options. */
    g_autoptr(GStrvBuilder) rest = g_strv_builder_new();
    for (char **word = words + 1; *word; word++)
        if (strcmp(*word, "--") != 0)
            g_strv_builder_add(rest, *word);
    g_strfreev(call->arguments);
    call->arguments = g_strv_builder_end(rest);
    call->n_arguments = g_strv_length(call->arguments);
    return true;
}

static bool check_count(const Call *call, size_t least, size_t most, GError **error)
{
    if (call->n_arguments < least)
        return error_set(error, DAYBOOK_ERROR_USAGE, "an argument is missing");
    if (call->n_arguments > most)
        return error_set(error, DAYBOOK_ERROR_USAGE, "unexpected argument \"%s\"", call->arguments[most]);
    return true;
}

static void describe(GOptionContext *context, const Command *command)
{
    g_autoptr(GString) text = g_string_new("Examples:");
    g_auto(GStrv) lines = g_strsplit(command->examples, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        g_string_append_printf(text, "\n  daybook %s", *line);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, text->str);
}

bool call_parse(Call *call, const GOptionEntry *options, size_t least, size_t most, GError **error)
{
    g_autofree char *format = NULL;
    g_autofree char *folder = NULL;
    const GOptionEntry format_option[] = {{"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "Default: table",
                                           call->takes_xlsx ? "table|csv|json|xlsx" : "table|csv|json"},
                                          G_OPTION_ENTRY_NULL};
    const GOptionEntry folder_option[] = {
        {"directory", 'C', 0, G_OPTION_ARG_FILENAME, &folder, "Read daybook.yaml in this folder", "DIR"},
        G_OPTION_ENTRY_NULL};

    const GOptionEntry none[] = {G_OPTION_ENTRY_NULL};
    const GOptionEntry *const lists[] = {
        options ? options : none, call->command->prints_rows ? format_option : none, folder_option, NULL};
    if (call->is_completing)
        exit(complete_call(call, lists, NULL) ? EXIT_SUCCESS : EXIT_FAILURE);

    g_autoptr(GOptionContext) context = g_option_context_new(call->command->arguments);
    describe(context, call->command);
    for (size_t i = 0; lists[i]; i++)
        g_option_context_add_main_entries(context, lists[i], NULL);
    if (!take_options(call, context, error) || !check_count(call, least, most, error))
        return hint_usage(call->command, error);
    if (folder) {
        g_free(call->folder);
        call->folder = g_steal_pointer(&folder);
    }
    return !format || read_format(call, format, error);
}

static bool read_stream(FILE *stream, const char *name, GString *text, GError **error)
{
    size_t limit = (size_t)LONGEST_ARGUMENT_MB << 20;
    if (!file_read_bounded(stream, limit, text))
        return error_set(error, DAYBOOK_ERROR_USAGE, "cannot read %s: %s", name, g_strerror(errno));
    return text->len <= limit ||
           error_set(error, DAYBOOK_ERROR_LIMIT, "%s is longer than %d MB", name, LONGEST_ARGUMENT_MB);
}

static bool read_file(const char *path, GString *text, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, DAYBOOK_ERROR_USAGE, "cannot read %s: %s", path, g_strerror(errno));
    bool read = read_stream(file, path, text, error);
    (void)fclose(file);
    return read;
}

GString *call_read_argument(const char *argument, GError **error)
{
    if (argument[0] != '@' && strcmp(argument, "-") != 0)
        return g_string_new(argument);
    g_autoptr(GString) text = g_string_new(NULL);
    bool read = argument[0] == '@' ? read_file(argument + 1, text, error)
                                   : read_stream(stdin, "standard input", text, error);
    return read ? g_steal_pointer(&text) : NULL;
}

bool print_into(const char *path, GError **error)
{
    return !path || freopen(path, "we", stdout) || error_from_errno(error, "write", path);
}

bool print_text(const GString *text, GError **error)
{
    if (fwrite(text->str, 1, text->len, stdout) != text->len || fflush(stdout) != 0)
        return error_from_errno(error, "write", "the output");
    return true;
}

bool print_line(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) line = g_string_new(NULL);
    output_printable(line, text);
    return print_text(g_string_append_c(line, '\n'), error);
}

bool print_table(const Table *table, OutputFormat format, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    output_table(text, table, format);
    return print_text(text, error);
}

static void append_labelled(GString *out, const char *label, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_string_append(out, label);
    for (char **line = lines; *line; line++) {
        if (line != lines)
            g_string_append(out, **line ? "\n  " : "\n");
        output_printable(out, *line);
    }
    g_string_append_c(out, '\n');
}

bool print_with_details(Table *table, OutputFormat format, GError **error)
{
    g_autoptr(GString) details = g_string_new(NULL);
    for (size_t row = 0; row < table->n_rows && format == OUTPUT_TABLE; row++) {
        Value *detail = (Value *)table_cell(table, row, "detail");
        const char *end = detail->state == VALUE_SET ? strchr(detail->text, '\n') : NULL;
        if (!end)
            continue;
        append_labelled(details, "\n", detail->text);
        g_autofree char *first = g_strdup_printf("%.*s; see below", (int)(end - detail->text), detail->text);
        *detail = table_text(table, first, -1);
    }
    return print_table(table, format, error) && print_text(details, error);
}

void print_error(const GError *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_labelled(text, "error: ", error->message);
    if (error_get_hint(error))
        append_labelled(text, "hint: ", error_get_hint(error));
    (void)fputs(text->str, stderr);
}

void print_notes(char *const *sentences)
{
    for (; *sentences; sentences++)
        (void)fprintf(stderr, "note: %s\n", *sentences);
}

void keep_last_failure(GError **last, GError *failure)
{
    if (*last)
        print_error(*last);
    g_clear_error(last);
    *last = failure;
}

bool option_date(const char *option, const char *text, Date *date, GError **error)
{
    if (!text || date_parse(text, strlen(text), date))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "%s: \"%s\" is not a date", option, text);
    return error_hint(error, "write it as YYYY-MM-DD");
}

bool option_range(const char *first, const char *last, Date *from, Date *to, GError **error)
{
    return option_date("--from", first, from, error) && option_date("--to", last, to, error) &&
           (*from <= *to || error_set(error, DAYBOOK_ERROR_USAGE, "--from %s is after --to %s", first, last));
}

bool call_only_cube(const Call *call, const Model *model, const CubeModel **only, GError **error)
{
    *only = call->n_arguments ? model_cube(model, call->arguments[0], error) : NULL;
    return *only || !call->n_arguments;
}

/* So that a server's queries come first. Each thread has its own priorities and inherits them, so this must
 * come before any is started. Where the system refuses, the job runs as it is. */
void lower_priority(void)
{
    enum {
        NICENESS = 15 /* which still gives it a few hundredths of a busy core */
    };
    G_GNUC_UNUSED int niceness = nice(NICENESS);
    syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_BE, IOPRIO_NR_LEVELS - 1));
}
