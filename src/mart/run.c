#include "mart/run.h"

#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "mart/lock.h"
#include "model/names.h"

#include <unistd.h>

#define CANCEL_SECONDS 10
#define GLANCE_MICROS 20000

static const char *const OUTCOMES[] = {"done", "waiting", "held", "failed", "cancelled", NULL};

const char *job_kind_name(JobKind job)
{
    static const char *const names[] = {"refresh", "archive", "restore", "rebuild"};
    return names[job];
}

void run_clear(Run *run)
{
    g_clear_pointer(&run->detail, g_free);
}

const char *run_outcome_name(RunOutcome outcome)
{
    return OUTCOMES[outcome];
}

static void append_count(GString *out, size_t count, const char *state)
{
    if (count && out->len)
        g_string_append_printf(out, ", %zu %s", count, state);
    else if (count)
        g_string_append_printf(out, "%zu %s %s", count, count == 1 ? "date" : "dates", state);
}

char *run_describe(const RefreshSummary *summary)
{
    GString *counts = g_string_new(NULL);
    append_count(counts, summary->loaded, "loaded");
    append_count(counts, summary->replaced, "replaced");
    append_count(counts, summary->removed, "removed");
    append_count(counts, summary->rebuilt, "rebuilt");
    append_count(counts, summary->unchanged, "unchanged");
    append_count(counts, summary->waiting, "waiting");
    append_count(counts, summary->held, "held");
    append_count(counts, summary->failed, "failed");
    if (summary->rows)
        g_string_append_printf(counts, "; %" G_GINT64_FORMAT " %s published", summary->rows,
                               summary->rows == 1 ? "row" : "rows");
    return g_string_free(counts->len ? counts : g_string_assign(counts, RUN_NOTHING), false);
}

bool run_load_last(Catalog *catalog, const char *cube, JobKind job, Run *run, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        catalog,
        "SELECT number, pid, started, finished, outcome, detail FROM runs WHERE cube = ? AND job = ?",
        BIND(TEXT(cube), TEXT(job_kind_name(job))));
    *run = (Run){0};
    if (rows_next(&rows)) {
        int outcome = name_choose("outcome", rows_text(&rows, 4), OUTCOMES, NULL);
        *run = (Run){rows_integer(&rows, 0),
                     rows_integer(&rows, 1),
                     rows_integer(&rows, 2),
                     rows_integer(&rows, 3),
                     outcome < 0 ? RUN_FAILED : (RunOutcome)outcome,
                     g_strdup(rows_text(&rows, 5))};
    }
    return rows_finish(&rows, error);
}

bool run_record(Catalog *catalog, const char *cube, JobKind job, int64_t started, RunOutcome outcome,
                const char *detail, GError **error)
{
    return catalog_run(catalog,
                       "REPLACE INTO runs (cube, pid, started, finished, outcome, detail, job)"
                       " VALUES (?, ?, ?, unixepoch(), ?, ?, ?)",
                       BIND(TEXT(cube), INTEGER(getpid()), INTEGER(started), TEXT(OUTCOMES[outcome]),
                            TEXT(detail), TEXT(job_kind_name(job))),
                       error);
}

static bool replace_failure(Catalog *catalog, const char *cube, const char *message, GError **error)
{
    return catalog_run(catalog,
                       "DELETE FROM problems WHERE cube = ? AND first_date IS NULL AND outcome = 'failed'",
                       BIND(TEXT(cube)), error) &&
           catalog_run(catalog, "INSERT INTO problems (cube, outcome, message) VALUES (?, 'failed', ?)",
                       BIND(TEXT(cube), TEXT(message)), error);
}

static bool log_lost_refresh(Catalog *catalog, const char *cube, int64_t started, RunOutcome outcome,
                             const char *detail, GError **error)
{
    BatchEntry entry = batch_entry_of_load(cube, NO_DATE, NO_DATE, detail);
    BatchEnd end = {
        .outcome = OUTCOMES[outcome], .error = outcome == RUN_FAILED ? detail : NULL, .started = started};
    int64_t is_known;
    return catalog_integer(catalog, "SELECT 1 FROM problems WHERE cube = ? AND message = ?",
                           BIND(TEXT(cube), TEXT(detail)), &is_known, error) &&
           (is_known || batch_log_add(catalog, &entry, &end, NULL, error)) &&
           (outcome != RUN_FAILED || replace_failure(catalog, cube, detail, error));
}

bool run_record_cut_short(Catalog *catalog, const char *cube, JobKind job, int64_t started,
                          RunOutcome outcome, const char *detail, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    return transaction &&
           (job != JOB_REFRESH || log_lost_refresh(catalog, cube, started, outcome, detail, error)) &&
           (outcome != RUN_CANCELLED || batch_log_cancel(catalog, cube, error)) &&
           run_record(catalog, cube, job, started, outcome, detail, error) &&
           transaction_commit(transaction, error);
}

/* Adds the cubes whose jobs are running to `seen`, and returns one of them, or NULL. */
static const char *note_running(const char *home, const GPtrArray *cubes, GPtrArray *seen)
{
    const char *running = NULL;
    for (guint i = 0; i < cubes->len; i++) {
        if (!lock_writer_is_held(home, cubes->pdata[i]))
            continue;
        running = cubes->pdata[i];
        if (!g_ptr_array_find(seen, running, NULL))
            g_ptr_array_add(seen, cubes->pdata[i]);
    }
    return running;
}

/* It looks once more at the end, since a refresh of all cubes holds no lock between two of them. */
static bool await_end(const char *home, const GPtrArray *cubes, GPtrArray *seen, GError **error)
{
    int64_t deadline = g_get_monotonic_time() + (int64_t)CANCEL_SECONDS * G_USEC_PER_SEC;
    for (int quiet = 0; quiet < 2; g_usleep(GLANCE_MICROS)) {
        const char *running = note_running(home, cubes, seen);
        quiet = running ? 0 : quiet + 1;
        if (running && g_get_monotonic_time() > deadline) {
            error_set(error, DAYBOOK_ERROR_BUSY, "the job of %s has not stopped in %d seconds", running,
                      CANCEL_SECONDS);
            return error_hint(error, "its process may be suspended; killing it is safe");
        }
    }
    return true;
}

static bool has_ended_by_itself(Catalog *catalog, const char *cube, int64_t earlier)
{
    int64_t has_ended;
    return catalog_integer(catalog,
                           "SELECT 1 FROM runs WHERE cube = ? AND number > ? AND outcome <> 'cancelled'",
                           BIND(TEXT(cube), INTEGER(earlier)), &has_ended, NULL) &&
           has_ended;
}

GPtrArray *runs_cancel(const Model *model, const CubeModel *only, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    int64_t earlier;
    if (!catalog || !catalog_integer(catalog, "SELECT max(number) FROM runs", NULL, &earlier, error))
        return NULL;
    g_autoptr(GPtrArray) cubes = g_ptr_array_new();
    g_autoptr(GPtrArray) stopped = g_ptr_array_new();
    for (guint i = 0; i < model->cubes->len; i++)
        if (!only || only == model->cubes->pdata[i])
            g_ptr_array_add(cubes, ((const CubeModel *)model->cubes->pdata[i])->name);
    note_running(model->home, cubes, stopped);
    g_autoptr(GPtrArray) requests = g_ptr_array_new_with_free_func((GDestroyNotify)lock_release);
    for (guint i = 0; i < cubes->len; i++) {
        Lock *request = lock_ask_to_cancel(model->home, cubes->pdata[i], error);
        if (!request)
            return NULL;
        g_ptr_array_add(requests, request);
    }
    if (!await_end(model->home, cubes, stopped, error))
        return NULL;
    for (guint i = stopped->len; i-- > 0;)
        if (has_ended_by_itself(catalog, stopped->pdata[i], earlier))
            g_ptr_array_remove_index(stopped, i);
    return g_steal_pointer(&stopped);
}
