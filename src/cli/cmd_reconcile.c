#include "cli/command.h"
#include "cli/console.h"
#include "replica/reconcile/reconcile.h"

enum {
    USUAL_LIMIT = 1000,
    MOST_JOBS = 64,
};

typedef struct {
    Console console;
    json_t *tables; /* for --format json */
    bool differs;
    GError *failure; /* the last table's that failed, which decides the exit status */
} Tidings;

static void tidings_clear(Tidings *tidings)
{
    json_decref(tidings->tables);
    g_clear_error(&tidings->failure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tidings, tidings_clear)

static void print_note(const char *text, void *data)
{
    console_line(&((Tidings *)data)->console, "note", text);
}

static void print_verdict(const Reconciliation *run, const GError *failure, void *data)
{
    Tidings *tidings = data;
    const Verdict *verdict = &run->verdict;
    double seconds = (double)(run->finished - run->started) / G_USEC_PER_SEC;
    json_array_append_new(
        tidings->tables,
        json_pack("{sssIsIsIsIsIsIss?}", "table", run->table, "rows", (json_int_t)verdict->rows, "missing",
                  (json_int_t)verdict->missing, "extra", (json_int_t)verdict->extra, "changed",
                  (json_int_t)verdict->changed, "repaired", (json_int_t)verdict->repaired, "changing",
                  (json_int_t)verdict->moving, "error", failure ? failure->message : NULL));
    tidings->differs |= !verdict_is_equal(verdict);
    if (!failure) {
        g_autofree char *words = verdict_describe(verdict);
        g_autofree char *line = g_strdup_printf("%s, %s (%.1f s)", run->table, words, seconds);
        console_line(&tidings->console, "reconciled", line);
        return;
    }
    keep_last_failure(&tidings->failure, g_error_copy(failure));
    if (run->replica)
        g_prefix_error(&tidings->failure, "%s: ", run->table);
}

static bool print_differences(const Call *call, const Table *table, const Tidings *tidings, GError **error)
{
    if (table->n_rows == 0 &&
        (call->format == OUTPUT_TABLE || (tidings->failure && json_array_size(tidings->tables) == 1)))
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    output_table(text, table, call->format);
    if (call->format == OUTPUT_JSON) {
        g_autofree char *tables = json_dumps(tidings->tables, JSON_COMPACT);
        g_string_truncate(text, (size_t)(strrchr(text->str, '}') - text->str));
        g_string_append_printf(text, ",\"tables\":%s}\n", tables);
    }
    return print_text(text, error);
}

static bool check_form(const Call *call, const ReconcileRequest *request, GError **error)
{
    if (call->n_arguments != 1 && call->n_arguments != 4) {
        error_set(error, DAYBOOK_ERROR_USAGE,
                  "reconcile takes a replica's NAME, or SOURCE TABLE SOURCE TABLE");
        return error_hint(error, "for several columns, write --key A,B or repeat --key");
    }
    if (call->n_arguments == 1 && request->key) {
        error_set(error, DAYBOOK_ERROR_USAGE, "--key is for two tables");
        return error_hint(error, "a replica's table takes `key:` in the model");
    }
    if (call->n_arguments == 4 && request->tables)
        return error_set(error, DAYBOOK_ERROR_USAGE, "--table is for a replica");
    if (request->listing.limit < 0)
        return error_set(error, DAYBOOK_ERROR_USAGE, "--limit cannot be negative");
    return request->jobs <= MOST_JOBS ||
           error_set(error, DAYBOOK_ERROR_USAGE, "--jobs takes 1 to %d", MOST_JOBS);
}

/* `--key a b` is `--key a --key b`, and so is `--key a,b`. */
static void gather_names(char ***names, Call *call, size_t arguments)
{
    if (!*names)
        return;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (char **given = *names; *given; given++) {
        g_auto(GStrv) parts = g_strsplit(*given, ",", -1);
        for (char **part = parts; *part; part++)
            g_strv_builder_add(all, g_strstrip(*part));
    }
    for (size_t i = arguments; i < call->n_arguments; i++)
        g_strv_builder_add(all, call->arguments[i]);
    call->n_arguments = MIN(call->n_arguments, arguments);
    g_strfreev(*names);
    *names = g_strv_builder_end(all);
}

static bool reconcile_named(const Call *call, ReconcileRequest *request, GError **error)
{
    g_autoptr(Stop) stop = stop_new();
    bool is_replica = call->n_arguments == 1;
    /* Two URLs need no model, but one that is at hand gets the log. */
    g_autoptr(Model) model = model_read(call->folder, is_replica ? error : NULL);
    g_autoptr(Catalog) catalog = model ? catalog_open(model->home, error) : NULL;
    if (!catalog && (model || is_replica))
        return false;
    request->catalog = catalog;
    if (is_replica)
        return reconcile_replica(model, call->arguments[0], request, stop, error);
    g_autoptr(Database) source = database_of_argument(call->arguments[0], call->folder, stop, error);
    g_autoptr(Database) target =
        source ? database_of_argument(call->arguments[2], call->folder, stop, error) : NULL;
    return target &&
           reconcile_tables((Database *[]){source, target},
                            (const char *[]){call->arguments[1], call->arguments[3]}, request, error);
}

bool cmd_reconcile(Call *call, GError **error)
{
    g_auto(GStrv) tables = NULL;
    g_auto(GStrv) key = NULL;
    g_auto(GStrv) skip = NULL;
    g_auto(GStrv) where = NULL;
    gboolean repairs = false;
    gint64 limit = USUAL_LIMIT;
    int jobs = 0;
    const GOptionEntry options[] = {
        {"table", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &tables, "Only this table of the replica", "TABLE"},
        {"key", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &key, "Match the rows of two tables by this column",
         "COLUMN"},
        {"skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &skip, "Leave this column out", "COLUMN"},
        {"where", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &where, "Only these rows: COLUMN=VALUE, or SQL",
         "CONDITION"},
        {"repair", 0, 0, G_OPTION_ARG_NONE, &repairs, "Mend the target, which of two tables is the second",
         NULL},
        {"limit", 0, 0, G_OPTION_ARG_INT64, &limit,
         "List at most N rows of each table; 0 for all (default 1000)", "N"},
        {"jobs", 0, 0, G_OPTION_ARG_INT, &jobs, "Connections to each database", "N"},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 1, SIZE_MAX, error))
        return false;
    gather_names(&key, call, 4);
    gather_names(&tables, call, call->n_arguments == 4 && strchr(call->arguments[0], ':') ? 4 : 1);
    gather_names(&skip, call, SIZE_MAX);
    g_autoptr(Table) table = listing_table_new();
    g_auto(Tidings) tidings = {console_new(), json_array(), false, NULL};
    ReconcileRequest request = {tables,
                                key,
                                skip,
                                where,
                                repairs,
                                (unsigned)jobs,
                                {table, limit, call->format == OUTPUT_TABLE},
                                .note = print_note,
                                .tell = print_verdict,
                                .data = &tidings};
    if (!check_form(call, &request, error) || !reconcile_named(call, &request, error) ||
        !print_differences(call, table, &tidings, error))
        return false;
    if (!tidings.failure)
        return !tidings.differs;
    g_propagate_error(error, g_steal_pointer(&tidings.failure));
    return false;
}
