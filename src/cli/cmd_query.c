#include "base/stop.h"
#include "cli/query_answer.h"
#include "cli/query_flags.h"
#include "cli/view_as.h"

#include <string.h>

static bool parse_call(Call *call, QueryFlags *flags, char **engine, char **as, char **output, GError **error)
{
    const GOptionEntry options[] = {
        {"cube", 0, 0, G_OPTION_ARG_STRING, &flags->cube, "The cube, if the model has several", "CUBE"},
        {"by", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->by, "Group by these fields", "FIELD,..."},
        {"measure", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->measures, "Show these measures", "MEASURE,..."},
        {"list", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->list, "List rows, with these fields", "FIELD,..."},
        {"where", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->where,
         "Keep matching rows; also !=, >, >=, <, <=. No VALUE means blank", "FIELD=VALUE"},
        {"dates", 0, 0, G_OPTION_ARG_STRING, &flags->dates, "List every allowed date, not the last", "all"},
        {"order", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->order, "Sort; a minus before a name is descending",
         "FIELD|MEASURE,..."},
        {"limit", 0, 0, G_OPTION_ARG_STRING, &flags->limit, "Show at most N rows", "N"},
        {"offset", 0, 0, G_OPTION_ARG_STRING, &flags->offset, "Skip the first N rows", "N"},
        {"totals", 0, 0, G_OPTION_ARG_NONE, &flags->totals, "Add subtotals and the grand total", NULL},
        {"engine", 0, 0, G_OPTION_ARG_STRING, engine, "Default: cube", "cube|duckdb|trino"},
        {"store", 0, 0, G_OPTION_ARG_STRING, &flags->store, "Default: current", "current|history|both"},
        {"as", 0, 0, G_OPTION_ARG_STRING, as, "Answer with this user's rights", "USER"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, output, "Write to this file", "FILE"},
        G_OPTION_ENTRY_NULL};
    call->takes_xlsx = true;
    if (!call_parse(call, options, 0, 1, error))
        return false;
    if (call->n_arguments || flags->by || flags->measures || flags->list)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "there is nothing to ask for");
    return error_hint(error, "give --by and --measure, or --list, or a query as JSON, @FILE or -");
}

static bool read_executor(const char *name, Executor *executor, GError **error)
{
    static const char *const names[] = {
        [EXECUTOR_CUBE] = "cube", [EXECUTOR_DUCKDB] = "duckdb", [EXECUTOR_TRINO] = "trino"};
    for (*executor = EXECUTOR_CUBE; *executor < G_N_ELEMENTS(names); ++*executor)
        if (!name || strcmp(name, names[*executor]) == 0)
            return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "there is no engine \"%s\"", name);
    return error_hint(error, "use --engine cube, duckdb or trino");
}

static json_t *refuse_word(const char *word, GError **error)
{
    error_set(error, DAYBOOK_ERROR_USAGE, "unexpected argument \"%s\"", word);
    if (g_file_test(word, G_FILE_TEST_IS_REGULAR))
        error_hint(error, "to read the query from that file, write @%s", word);
    else
        error_hint(error, "name a cube with --cube, and put commas between names, as in --by region,branch");
    return NULL;
}

static json_t *read_request(const Call *call, GError **error)
{
    if (call->n_arguments == 0)
        return json_object();
    const char *argument = call->arguments[0];
    if (!strchr("@-", argument[0]) && !strpbrk(argument, "{["))
        return refuse_word(argument, error);
    g_autoptr(GString) text = call_read_argument(argument, error);
    return text ? query_read_json(text->str, text->len, error) : NULL;
}

static void stop_engine(void *engine)
{
    engine_stop_remote(engine);
}

bool cmd_query(Call *call, GError **error)
{
    g_auto(QueryFlags) flags = {0};
    g_autofree char *engine_name = NULL;
    g_autofree char *as = NULL;
    g_autofree char *output = NULL;
    Executor executor;
    if (!parse_call(call, &flags, &engine_name, &as, &output, error) ||
        !read_executor(engine_name, &executor, error))
        return false;
    json_auto_t *request = read_request(call, error);
    g_autoptr(Model) model = request ? model_read(call->folder, error) : NULL;
    if (!model || !query_flags_apply(&flags, model, request, error))
        return false;
    g_autoptr(Stop) stop = model->trino ? stop_new() : NULL;
    g_autoptr(User) user = as ? view_as(model, as, request, error) : NULL;
    if (as && !user)
        return false;

    g_autoptr(Engine) engine = engine_open(model, error);
    if (!engine)
        return false;
    g_autoptr(StopHook) hook = stop_add(stop, stop_engine, engine);
    Asker asker = {.user = user, .is_export = call->wants_xlsx, .executor = executor};
    return query_answer(call, engine, request, &asker, output, error);
}
