#include "base/draft.h"
#include "base/memory.h"
#include "cli/console.h"
#include "cli/extract_flags.h"
#include "sources/extract/extract.h"

typedef struct {
    Relation *relation;
    Ranges *ranges;
    Draft *draft;
    Sink *sink;
} Output;

static void output_clear(void *data)
{
    Output *output = data;
    g_clear_pointer(&output->sink, sink_free);
    g_clear_pointer(&output->draft, draft_free);
    g_clear_pointer(&output->ranges, ranges_free);
    g_clear_pointer(&output->relation, relation_free);
}

typedef struct {
    const ExtractFlags *flags;
    Pool *pool;
    GArray *outputs; /* of Output, one for each item */
    Console console;
    int64_t started;
} Session;

#define ITEM(session, index) (&g_array_index((session)->flags->items, ExtractItem, index))
#define OUTPUT(session, index) (&g_array_index((session)->outputs, Output, index))

static bool open_drafts(Session *session, Stop *stop, GError **error)
{
    for (guint i = 0; i < session->outputs->len; i++) {
        const ExtractItem *item = ITEM(session, i);
        Output *output = OUTPUT(session, i);
        output->draft = draft_open(item->path, item->is_parquet, stop, error);
        if (!output->draft)
            return false;
        output->sink = item->is_parquet
                           ? parquet_sink_new(draft_own_path(output->draft), PARQUET_TO_KEEP)
                           : csv_sink_new(draft_fd(output->draft), item->path ? item->path : "the output");
    }
    return true;
}

/* NULL if there is a query among them. */
static char **tables_of(const Session *session)
{
    g_autoptr(GStrvBuilder) tables = g_strv_builder_new();
    for (guint i = 0; i < session->outputs->len; i++) {
        if (!ITEM(session, i)->request.table)
            return NULL;
        g_strv_builder_add(tables, ITEM(session, i)->request.table);
    }
    return g_strv_builder_end(tables);
}

/* A parameter that nothing uses is most likely a filter that the user believes to be in force. */
static bool check_parameters_used(const Session *session, GError **error)
{
    for (guint i = 0; i < session->flags->parameters->len; i++) {
        const char *name = g_array_index(session->flags->parameters, Parameter, i).name;
        bool is_used = false;
        for (guint k = 0; k < session->outputs->len; k++) {
            const char *sql = ITEM(session, k)->request.sql;
            is_used |= sql && db_sql_mentions(pool_db(session->pool), sql, name);
        }
        if (!is_used) {
            error_set(error, DAYBOOK_ERROR_USAGE, "no query has the parameter :%s", name);
            return error_hint(error, "write it without quotes, as in WHERE day = :%s", name);
        }
    }
    return true;
}

static bool plan(Session *session, GError **error)
{
    Db *db = pool_db(session->pool);
    if (pool_note(session->pool))
        console_line(&session->console, "note", pool_note(session->pool));
    for (guint i = 0; i < session->outputs->len; i++) {
        Output *output = OUTPUT(session, i);
        output->relation = relation_open(db, &ITEM(session, i)->request, error);
        output->ranges =
            output->relation ? ranges_plan(db, output->relation, pool_size(session->pool), error) : NULL;
        if (!output->ranges)
            return false;
        if (output->ranges->warning)
            console_line(&session->console, "warning", output->ranges->warning);
    }
    return check_parameters_used(session, error);
}

static bool explain(const Session *session, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < session->outputs->len; i++) {
        const Ranges *ranges = OUTPUT(session, i)->ranges;
        guint count = ranges->list->len;
        output_printable(text, OUTPUT(session, i)->relation->name);
        g_string_append_printf(text, ": %u %s", count, count == 1 ? "range" : "ranges");
        g_string_append(text, ranges->key ? " of " : "");
        output_printable(text, ranges->key ? ranges->key : "");
        if (ranges->rows)
            g_string_append_printf(text, ", about %" G_GINT64_FORMAT " rows", ranges->rows);
        size_t jobs = MIN(count, pool_size(session->pool));
        g_string_append_printf(text, ", over %zu %s\n", jobs, jobs == 1 ? "connection" : "connections");
        for (guint k = 0; k < count; k++) {
            g_string_append(text, "  ");
            output_printable(text, g_array_index(ranges->list, Range, k).label);
            g_string_append_c(text, '\n');
        }
    }
    return print_text(text, error);
}

static double seconds_so_far(const Session *session)
{
    return (double)(g_get_monotonic_time() - session->started) / G_USEC_PER_SEC;
}

static bool show_progress(int64_t rows, int64_t expected, void *data)
{
    Session *session = data;
    if (seconds_so_far(session) < 1)
        return true;
    double rate = (double)rows / seconds_so_far(session);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%" G_GINT64_FORMAT " rows, %.0f a second", rows, rate);
    if (expected && rows)
        g_string_append_printf(line, ", %d%%, %.0f s left", (int)MIN(99, rows * 100 / expected),
                               (double)(expected - rows) / rate);
    console_progress(&session->console, line->str);
    return true;
}

static void print_summary(const Session *session, const Extract *extracts)
{
    size_t retries = pool_retries(session->pool);
    g_autofree char *note = g_strdup_printf("%zu %s read again after a lost connection", retries,
                                            retries == 1 ? "range was" : "ranges were");
    if (retries)
        console_line(&session->console, "note", note);
    for (guint i = 0; i < session->outputs->len; i++) {
        const char *path = ITEM(session, i)->path;
        g_autofree char *line = g_strdup_printf("%" G_GINT64_FORMAT " %s to %s in %.1f s", extracts[i].rows,
                                                extracts[i].rows == 1 ? "row" : "rows",
                                                path ? path : "stdout", seconds_so_far(session));
        console_line(&session->console, "extracted", line);
    }
}

/* No file appears until all are whole. */
static bool fetch(Session *session, GError **error)
{
    guint count = session->outputs->len;
    g_autofree Extract *extracts = g_new(Extract, count);
    for (guint i = 0; i < count; i++)
        extracts[i] =
            (Extract){OUTPUT(session, i)->relation, OUTPUT(session, i)->ranges, OUTPUT(session, i)->sink, 0};
    ExtractOptions options = {draft_folder(OUTPUT(session, 0)->draft), show_progress, session};
    bool is_read = extract_run(session->pool, extracts, count, &options, error);
    console_erase(&session->console);
    if (!is_read)
        return error && (*error)->code == DAYBOOK_ERROR_INPUT &&
               error_hint(error, "CSV keeps such values; or cast or replace them with --sql");
    for (guint i = 0; i < count; i++)
        if (!draft_publish(OUTPUT(session, i)->draft, error))
            return false;
    print_summary(session, extracts);
    return true;
}

bool cmd_extract(Call *call, GError **error)
{
    g_auto(ExtractFlags) flags = {0};
    if (!extract_flags_read(&flags, call, error))
        return false;
    memory_keep_freed();
    g_autoptr(Stop) stop = stop_new();
    g_autoptr(Database) database = database_of_argument(call->arguments[0], call->folder, stop, error);
    if (!database)
        return false;
    database->jobs = flags.jobs ? flags.jobs : database->jobs;
    database->no_snapshot |= flags.no_snapshot;

    g_autoptr(GArray) outputs = g_array_new(false, true, sizeof(Output));
    g_array_set_clear_func(outputs, output_clear);
    g_array_set_size(outputs, flags.items->len);
    Session session = {&flags, .outputs = outputs, .console = console_new(),
                       .started = g_get_monotonic_time()};
    if (!flags.explains && !open_drafts(&session, stop, error))
        return false;
    g_auto(GStrv) tables = tables_of(&session);
    g_autoptr(Pool) pool = pool_open(database, tables, error);
    session.pool = pool;
    return pool && plan(&session, error) &&
           (flags.explains ? explain(&session, error) : fetch(&session, error));
}
