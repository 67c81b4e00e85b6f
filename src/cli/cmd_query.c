#include "cli/command.h"
#include "cli/query_flags.h"
#include "engine/engine.h"

#include <string.h>

static bool parse_call(Call *call, QueryFlags *flags, char **engine, GError **error)
{
    const GOptionEntry options[] = {
        {"cube", 0, 0, G_OPTION_ARG_STRING, &flags->cube, "The cube, if the model has several", "NAME"},
        {"by", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->by, "Group by these fields", "FIELD,..."},
        {"measure", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->measures, "Show these measures", "MEASURE,..."},
        {"list", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->list, "List rows, with these fields", "FIELD,..."},
        {"where", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->where,
         "Keep matching rows; also !=, >, >=, <, <=. No VALUE means blank", "FIELD=VALUE"},
        {"dates", 0, 0, G_OPTION_ARG_STRING, &flags->dates, "List every allowed date, not the last", "all"},
        {"order", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->order, "Sort; -NAME is descending", "NAME,..."},
        {"limit", 0, 0, G_OPTION_ARG_STRING, &flags->limit, "Show at most N rows", "N"},
        {"offset", 0, 0, G_OPTION_ARG_STRING, &flags->offset, "Skip the first N rows", "N"},
        {"totals", 0, 0, G_OPTION_ARG_NONE, &flags->totals, "Add subtotals and the grand total", NULL},
        {"engine", 0, 0, G_OPTION_ARG_STRING, engine, "cube (the default) or duckdb", "ENGINE"},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 0, 1, error))
        return false;
    if (call->n_arguments || flags->by || flags->measures || flags->list)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "there is nothing to ask for");
    return error_hint(error, "give --by and --measure, or --list, or a query as JSON, @FILE or -");
}

static bool read_executor(const char *name, Executor *executor, GError **error)
{
    *executor = g_strcmp0(name, "duckdb") == 0 ? EXECUTOR_DUCKDB : EXECUTOR_CUBE;
    if (!name || *executor == EXECUTOR_DUCKDB || strcmp(name, "cube") == 0)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "there is no engine \"%s\"", name);
    return error_hint(error, "use --engine cube or duckdb");
}

static json_t *read_request(const Call *call, GError **error)
{
    if (call->n_arguments == 0)
        return json_object();
    g_autoptr(GString) text = call_read_argument(call->arguments[0], error);
    return text ? query_read_json(text->str, text->len, error) : NULL;
}

bool cmd_query(Call *call, GError **error)
{
    g_auto(QueryFlags) flags = {0};
    g_autofree char *engine_name = NULL;
    Executor executor;
    if (!parse_call(call, &flags, &engine_name, error) || !read_executor(engine_name, &executor, error))
        return false;
    json_auto_t *request = read_request(call, error);
    g_autoptr(Model) model = request ? model_read(call->folder, error) : NULL;
    if (!model || !query_flags_apply(&flags, model, request, error))
        return false;

    g_autoptr(Engine) engine = engine_open(model, error);
    g_autoptr(Result) result = engine ? engine_query(engine, request, executor, error) : NULL;
    if (!result)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    output_result(text, result, call->format);
    return print_text(text, error);
}
