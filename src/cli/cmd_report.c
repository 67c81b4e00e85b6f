#include "cli/command.h"
#include "cli/query_answer.h"
#include "cli/query_flags.h"
#include "cli/view_as.h"
#include "engine/engine.h"
#include "export/export.h"
#include "loans/report_output.h"
#include "loans/reports.h"

typedef struct {
    QueryFlags query; /* --where, --limit, --offset and --store */
    char *from, *to, *by, *period, *explain, *change;
    char *late, *par, *months;
    char *table, *as, *output;
} ReportFlags;

static void report_flags_clear(ReportFlags *flags)
{
    char *texts[] = {flags->from, flags->to,  flags->by,     flags->period, flags->explain, flags->change,
                     flags->late, flags->par, flags->months, flags->table,  flags->as,      flags->output};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    query_flags_clear(&flags->query);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReportFlags, report_flags_clear)

static bool parse_call(Call *call, ReportFlags *flags, GError **error)
{
    const GOptionEntry options[] = {
        {"from", 0, 0, G_OPTION_ARG_STRING, &flags->from, "The earlier date, or the first day of issue",
         "DATE"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &flags->to, "The report's date, by default the latest", "DATE"},
        {"where", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->query.where,
         "Keep matching contracts, as `query` does", "FIELD=VALUE"},
        {"by", 0, 0, G_OPTION_ARG_STRING, &flags->by, "bridge, vintage, managers: split by this field",
         "FIELD"},
        {"late", 0, 0, G_OPTION_ARG_STRING, &flags->late,
         "vintage, managers: late means more than this many days", "DAYS"},
        {"par", 0, 0, G_OPTION_ARG_STRING, &flags->par, "bridge, managers: the days of PAR", "DAYS"},
        {"period", 0, 0, G_OPTION_ARG_STRING, &flags->period, "vintage: month or quarter", "PERIOD"},
        {"explain", 0, 0, G_OPTION_ARG_STRING, &flags->explain, "bridge: balance or par", "FIGURE"},
        {"months", 0, 0, G_OPTION_ARG_STRING, &flags->months, "roll: how many months of rates", "N"},
        {"change", 0, 0, G_OPTION_ARG_STRING, &flags->change, "worklist: only fell_late, relapsed or worse",
         "KIND"},
        {"limit", 0, 0, G_OPTION_ARG_STRING, &flags->query.limit,
         "bridge, vintage, worklist, find: at most N members or lines", "N"},
        {"offset", 0, 0, G_OPTION_ARG_STRING, &flags->query.offset, "worklist: skip the first N", "N"},
        {"store", 0, 0, G_OPTION_ARG_STRING, &flags->query.store,
         "find, contract, borrower: `both` reads archived days too", "STORE"},
        {"table", 0, 0, G_OPTION_ARG_STRING, &flags->table,
         "Print this table alone. CSV takes the first by default", "NAME"},
        {"as", 0, 0, G_OPTION_ARG_STRING, &flags->as, "Answer with this user's rights", "USER"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &flags->output, "Write to this file", "FILE"},
        G_OPTION_ENTRY_NULL};
    call->takes_xlsx = true;
    if (!call_parse(call, options, 1, SIZE_MAX, error))
        return false;
    if (!call->wants_xlsx || !flags->table)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "a workbook holds all of a report's tables");
    return error_hint(error, "leave out --table, or use --format csv");
}

static bool set_text(json_t *object, const char *key, const char *text, GError **error)
{
    return !text || json_object_set_new(object, key, json_string(text)) == 0 ||
           error_set(error, DAYBOOK_ERROR_USAGE, "the value for \"%s\" is not UTF-8", key);
}

static bool set_keys(json_t *request, const char *name, char **words, GError **error)
{
    if (!*words)
        return true;
    if (reports_refuse_key(name, "key") && reports_refuse_key(name, "text")) {
        error_set(error, DAYBOOK_ERROR_USAGE, "the report %s takes nothing after the cube's name", name);
        return error_hint(error, "give dates with --from and --to, and filters with --where");
    }
    if (g_str_equal(name, "find")) {
        g_autofree char *text = g_strjoinv(" ", words);
        return set_text(request, "text", text, error);
    }
    json_t *key = json_array();
    json_object_set_new(request, "key", key);
    for (char **word = words; *word; word++)
        if (json_array_append_new(key, json_string(*word)) != 0)
            return error_set(error, DAYBOOK_ERROR_USAGE, "the key is not UTF-8");
    return true;
}

/* Speaks of arguments and options, where the report itself would speak of a request's keys. */
static bool check_call(const char *name, json_t *request, GError **error)
{
    const char *key;
    const json_t *value;
    json_object_foreach(request, key, value) if (reports_refuse_key(name, key))
    {
        error_set(error, DAYBOOK_ERROR_USAGE, "the report %s takes no --%s", name, key);
        return error_hint(error, "`daybook report --help` says which reports take it");
    }
    bool needs_number = g_strv_contains((const char *const[]){"find", "contract", "borrower", NULL}, name);
    if (!needs_number || json_object_get(request, "key") || json_object_get(request, "text"))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "the report %s needs a number after the cube's name", name);
    return error_hint(error, "`daybook report find CUBE TEXT` lists the numbers that start with TEXT");
}

static json_t *request_of(const Call *call, const ReportFlags *flags, const Model *model, GError **error)
{
    json_auto_t *request = json_object();
    const char *const texts[][2] = {{"report", call->arguments[0]},
                                    {"cube", call->arguments[1]},
                                    {"from", flags->from},
                                    {"to", flags->to},
                                    {"by", flags->by},
                                    {"period", flags->period},
                                    {"explain", flags->explain},
                                    {"change", flags->change}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (!set_text(request, texts[i][0], texts[i][1], error))
            return NULL;
    bool is_read =
        set_keys(request, call->arguments[0], call->arguments + MIN(call->n_arguments, 2), error) &&
        query_flags_set_count(request, "late", flags->late, error) &&
        query_flags_set_count(request, "par", flags->par, error) &&
        query_flags_set_count(request, "months", flags->months, error) && query_cube(model, request, error) &&
        query_flags_apply(&flags->query, model, request, error) &&
        check_call(call->arguments[0], request, error);
    return is_read ? json_incref(request) : NULL;
}

static bool print_report(const Call *call, const ReportFlags *flags, const LoanReport *report, GError **error)
{
    const ReportTable *table = report_table_named(report, flags->table, error);
    if (!table || !print_into(flags->output, error))
        return false;
    if (flags->table || call->format == OUTPUT_CSV) {
        g_auto(GStrv) sentences = report_sentences(report);
        print_notes(sentences);
        return print_table(table->table, call->format, error);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    (call->format == OUTPUT_JSON ? report_append_json : report_append_aligned)(text, report);
    return print_text(text, error);
}

bool cmd_report(Call *call, GError **error)
{
    g_auto(ReportFlags) flags = {0};
    g_autoptr(Model) model = parse_call(call, &flags, error) ? model_read(call->folder, error) : NULL;
    json_auto_t *request = model ? request_of(call, &flags, model, error) : NULL;
    g_autoptr(User) user = request && flags.as ? view_as(model, flags.as, request, error) : NULL;
    if (!request || (flags.as && !user))
        return false;
    g_autoptr(Engine) engine = engine_open(model, error);
    Asker asker = {.user = user, .is_export = call->wants_xlsx};
    if (engine && call->wants_xlsx)
        return query_answer(call, engine, request, &asker, flags.output, error);
    g_autoptr(LoanReport) report = engine ? engine_report(engine, request, &asker, error) : NULL;
    if (engine && !report && mend_for_request(model, request, error))
        report = engine_report(engine, request, &asker, error);
    return report &&
           (!report->is_followed || record_look(model, user, AUDIT_FOLLOW, report->cube->name,
                                                report_audit_detail(request, report), error)) &&
           print_report(call, &flags, report, error);
}
