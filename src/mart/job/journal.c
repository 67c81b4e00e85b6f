#include "mart/job/journal.h"

#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "mart/feed/input.h"
#include "mart/gaps.h"
#include "mart/job/beacon.h"
#include "mart/run.h"

typedef struct {
    Outcome outcome;
    Date first, last;
    char *message, *hint;
} Problem;

struct Journal {
    const CubeModel *cube;
    const RefreshOptions *options;
    const RefreshSummary *summary;
    const GArray *gaps;
    GArray *problems;
    Beacon *beacon;
    int64_t started;
    size_t n_kept;
    Date last_kept;
    char *kept_input;
};

static void problem_clear(void *data)
{
    Problem *problem = data;
    g_free(problem->message);
    g_free(problem->hint);
}

Journal *journal_new(const char *home, const CubeModel *cube, const RefreshOptions *options,
                     const RefreshSummary *summary, const GArray *gaps, const Lock *lock)
{
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){
        cube, options, summary, gaps, g_array_new(false, false, sizeof(Problem)), .started = instant_now()};
    g_array_set_clear_func(journal->problems, problem_clear);
    journal->beacon = beacon_new(home, cube->name, JOB_REFRESH, lock, options->stop);
    return journal;
}

void journal_free(Journal *journal)
{
    beacon_free(journal->beacon);
    g_array_unref(journal->problems);
    g_free(journal->kept_input);
    g_free(journal);
}

void journal_progress(const Journal *journal, size_t done, size_t total, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    beacon_stage(journal->beacon, message, done, total, journal->summary->rows);
    if (journal->options->on_progress)
        journal->options->on_progress(message, done, total, journal->options->data);
}

void journal_rows(const Journal *journal, int64_t fetched, int64_t expected)
{
    beacon_rows(journal->beacon, fetched, expected);
}

void journal_notice(const Journal *journal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (journal->options->on_notice)
        journal->options->on_notice(message, journal->options->data);
}

void journal_kept(Journal *journal, const char *input, Date date)
{
    journal->n_kept++;
    journal->last_kept = date;
    g_free(journal->kept_input);
    journal->kept_input = g_strdup(input);
}

static void tell_kept(const Journal *journal)
{
    DateText day = date_text(journal->last_kept);
    g_autofree char *others =
        journal->n_kept > 1 ? g_strdup_printf(", like %zu more", journal->n_kept - 1) : g_strdup("");
    journal_notice(journal,
                   "%s no longer has %s, which stays as it was loaded%s; "
                   "`daybook refresh --accept --from %s --to %s` would remove its rows",
                   journal->kept_input, day.text, others, day.text, day.text);
}

static void remember(Journal *journal, Outcome outcome, Date first, Date last, const GError *cause)
{
    const char *hint = error_get_hint(cause);
    Problem problem = {outcome, first, last, g_utf8_make_valid(cause->message, -1),
                       hint ? g_utf8_make_valid(hint, -1) : NULL};
    g_array_append_val(journal->problems, problem);
}

void journal_problem(Journal *journal, Outcome outcome, Date first, Date last, const GError *problem)
{
    if (outcome == OUTCOME_WAITING && first == last && gaps_hold(journal->gaps, first))
        return;
    remember(journal, outcome, first, last, problem);
    const RefreshOptions *options = journal->options;
    if (outcome == OUTCOME_WAITING) {
        journal_notice(journal, "%s", problem->message);
        return;
    }
    g_autoptr(GError) told = g_error_copy(problem);
    const char *hint = error_get_hint(problem);
    if (outcome == OUTCOME_FAILED && first != NO_DATE)
        error_hint(&told, "nothing was loaded for %s%s%s; %s", date_text(first).text,
                   first == last ? "" : " to ", first == last ? "" : date_text(last).text,
                   hint ? hint : "correct the file");
    if (options->on_problem)
        options->on_problem(told, options->data);
}

bool journal_has_problem(const Journal *journal, Date date)
{
    for (guint i = 0; i < journal->problems->len; i++) {
        const Problem *problem = &g_array_index(journal->problems, Problem, i);
        if (date >= problem->first && date <= problem->last)
            return true;
    }
    return false;
}

/* A problem that is still there from the last refresh is not logged again, unless the user asked to retry. */
static bool log_problem(const Journal *journal, Catalog *catalog, const Problem *problem, GError **error)
{
    static const char *const outcomes[] = {"failed", "held", "waiting"};
    const CubeModel *cube = journal->cube;
    int64_t is_known;
    if (!catalog_integer(
            catalog, "SELECT 1 FROM problems WHERE cube = ? AND first_date IS nullif(?, ?) AND message = ?",
            BIND(TEXT(cube->name), INTEGER(problem->first), INTEGER(NO_DATE), TEXT(problem->message)),
            &is_known, error))
        return false;
    BatchEntry entry = batch_entry_of_load(cube->name, problem->first, problem->last, problem->message);
    entry.source_table = cube->feeds->len == 1 ? ((const Feed *)cube->feeds->pdata[0])->name : NULL;
    BatchEnd end = {.outcome = outcomes[problem->outcome],
                    .error = problem->outcome == OUTCOME_FAILED ? problem->message : NULL,
                    .started = journal->started};
    return ((is_known && !journal->options->is_retry) || batch_log_add(catalog, &entry, &end, NULL, error)) &&
           catalog_run(catalog,
                       "INSERT INTO problems (cube, outcome, first_date, last_date, message, hint)"
                       " VALUES (?1, ?2, nullif(?3, ?7), nullif(?4, ?7), ?5, ?6)",
                       BIND(TEXT(cube->name), TEXT(end.outcome), INTEGER(problem->first),
                            INTEGER(problem->last), TEXT(problem->message), TEXT(problem->hint),
                            INTEGER(NO_DATE)),
                       error);
}

/* The gravest problem gives the run its outcome, and its message. */
static bool record_run(const Journal *journal, Catalog *catalog, GError **error)
{
    static const RunOutcome outcomes[] = {
        [OUTCOME_FAILED] = RUN_FAILED, [OUTCOME_HELD] = RUN_HELD, [OUTCOME_WAITING] = RUN_WAITING};
    RunOutcome worst = RUN_DONE;
    const char *message = NULL;
    for (guint i = 0; i < journal->problems->len; i++) {
        const Problem *problem = &g_array_index(journal->problems, Problem, i);
        if (outcomes[problem->outcome] > worst) {
            worst = outcomes[problem->outcome];
            message = problem->message;
        }
    }
    g_autofree char *counts = run_describe(journal->summary);
    g_autoptr(GString) detail = g_string_new(message && g_str_equal(counts, RUN_NOTHING) ? "" : counts);
    if (message)
        g_string_append_printf(detail, "%s%s", detail->len ? "; " : "", message);
    return run_record(catalog, journal->cube->name, JOB_REFRESH, journal->started, worst, detail->str, error);
}

static bool save(const Journal *journal, Catalog *catalog, Date from, Date to, GError **error)
{
    const char *cube = journal->cube->name;
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    int64_t newest;
    if (!transaction || !catalog_integer(catalog, "SELECT max(rowid) FROM problems", NULL, &newest, error))
        return false;
    for (guint i = 0; i < journal->problems->len; i++)
        if (!log_problem(journal, catalog, &g_array_index(journal->problems, Problem, i), error))
            return false;
    return catalog_run(catalog,
                       "DELETE FROM problems WHERE cube = ?1 AND rowid <= ?2 AND (first_date IS NULL"
                       " OR (first_date >= ?3 AND last_date <= ?4)"
                       " OR message IN (SELECT message FROM problems WHERE rowid > ?2))",
                       BIND(TEXT(cube), INTEGER(newest), INTEGER(from), INTEGER(to)), error) &&
           record_run(journal, catalog, error) && transaction_commit(transaction, error);
}

bool journal_save(const Journal *journal, Catalog *catalog, GError **error)
{
    if (journal->n_kept)
        tell_kept(journal);
    return save(journal, catalog, journal->options->from, journal->options->to, error);
}

bool journal_save_failure(Journal *journal, Catalog *catalog, const GError *failure, GError **error)
{
    remember(journal, OUTCOME_FAILED, NO_DATE, NO_DATE, failure);
    return save(journal, catalog, DATE_MAX, DATE_MIN, error);
}
