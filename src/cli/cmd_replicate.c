#include "base/memory.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/replicating.h"
#include "model/names.h"
#include "replica/removal.h"
#include "replica/report.h"
#include "replica/target/target.h"
#include "replica/wishes.h"

#include <signal.h>
#include <unistd.h>

typedef struct {
    gboolean until_caught_up, checks, prints_schema, overwrites, removes;
    char *dialect;
    char **tables[WISH_OVERWRITE]; /* by WishKind */
} Flags;

static void flags_clear(Flags *flags)
{
    g_free(flags->dialect);
    for (size_t i = 0; i < G_N_ELEMENTS(flags->tables); i++)
        g_strfreev(flags->tables[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

static bool has_orders(const Flags *flags)
{
    return flags->tables[WISH_PAUSE] || flags->tables[WISH_RESUME] || flags->tables[WISH_COPY];
}

static bool read_flags(Call *call, Flags *flags, GError **error)
{
    const GOptionEntry options[] = {
        {"until-caught-up", 0, 0, G_OPTION_ARG_NONE, &flags->until_caught_up,
         "End once all that has committed is in the target", NULL},
        {"check", 0, 0, G_OPTION_ARG_NONE, &flags->checks, "Only check settings, rights and keys", NULL},
        {"schema", 0, 0, G_OPTION_ARG_NONE, &flags->prints_schema, "Only print the target's tables", NULL},
        {"dialect", 0, 0, G_OPTION_ARG_FILENAME, &flags->dialect,
         "For --schema: postgresql, mysql, sqlite, oracle or sqlserver", "NAME"},
        {"overwrite", 0, 0, G_OPTION_ARG_NONE, &flags->overwrites,
         "Replace tables that the replica did not make", NULL},
        {"pause", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->tables[WISH_PAUSE],
         "Hold a table's changes in the source. * is every table", "TABLE"},
        {"resume", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->tables[WISH_RESUME],
         "Go on with a table that is paused or stopped", "TABLE"},
        {"copy", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->tables[WISH_COPY], "Copy a table again", "TABLE"},
        {"remove", 0, 0, G_OPTION_ARG_NONE, &flags->removes,
         "Take the replica's slots and triggers out of the source", NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 0, 1, error))
        return false;
    flags->prints_schema |= flags->dialect != NULL;
    if (flags->checks + flags->prints_schema + flags->removes +
            (has_orders(flags) || flags->until_caught_up) >
        1)
        return error_set(error, DAYBOOK_ERROR_USAGE, "--check, --schema and --remove each stand alone");
    if (flags->removes && !call->arguments[0])
        return error_set(error, DAYBOOK_ERROR_USAGE, "name the replica to remove");
    return !flags->dialect || name_choose("dialect", flags->dialect, target_dialects, error) >= 0;
}

static GPtrArray *map_all(const Replica *replica, GError **error)
{
    g_autoptr(Db) source = db_connect(replica->source, error);
    return source ? replica_map(replica, source, 0, error) : NULL;
}

static bool print_schema(const Replica *replica, const char *dialect, GError **error)
{
    const char *known = dialect ? dialect : replica->setting->to ? NULL : "sqlite";
    g_autoptr(GPtrArray) mappings = map_all(replica, error);
    g_autoptr(Target) target = mappings && !known ? target_open(replica->target, error) : NULL;
    if (!mappings || !(known || target))
        return mappings && error_hint(error, "with --dialect, the target is not needed");
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < mappings->len; i++) {
        const Mapping *mapping = mappings->pdata[i];
        if (mapping->problem) {
            g_propagate_error(error, g_error_copy(mapping->problem));
            return false;
        }
        g_string_append(text, i ? "\n" : "");
        target_schema(text, known ? known : target_dialect(target), mapping->target, mapping->shape);
    }
    return print_text(text, error);
}

static bool check(Charter *charter, bool overwrites, GError **error)
{
    g_autoptr(GPtrArray) findings = replica_check(charter, overwrites, error);
    return findings && print_findings(findings) &&
           print_line(error, "%s: ready", charter->replica->setting->name);
}

/* Those that it last reported, so that a table can be paused while the source is down. */
static GPtrArray *table_names(const Replica *replica, GError **error)
{
    json_auto_t *report = replica_report(replica->model->home, replica->setting->name);
    json_auto_t *tables = replica_tables(report);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(tables); i++)
        g_ptr_array_add(names,
                        g_strdup(json_string_value(json_object_get(json_array_get(tables, i), "table"))));
    if (names->len)
        return g_steal_pointer(&names);
    g_autoptr(GPtrArray) mappings = map_all(replica, error);
    for (guint i = 0; mappings && i < mappings->len; i++)
        g_ptr_array_add(names, g_strdup(((const Mapping *)mappings->pdata[i])->name));
    return mappings ? g_steal_pointer(&names) : NULL;
}

static bool make_wishes(const Replica *replica, const GPtrArray *names, WishKind kind, const char *written,
                        GError **error)
{
    static const char *const effects[] = {"is to pause", "is to go on", "is to be copied again", NULL};
    g_autoptr(GPtrArray) meant = g_ptr_array_new();
    bool is_exact = g_ptr_array_find_with_equal_func((GPtrArray *)names, written, g_str_equal, NULL);
    for (guint i = 0; i < names->len; i++)
        if (is_exact ? g_str_equal(names->pdata[i], written)
                     : g_pattern_match_simple(written, names->pdata[i]) ||
                           table_is_meant(names->pdata[i], written))
            g_ptr_array_add(meant, names->pdata[i]);
    if (meant->len == 0 || (meant->len > 1 && !strchr(written, '*')))
        return name_unknown(error, "table", written, (const char *const *)names->pdata, names->len);
    Console console = console_new();
    for (guint i = 0; i < meant->len; i++) {
        if (!wish_make(replica->model->home, replica->setting->name, kind, meant->pdata[i], error))
            return false;
        if (effects[kind])
            console_line(&console, meant->pdata[i], effects[kind]);
    }
    return true;
}

static bool is_running(const Replica *replica)
{
    json_auto_t *report = replica_report(replica->model->home, replica->setting->name);
    return json_is_true(json_object_get(report, "running"));
}

static bool give_orders(const Replica *replica, const Flags *flags, GError **error)
{
    g_autoptr(GPtrArray) names = table_names(replica, error);
    for (WishKind kind = 0; names && kind < G_N_ELEMENTS(flags->tables); kind++)
        for (char **table = flags->tables[kind]; table && *table; table++)
            if (!make_wishes(replica, names, kind, *table, error))
                return false;
    if (!names || (flags->overwrites && !make_wishes(replica, names, WISH_OVERWRITE, "*", error)))
        return false;
    Console console = console_new();
    if (is_running(replica))
        wishes_await(replica->model->home, replica->setting->name);
    else if (!flags->until_caught_up)
        console_line(&console, "note",
                     "nothing runs the replica, so that happens when `replicate` or `serve` next does");
    return true;
}

/* Sets `is_all` if the replica is not to be run as well. */
static bool attend(Charter *charter, const Flags *flags, bool *is_all, GError **error)
{
    *is_all = true;
    if (flags->prints_schema)
        return print_schema(charter->replica, flags->dialect, error);
    if (flags->checks)
        return check(charter, flags->overwrites, error);
    bool is_order = has_orders(flags) || (flags->overwrites && is_running(charter->replica));
    *is_all = is_order && !flags->until_caught_up;
    return !is_order || give_orders(charter->replica, flags, error);
}

static bool remove_replica(const Model *model, const char *name, Stop *stop, GError **error)
{
    g_auto(GStrv) known = replicas_known(model->home);
    if ((!g_strv_contains((const char *const *)known, name) && !replica_named(model, name, error)) ||
        !replica_remove(model, name, stop, error))
        return false;
    Console console = console_new();
    console_line(&console, name,
                 "the source keeps no more changes for it, and the target's tables stay as they are");
    return true;
}

/* A signal is how a service is meant to end. */
static void end_well(G_GNUC_UNUSED void *data)
{
    _exit(0);
}

bool cmd_replicate(Call *call, GError **error)
{
    g_auto(Flags) flags = {0};
    if (!read_flags(call, &flags, error))
        return false;
    const char *name = call->arguments[0];
    (void)signal(SIGPIPE, SIG_IGN);
    memory_keep_freed();
    g_autoptr(Stop) stop = stop_new();
    g_autoptr(GString) text = model_read_text(call->folder, error);
    g_autoptr(Model) model = text ? model_parse_text(call->folder, text, error) : NULL;
    if (!model || flags.removes)
        return model && remove_replica(model, name, stop, error);
    bool is_all = flags.checks || flags.prints_schema || has_orders(&flags);
    if (is_all && (name ? !replica_named(model, name, error) : model->replicas->len == 0))
        return !name && error_set(error, DAYBOOK_ERROR_MODEL, "daybook.yaml has no `replicas`");
    if (has_orders(&flags) && !name && model->replicas->len > 1)
        return error_set(error, DAYBOOK_ERROR_USAGE, "name the replica that has the table");
    if (flags.overwrites && !is_all && !name && model->replicas->len > 1)
        return error_set(error, DAYBOOK_ERROR_USAGE, "name the replica that may overwrite");
    for (guint i = 0; i < model->replicas->len; i++) {
        const char *each = ((const ReplicaSetting *)model->replicas->pdata[i])->name;
        if ((name && !g_str_equal(name, each)) || !(is_all || flags.overwrites))
            continue;
        g_autoptr(Charter) charter = charter_new(call->folder, text, each, stop, error);
        if (!charter || !attend(charter, &flags, &is_all, error))
            return false;
    }
    g_autoptr(StopHook) ending = flags.until_caught_up ? NULL : stop_add(stop, end_well, NULL);
    StreamOptions options = {.until_caught_up = flags.until_caught_up, .overwrites = flags.overwrites};
    return is_all || run_replicas(call->folder, name, options, stop, error);
}
