#include "cli/replicating.h"

#include "cli/command.h"
#include "cli/console.h"
#include "model/names.h"
#include "replica/installs.h"
#include "replica/removal.h"
#include "replica/report.h"

enum {
    TEND_MICROS = 20000,
    REREAD_MICROS = 500000,
    /* An editor may save a file in pieces, and a removal cannot be taken back. */
    STEADY_MICROS = 3000000,
    LONGEST_WAIT_SECONDS = 86400,
};

typedef struct {
    const char *folder, *only;
    StreamOptions options;
    Stop *stop;
    GString *text;       /* of the model in force */
    GHashTable *runners; /* by name */
    int64_t sweep_at;    /* when the replicas that the model has lost are removed, or 0 */
    Console console;
    GError *failure;
} Service;

static void service_clear(Service *service)
{
    g_hash_table_unref(service->runners);
    if (service->text)
        g_string_free(service->text, true);
    g_clear_error(&service->failure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Service, service_clear)

static void print_news(const char *label, const char *message, const char *hint)
{
    Console console = console_new();
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    g_auto(GStrv) hints = g_strsplit(hint ? hint : "", "\n", -1);
    for (char **line = lines; *line; line++)
        console_line(&console, label, *line);
    for (char **line = hints; *line; line++)
        console_line(&console, "hint", *line);
}

bool print_findings(const GPtrArray *findings)
{
    bool is_well = true;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        print_news(finding->is_warning ? "warning" : "error", finding->problem, finding->mend);
        is_well &= finding->is_warning;
    }
    return is_well;
}

static void note_failure(Service *service, GError *failure)
{
    console_erase(&service->console);
    keep_last_failure(&service->failure, failure);
}

/* All the streams of a new replica are checked before any of them touches the source. A service waits for a
 * database that is down, and each stream then checks itself. */
static bool check_first(const Service *service, const Model *model, const char *name, GError **error)
{
    if (installs_streams(model->home, name))
        return true;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Charter) charter = charter_new(service->folder, service->text, name, service->stop, &failure);
    g_autoptr(GPtrArray) findings =
        charter ? replica_check(charter, service->options.overwrites, &failure) : NULL;
    if (failure && (failure->code != DAYBOOK_ERROR_UNREACHABLE || service->options.until_caught_up)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    for (guint i = 0; findings && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (!finding->is_warning && !finding->is_known)
            return print_findings(findings) ||
                   error_set(error, DAYBOOK_ERROR_FAILED,
                             "the replica %s cannot start, and nothing was changed", name);
    }
    return true;
}

static bool start_runner(Service *service, const Model *model, const char *name, GError **error)
{
    g_autoptr(GError) failure = NULL;
    Runner *runner =
        check_first(service, model, name, &failure)
            ? runner_start(service->folder, service->text, name, &service->options, service->stop, &failure)
            : NULL;
    if (runner) {
        g_hash_table_insert(service->runners, g_strdup(name), runner);
        return true;
    }
    if (failure->code == DAYBOOK_ERROR_BUSY && service->options.until_caught_up) {
        print_news("note", failure->message, NULL);
        if (!replica_await(model->home, name, LONGEST_WAIT_SECONDS))
            return start_runner(service, model, name, error);
        return replica_check_unstopped(model->home, name, error);
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool is_wanted(const Service *service, const char *name)
{
    return !service->only || g_str_equal(service->only, name);
}

static void start_or_follow(Service *service, const Model *model)
{
    for (guint i = 0; i < model->replicas->len; i++) {
        const char *name = ((const ReplicaSetting *)model->replicas->pdata[i])->name;
        Runner *runner = g_hash_table_lookup(service->runners, name);
        GError *failure = NULL;
        if (!is_wanted(service, name) || (runner ? runner_follow(runner, service->text, &failure)
                                                 : start_runner(service, model, name, &failure)))
            continue;
        note_failure(service, failure);
    }
}

static void remove_abandoned(Service *service)
{
    g_autoptr(Model) model = model_parse_text(service->folder, service->text, NULL);
    g_auto(GStrv) known = replicas_known(model->home);
    for (char **name = known; *name; name++) {
        if (name_find(model->replicas, *name) || !is_wanted(service, *name))
            continue;
        g_hash_table_remove(service->runners, *name);
        GError *failure = NULL;
        g_autofree char *note =
            g_strdup_printf("the model no longer has %s, so its source keeps no more changes for it", *name);
        if (replica_remove(model, *name, service->stop, &failure))
            print_news("note", note, NULL);
        else
            note_failure(service, failure);
    }
    service->sweep_at = 0;
}

static void reread_model(Service *service, GString *seen)
{
    g_autoptr(GString) text = model_read_text(service->folder, NULL);
    if (!text || g_string_equal(text, seen))
        return;
    g_string_assign(seen, "");
    g_string_append_len(seen, text->str, (gssize)text->len);
    g_autoptr(GError) mistake = NULL;
    g_autoptr(Model) model = model_parse_text(service->folder, text, &mistake);
    service->sweep_at = model ? g_get_monotonic_time() + STEADY_MICROS : 0;
    if (!model) {
        print_news("warning", mistake->message, "the replicas go on under the model as it was");
        return;
    }
    g_string_free(service->text, true);
    service->text = g_steal_pointer(&text);
    start_or_follow(service, model);
}

static void tend(Service *service, const char *home)
{
    GHashTableIter runners;
    g_hash_table_iter_init(&runners, service->runners);
    for (void *name, *runner; g_hash_table_iter_next(&runners, &name, &runner);) {
        GError *failure = NULL;
        if (!runner_tend(runner))
            continue;
        json_auto_t *report = replica_report(home, name);
        g_autofree char *summary =
            g_strdup_printf("caught up, after %" G_GINT64_FORMAT " changes", replica_applied(report));
        if (runner_outcome(runner, &failure))
            console_line(&service->console, name, summary);
        else
            note_failure(service, failure);
        g_hash_table_iter_remove(&runners);
    }
}

/* Of the first table that is being copied. */
static void show_copy(Service *service, const char *home)
{
    g_autoptr(GList) names = g_hash_table_get_keys(service->runners);
    for (const GList *name = names; name; name = name->next) {
        json_auto_t *report = replica_report(home, name->data);
        json_auto_t *tables = replica_tables(report);
        for (size_t i = 0; i < json_array_size(tables); i++) {
            const char *table, *state;
            json_int_t rows;
            if (json_unpack(json_array_get(tables, i), "{ss ss sI}", "table", &table, "state", &state,
                            "copied", &rows) != 0 ||
                !g_str_equal(state, "copying") || rows == 0)
                continue;
            g_autofree char *line =
                g_strdup_printf("%s: copying %s, %lld rows", (char *)name->data, table, rows);
            console_progress(&service->console, line);
            return;
        }
    }
}

static bool check_has_work(const Service *service, const Model *model, GError **error)
{
    g_auto(GStrv) known = replicas_known(model->home);
    if (service->only)
        return g_strv_contains((const char *const *)known, service->only) ||
               replica_named(model, service->only, error);
    return model->replicas->len || *known ||
           error_set(error, DAYBOOK_ERROR_MODEL, "daybook.yaml has no `replicas`");
}

bool run_replicas(const char *folder, const char *name, StreamOptions options, Stop *stop, GError **error)
{
    options.on_news = print_news;
    g_auto(Service)
        service = {folder,
                   name,
                   options,
                   stop,
                   model_read_text(folder, error),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)runner_free),
                   .console = console_new()};
    g_autoptr(Model) model = service.text ? model_parse_text(folder, service.text, error) : NULL;
    if (!model || !check_has_work(&service, model, error))
        return false;
    g_autoptr(GString) seen = g_string_new_len(service.text->str, (gssize)service.text->len);
    remove_abandoned(&service);
    start_or_follow(&service, model);
    for (int64_t next = 0; g_hash_table_size(service.runners); g_usleep(TEND_MICROS)) {
        int64_t now = g_get_monotonic_time();
        tend(&service, model->home);
        if (now < next)
            continue;
        next = now + REREAD_MICROS;
        show_copy(&service, model->home);
        if (!options.until_caught_up)
            reread_model(&service, seen);
        if (service.sweep_at && now >= service.sweep_at)
            remove_abandoned(&service);
        if (service.failure && !options.until_caught_up && g_hash_table_size(service.runners))
            note_failure(&service, NULL);
    }
    if (service.failure)
        g_propagate_error(error, g_error_copy(service.failure));
    return !service.failure;
}
