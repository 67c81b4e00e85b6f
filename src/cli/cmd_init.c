#include "base/file.h"
#include "cli/command.h"
#include "init/init.h"
#include "init/model_text.h"
#include "model/model_schema.h"
#include "model/names.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    char *table, *sql, *name, *kind, *date, *key, *decimal, *header;
    char **blanks;
    gboolean prints;
    Notation notation;
} InitFlags;

static void init_flags_clear(InitFlags *flags)
{
    char *texts[] = {flags->table, flags->sql, flags->name,    flags->kind,
                     flags->date,  flags->key, flags->decimal, flags->header};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(flags->blanks);
    notation_clear(&flags->notation);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InitFlags, init_flags_clear)

static bool parse_call(Call *call, InitFlags *flags, GError **error)
{
    const GOptionEntry options[] = {
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &flags->table, "With a URL: look at this table or view",
         "NAME"},
        {"sql", 0, 0, G_OPTION_ARG_FILENAME, &flags->sql, "With a URL: look at this query's rows", "QUERY"},
        {"name", 0, 0, G_OPTION_ARG_FILENAME, &flags->name, "Call the cube this", "NAME"},
        {"kind", 0, 0, G_OPTION_ARG_FILENAME, &flags->kind, "The rows are snapshots, or events", "KIND"},
        {"date", 0, 0, G_OPTION_ARG_FILENAME, &flags->date, "This column dates each row", "COLUMN"},
        {"key", 0, 0, G_OPTION_ARG_FILENAME, &flags->key, "These columns tell one date's rows apart",
         "COLUMN,..."},
        {"date-format", 0, 0, G_OPTION_ARG_FILENAME, &flags->notation.date_format,
         "Dates are written like DD/MM/YYYY", "FORMAT"},
        {"decimal", 0, 0, G_OPTION_ARG_FILENAME, &flags->decimal, "The decimal mark is a point, or a comma",
         "MARK"},
        {"encoding", 0, 0, G_OPTION_ARG_FILENAME, &flags->notation.encoding,
         "Text is in this encoding, such as windows-1252", "NAME"},
        {"sheet", 0, 0, G_OPTION_ARG_FILENAME, &flags->notation.sheet, "Read this sheet of each workbook",
         "NAME"},
        {"blank", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->blanks, "This text stands for a blank", "TEXT"},
        {"header", 0, 0, G_OPTION_ARG_FILENAME, &flags->header, "The files have no header, and these columns",
         "NAME,..."},
        {"print", 0, 0, G_OPTION_ARG_NONE, &flags->prints, "Print the model, and write nothing", NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 1, SIZE_MAX, error))
        return false;
    if (flags->table && flags->sql)
        return error_set(error, DAYBOOK_ERROR_USAGE, "give either --table or --sql");
    static const char *const kinds[] = {"snapshots", "events", NULL}, *const marks[] = {"point", "comma", ".",
                                                                                        ",", NULL};
    int mark = flags->decimal ? name_choose("decimal mark", flags->decimal, marks, error) : 0;
    if (mark < 0 || (flags->kind && name_choose("kind", flags->kind, kinds, error) < 0))
        return false;
    if (flags->decimal)
        flags->notation.decimal = ".,"[mark % 2];
    for (char **blank = flags->blanks; blank && *blank; blank++)
        notation_add_blank(&flags->notation, NULL, *blank);
    g_auto(GStrv) names = flags->header ? g_strsplit(flags->header, ",", -1) : NULL;
    flags->notation.header = names ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (char **name = names; name && *name; name++)
        g_ptr_array_add(flags->notation.header, g_strdup(g_strstrip(*name)));
    return true;
}

static bool refuse_existing(const char *path, GError **error)
{
    error_set(error, DAYBOOK_ERROR_USAGE, "%s is there already, and `init` never overwrites a model", path);
    return error_hint(error, "add --print to see what it would write, or name another folder with -C DIR");
}

static bool write_model(const char *path, const char *text, GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno == EEXIST ? refuse_existing(path, error) : error_from_errno(error, "create", path);
    bool is_written = file_write_all(fd, text, strlen(text), path, error);
    close(fd);
    if (!is_written)
        unlink(path);
    return is_written;
}

static void append_sentences(GString *out, const char *heading, const GPtrArray *sentences)
{
    for (guint i = 0; i < sentences->len; i++) {
        output_printable(g_string_append(g_string_append(out, i ? "" : heading), "  - "),
                         sentences->pdata[i]);
        g_string_append_c(out, '\n');
    }
}

static GString *describe(const InitReport *report)
{
    GString *text = g_string_new(NULL);
    append_sentences(text, "Decided:\n", report->decided);
    append_sentences(text, "Unsure:\n", report->doubts);
    if (report->variable)
        g_string_append_printf(
            text, "The model does not hold the password. Put it in the environment: export %s=...\n",
            report->variable);
    return text;
}

bool cmd_init(Call *call, GError **error)
{
    g_auto(InitFlags) flags = {0};
    if (!parse_call(call, &flags, error))
        return false;
    g_autofree char *folder = g_canonicalize_filename(call->folder, NULL);
    g_autofree char *path = g_build_filename(call->folder, "daybook.yaml", NULL);
    if (!flags.prints && g_file_test(path, G_FILE_TEST_EXISTS))
        return refuse_existing(path, error);
    g_auto(GStrv) key = flags.key ? g_strsplit(flags.key, ",", -1) : NULL;
    InitOptions options = {folder,     call->arguments, flags.table, flags.sql,      flags.name,
                           flags.kind, flags.date,      key,         &flags.notation};
    g_auto(InitReport) report = init_report_new();
    g_autofree char *model = init_propose(&options, &report, error);
    if (!model)
        return false;
    g_autoptr(GString) told = describe(&report);
    if (flags.prints) {
        (void)fputs(told->str, stderr);
        return print_text(g_string_assign(told, model), error);
    }
    g_autofree char *schema = g_build_filename(folder, SCHEMA_FILE, NULL);
    if (!file_make_folder(folder, error) || !file_replace(schema, model_schema_text(), error) ||
        !write_model(path, model, error))
        return false;
    bool is_here = g_str_equal(call->folder, ".");
    g_string_append_printf(told, "Wrote %s. Next%s: daybook refresh && daybook serve\n",
                           is_here ? "daybook.yaml" : path, is_here ? "" : ", in that folder");
    return print_text(told, error);
}
