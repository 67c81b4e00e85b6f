#include "cli/command.h"
#include "mart/report.h"

#include "model/names.h"

/* The texts that the options were given. */
typedef struct {
    char *job, *outcome, *date, *from, *to, *since, *until, *text;
} LogFlags;

static void log_flags_clear(LogFlags *flags)
{
    char *texts[] = {flags->job, flags->outcome, flags->date,  flags->from,
                     flags->to,  flags->since,   flags->until, flags->text};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LogFlags, log_flags_clear)

bool cmd_log(Call *call, GError **error)
{
    g_auto(LogFlags) flags = {0};
    gboolean is_completed = false, is_incomplete = false, is_wide = false;
    gint64 limit = 0;
    const GOptionEntry options[] = {
        {"job", 0, 0, G_OPTION_ARG_STRING, &flags.job,
         "Only this job, such as load, archive, summary, restore or purge", "JOB"},
        {"outcome", 0, 0, G_OPTION_ARG_STRING, &flags.outcome, "Only this outcome, such as failed",
         "OUTCOME"},
        {"completed", 0, 0, G_OPTION_ARG_NONE, &is_completed, "Only batches that completed", NULL},
        {"incomplete", 0, 0, G_OPTION_ARG_NONE, &is_incomplete, "Only batches that did not", NULL},
        {"date", 0, 0, G_OPTION_ARG_STRING, &flags.date, "Only batches with data of this date", "DATE"},
        {"from", 0, 0, G_OPTION_ARG_STRING, &flags.from, "Only batches with data of this date or a later one",
         "DATE"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &flags.to, "Only batches with data of this date or an earlier one",
         "DATE"},
        {"since", 0, 0, G_OPTION_ARG_STRING, &flags.since,
         "Only batches that ran on or after this day, or minute", "TIME"},
        {"until", 0, 0, G_OPTION_ARG_STRING, &flags.until, "Only batches that ran on or before it", "TIME"},
        {"text", 0, 0, G_OPTION_ARG_STRING, &flags.text,
         "Only batches whose detail, error or tables hold this text", "TEXT"},
        {"limit", 'n', 0, G_OPTION_ARG_INT64, &limit, "Show only the last N batches", "N"},
        {"wide", 0, 0, G_OPTION_ARG_NONE, &is_wide, "Show every field in the table, as csv and json do",
         NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 0, 1, error))
        return false;
    if (limit < 0)
        return error_set(error, DAYBOOK_ERROR_USAGE, "--limit cannot be negative");
    if (is_completed && is_incomplete)
        return error_set(error, DAYBOOK_ERROR_USAGE, "--completed cannot go with --incomplete");
    const char *cube = call->arguments[0];
    g_autoptr(Model) model = model_read(call->folder, error);
    if (!model || (cube && !name_find(model->replicas, cube) && !model_cube(model, cube, error)))
        return false;
    const char *completed = is_completed ? "true" : is_incomplete ? "false" : NULL;
    BatchFilter filter = {cube,     flags.job,   flags.outcome, completed,  flags.date,    flags.from,
                          flags.to, flags.since, flags.until,   flags.text, .limit = limit};
    LogStyle style = call->format == OUTPUT_TABLE && !is_wide ? LOG_BRIEF : LOG_FULL;
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    g_autoptr(Table) table = catalog ? report_log(catalog, &filter, style, error) : NULL;
    return table && print_with_details(table, call->format, error);
}
