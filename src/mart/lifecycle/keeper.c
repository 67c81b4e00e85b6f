#include "mart/lifecycle/keeper.h"

#include "base/period.h"
#include "mart/catalog_sql.h"
#include "mart/collector.h"
#include "mart/job/batch.h"
#include "mart/job/segments.h"
#include "mart/readable.h"
#include "mart/report.h"

static bool load_held(Keeper *keeper, GError **error)
{
    g_auto(Rows) rows =
        catalog_rows(keeper->catalog, "SELECT date FROM restored WHERE cube = ? AND until >= ?",
                     BIND(TEXT(keeper->cube->name), INTEGER(keeper->options->today)));
    while (rows_next(&rows))
        g_hash_table_add(keeper->held, GINT_TO_POINTER(rows_integer(&rows, 0)));
    return rows_finish(&rows, error);
}

static bool open_store(Keeper *keeper, GError **error)
{
    int64_t has_files;
    keeper->store = history_store_open(keeper->model, keeper->cube, error);
    if (!keeper->store ||
        !catalog_integer(keeper->catalog,
                         "SELECT EXISTS (SELECT 1 FROM copies WHERE cube = ? AND state <> 'pending')",
                         BIND(TEXT(keeper->cube->name)), &has_files, error))
        return false;
    if (has_files)
        history_store_expect_files(keeper->store);
    return true;
}

static bool open_writer(Keeper *keeper, GError **error)
{
    const CubeModel *cube = keeper->cube;
    g_autofree char *folder = home_folder(keeper->model->home, AREA_CUBE, cube->name);
    g_auto(Rows) rows =
        catalog_rows(keeper->catalog, "SELECT manifest FROM manifests WHERE cube = ? AND died IS NULL",
                     BIND(TEXT(cube->name)));
    const char *manifest = rows_next(&rows) ? rows_text(&rows, 0) : NULL;
    keeper->writer = cube_writer_open(cube, folder, manifest, error);
    if (!keeper->writer || !rows_finish(&rows, error))
        return false;
    for (guint i = 0; i < keeper->parts->len; i++) {
        const Part *part = keeper->parts->pdata[i];
        if (part->is_away || cube_writer_has(keeper->writer, part->date, NULL, NULL))
            continue;
        error_set(error, DAYBOOK_ERROR_STALE, "%s is not built for today's model", cube->name);
        return error_hint(error, "run `daybook refresh` first");
    }
    return true;
}

Keeper *keeper_open(const Model *model, const CubeModel *cube, Catalog *catalog,
                    const LifecycleOptions *options, GError **error)
{
    g_autoptr(Keeper) keeper = g_new(Keeper, 1);
    *keeper = (Keeper){model, cube, options, catalog, .held = g_hash_table_new(NULL, NULL)};
    if (!(keeper->parts = parts_load(catalog, cube, error)) ||
        !(keeper->summaries = stored_summaries_load(catalog, cube->name, error)) ||
        !horizons_load(catalog, cube->name, &keeper->reached, error) || !load_held(keeper, error) ||
        (cube->keep && !open_store(keeper, error)) || !open_writer(keeper, error))
        return NULL;
    keeper->wanted = keeper->reached;
    return g_steal_pointer(&keeper);
}

void keeper_close(Keeper *keeper)
{
    g_clear_pointer(&keeper->parts, g_ptr_array_unref);
    g_clear_pointer(&keeper->summaries, g_ptr_array_unref);
    g_clear_pointer(&keeper->fields, g_ptr_array_unref);
    g_clear_pointer(&keeper->writer, cube_writer_close);
    g_clear_pointer(&keeper->store, history_store_close);
    g_clear_pointer(&keeper->loader, loader_close);
    g_hash_table_unref(keeper->held);
    g_free(keeper);
}

Duck *keeper_duck(Keeper *keeper, GError **error)
{
    if (!keeper->loader) {
        g_autoptr(Schema) schema = schema_of_cube(keeper->cube);
        keeper->loader = loader_open(keeper->model, keeper->cube, schema, keeper->catalog, error);
    }
    return keeper->loader ? keeper->loader->duck : NULL;
}

bool keeper_fetch(Keeper *keeper, const GPtrArray *parts, GError **error)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if ((part->is_away && !keeper->store && !open_store(keeper, error)) ||
            !part_fetch(keeper->store, part, error))
            return false;
    }
    return parts_check_present(parts, error) && parts_vouch(parts, error);
}

static bool has_dates(const Keeper *keeper, Date first, Date last)
{
    g_autoptr(GPtrArray) parts = parts_between(keeper->parts, first, last);
    return parts->len > 0;
}

bool keeper_keeps(const Keeper *keeper, Date date)
{
    const Retention *keep = keeper->cube->keep;
    if (date >= keeper->wanted.days || g_hash_table_contains(keeper->held, GINT_TO_POINTER(date)))
        return true;
    if (keeper->cube->kind == CUBE_EVENTS || date < keeper->wanted.years)
        return false;
    bool is_monthly = date >= keeper->wanted.months;
    Date first = is_monthly ? date_start_of_month(date) : date_start_of_year(date);
    Date last = is_monthly ? date_end_of_month(date) : date_end_of_year(date);
    return (keep->keeps_first && !has_dates(keeper, first, date - 1)) ||
           (keep->keeps_last && !has_dates(keeper, date + 1, last));
}

static const struct {
    const char *name, *doing, *outcome;
    const char *job, *source, *target, *operation;
} KINDS[] = {
    [STEP_COPY] = {"copy", "copying", "copied", "archive", "mart", "history", "insert"},
    [STEP_ARCHIVE] = {"archive", "archiving", "archived", "archive", "mart", "history", "insert"},
    [STEP_SUMMARISE] = {"summarise", "summarising", "summarised", "summary", "mart", "mart", "insert"},
    [STEP_RESTORE] = {"restore", "restoring", "restored", "restore", "history", "mart", "insert"},
    [STEP_PURGE] = {"purge", "purging", "purged", "purge", "history", "history", "delete"},
    [STEP_HOLD] = {.name = "hold"},
};

Table *lifecycle_table(void)
{
    static const Heading headings[] = {
        {"cube", TYPE_TEXT},     {"step", TYPE_TEXT},    {"first", TYPE_DATE},    {"last", TYPE_DATE},
        {"dates", TYPE_INTEGER}, {"rows", TYPE_INTEGER}, {"bytes", TYPE_INTEGER}, {"detail", TYPE_TEXT}};
    return report_table(headings, G_N_ELEMENTS(headings));
}

Step step_of_parts(StepKind kind, const GPtrArray *parts, const char *detail)
{
    g_autoptr(GArray) dates = parts_dates(parts);
    Step step = {kind,
                 g_array_index(dates, Date, 0),
                 g_array_index(dates, Date, dates->len - 1),
                 dates->len,
                 parts_rows(parts),
                 .detail = detail};
    for (guint i = 0; i < parts->len; i++)
        step.bytes += ((const Part *)parts->pdata[i])->bytes;
    return step;
}

static Value amount(int64_t count)
{
    return count < 0 ? VALUE_NONE : VALUE_NUMBER(count);
}

void keeper_tell(const Keeper *keeper, const Step *step)
{
    Table *table = keeper->options->steps;
    if (!table)
        return;
    const Value cells[] = {table_text(table, keeper->cube->name, -1),
                           table_text(table, KINDS[step->kind].name, -1),
                           VALUE_NUMBER(step->first),
                           VALUE_NUMBER(step->last),
                           VALUE_NUMBER((int64_t)step->dates),
                           amount(step->rows),
                           amount(step->bytes),
                           table_text(table, step->detail, -1)};
    memcpy(table_add_rows(table, 1), cells, sizeof cells);
}

static unsigned retries_so_far(const Keeper *keeper)
{
    return keeper->store ? history_store_retries(keeper->store) : 0;
}

/* `batch` is 0 for none. */
static bool publish(Keeper *keeper, const Step *step, int64_t batch, unsigned retries, GError **error)
{
    Catalog *catalog = keeper->catalog;
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    return transaction && batch_next_version(catalog, &keeper->version, error) &&
           horizons_save(catalog, keeper->cube->name, keeper->reached, error) &&
           (!step || !step->record || step->record(keeper, step, error)) &&
           batch_write_cube(catalog, keeper->cube, keeper->writer, keeper->version, error) &&
           (!step || !batch ||
            batch_log_complete(catalog, batch, KINDS[step->kind].outcome, step->rows, retries, error)) &&
           transaction_commit(transaction, error);
}

bool keeper_publish(Keeper *keeper, const Step *step, GError **error)
{
    return keeper->options->is_dry_run || (publish(keeper, step, 0, 0, error) &&
                                           collect_replaced(keeper->catalog, keeper->cube->name, error));
}

static char *table_name(const Keeper *keeper, const char *store, const char *suffix)
{
    bool is_history = g_str_equal(store, "history") && keeper->store;
    return is_history ? history_store_address(keeper->store, "")
                      : g_strconcat(keeper->cube->name, suffix, NULL);
}

static bool log_beginning(const Keeper *keeper, const Step *step, int64_t *batch, GError **error)
{
    bool is_summary = step->kind == STEP_SUMMARISE;
    g_autofree char *source = table_name(keeper, KINDS[step->kind].source, "");
    g_autofree char *target = table_name(keeper, KINDS[step->kind].target, is_summary ? " (summary)" : "");
    g_autofree char *description = g_strdup_printf("%s %zu %s: %s", KINDS[step->kind].name, step->dates,
                                                   step->dates == 1 ? "date" : "dates", step->detail);
    const char *granularity = !is_summary ? "day" : step->last - step->first > 31 ? "year" : "month";
    return batch_log_begin(keeper->catalog,
                           &(BatchEntry){.cube = keeper->cube->name,
                                         .job = KINDS[step->kind].job,
                                         .source_store = KINDS[step->kind].source,
                                         .source_table = source,
                                         .target_store = KINDS[step->kind].target,
                                         .target_table = target,
                                         .granularity = granularity,
                                         .operation = KINDS[step->kind].operation,
                                         .first = step->first,
                                         .last = step->last,
                                         .rows = MAX(step->rows, 0),
                                         .description = description,
                                         .request = keeper->request},
                           batch, error);
}

static bool run_logged(Keeper *keeper, Step *step, GError **error)
{
    int64_t batch;
    if (!log_beginning(keeper, step, &batch, error))
        return false;
    unsigned before = retries_so_far(keeper);
    g_autoptr(GError) failure = NULL;
    if (step->work(keeper, step, &failure) &&
        publish(keeper, step, batch, retries_so_far(keeper) - before, &failure))
        return true;
    g_prefix_error(&failure, "cannot %s %s to %s of %s: ", KINDS[step->kind].name,
                   date_text(step->first).text, date_text(step->last).text, keeper->cube->name);
    /* What stopped the step may stop this too, and it is the error to report. */
    batch_log_fail(keeper->catalog, batch, failure, retries_so_far(keeper) - before, NULL);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool keeper_run(Keeper *keeper, Step *step, GError **error)
{
    const LifecycleOptions *options = keeper->options;
    g_autofree char *stage =
        g_strdup_printf("%s %.*s", KINDS[step->kind].doing, step->last - step->first > 31 ? 4 : 7,
                        date_text(step->first).text);
    if (options->on_progress && !options->is_dry_run)
        options->on_progress(stage, keeper->done, keeper->total, options->data);
    if (!options->is_dry_run && !run_logged(keeper, step, error))
        return false;
    keeper_tell(keeper, step);
    return options->is_dry_run || collect_replaced(keeper->catalog, keeper->cube->name, error);
}
