#include "cube/scan/scan.h"

#include "cube/scan/aggregate_choice.h"
#include "cube/scan/tallier.h"

enum {
    ROWS_FOR_ONE_THREAD = 16 * BLOCK_ROWS, /* less work than this is done before another thread has woken */
    DISTINCT_TASKS = 64,
};

struct Scan {
    const Cube *cube;
    Sieve *sieve;
    TallyPlan *plan;
    AggregateChoice *choice;
    bool use_aggregates;
    size_t bytes;
};

Scan *scan_new(const Cube *cube, const GPtrArray *fields, const Condition *where, const Tallies *tallies,
               bool use_aggregates, GError **error)
{
    g_autoptr(Scan) scan = g_new0(Scan, 1);
    scan->cube = cube;
    scan->choice = aggregate_choice_new(fields, where, tallies);
    scan->use_aggregates = use_aggregates;
    scan->sieve = sieve_new(cube, where, error);
    scan->plan = scan->sieve ? tally_plan_new(cube, fields, tallies, error) : NULL;
    return scan->plan ? g_steal_pointer(&scan) : NULL;
}

void scan_free(Scan *scan)
{
    g_clear_pointer(&scan->sieve, sieve_free);
    g_clear_pointer(&scan->plan, tally_plan_free);
    g_clear_pointer(&scan->choice, aggregate_choice_free);
    g_free(scan);
}

size_t scan_bytes(const Scan *scan)
{
    return scan->bytes;
}

/* One call of scan_run. */
typedef struct {
    Scan *scan;
    Slice *slices;
    GArray *pieces;
    size_t *first_pieces; /* for each slice, and one more */
    size_t rows, rows_per_slice;
    Tallier **talliers; /* for each worker, made when it first works */
    Slice *shared;      /* the slice that all threads are working on, if any, */
    GArray *stretches;  /* and its blocks */
} Run;

static bool add_summary(Run *run, const SummaryFiles *summary, Date date, GPtrArray *strips, GError **error)
{
    Scan *scan = run->scan;
    const Part *part = aggregate_choose_of_summary(scan->choice, summary, scan->use_aggregates);
    if (!part)
        return cube_not_built(scan->cube, date, error);
    sieve_add_pieces(scan->sieve, &(SegmentDates){0}, part, run->pieces, strips);
    return true;
}

/* `alone` says that the dates are the whole of their slice. */
static bool add_segments(Run *run, const Date *dates, size_t n_dates, bool alone, GPtrArray *strips,
                         GError **error)
{
    Scan *scan = run->scan;
    if (!segment_dates_check(scan->cube, dates, n_dates, error))
        return false;
    for (SegmentDates at = {0}; segment_dates_next(&at, scan->cube, dates, n_dates);) {
        if (!cube_reach(scan->cube, at.segment, error))
            return false;
        const Part *aggregate =
            scan->use_aggregates ? aggregate_choose(scan->choice, &at, alone && at.n_dates == n_dates) : NULL;
        sieve_add_pieces(scan->sieve, &at, aggregate, run->pieces, strips);
    }
    return true;
}

static bool add_slice(Run *run, const Slice *slice, GPtrArray *strips, GError **error)
{
    for (size_t done = 0; done < slice->n_dates;) {
        const Date *dates = slice->dates + done;
        DateRun next = slice->spans_periods ? cube_date_run(run->scan->cube, dates, slice->n_dates - done)
                                            : (DateRun){slice->n_dates, NULL};
        if (next.summary
                ? !add_summary(run, next.summary, *dates, strips, error)
                : !add_segments(run, dates, next.n_dates, next.n_dates == slice->n_dates, strips, error))
            return false;
        done += next.n_dates;
    }
    return true;
}

static bool find_pieces(Run *run, size_t n_slices, GError **error)
{
    Scan *scan = run->scan;
    g_autoptr(GPtrArray) strips = g_ptr_array_new();
    for (size_t i = 0; i < n_slices; i++) {
        if (!add_slice(run, &run->slices[i], strips, error))
            return false;
        run->first_pieces[i + 1] = run->pieces->len;
    }
    for (guint i = 0; i < run->pieces->len; i++) {
        const Piece *piece = &g_array_index(run->pieces, Piece, i);
        tally_plan_needs(scan->plan, piece, strips);
        run->rows += piece->to - piece->from;
    }
    run->rows_per_slice = run->rows / MAX(n_slices, 1);
    return cube_verify(scan->cube, strips, &scan->bytes, error);
}

static Tallier *tallier_of(Run *run, size_t worker)
{
    if (!run->talliers[worker])
        run->talliers[worker] = tallier_new(run->scan->plan, run->rows_per_slice);
    return run->talliers[worker];
}

static void tally_blocks(Run *run, Tallier *tallier, Stretch stretch)
{
    Mask mask;
    bool had_rows = true;
    for (size_t block = stretch.first; block < stretch.end; block++) {
        /* Most blocks without rows are passed over faster than the budget could be asked. */
        if ((had_rows || block % 8 == 0) && !budget_goes_on(run->scan->cube->budget))
            return;
        had_rows = sieve_block(run->scan->sieve, stretch.piece, block, &mask);
        if (had_rows)
            tallier_add(tallier, stretch.piece, block, &mask);
    }
}

static void tally_slice(void *data, size_t index, size_t worker)
{
    Run *run = data;
    if (!budget_goes_on(run->scan->cube->budget))
        return;
    Tallier *tallier = tallier_of(run, worker);
    Slice *slice = &run->slices[index];
    for (size_t i = run->first_pieces[index]; i < run->first_pieces[index + 1]; i++) {
        const Piece *piece = &g_array_index(run->pieces, Piece, i);
        tally_blocks(run, tallier, (Stretch){piece, piece->from / BLOCK_ROWS, blocks_of(piece->to)});
    }
    slice->groups = group_table_drain(&tallier->table);
    tallier_count_distinct(tallier, &slice->groups, 0, slice->groups.count);
    tallier_forget_sets(tallier);
}

static void tally_stretch(void *data, size_t index, size_t worker)
{
    Run *run = data;
    tally_blocks(run, tallier_of(run, worker), g_array_index(run->stretches, Stretch, index));
}

static void count_distinct(void *data, size_t index, size_t worker)
{
    Run *run = data;
    Groups *groups = &run->shared->groups;
    tallier_count_distinct(tallier_of(run, worker), groups, groups->count * index / DISTINCT_TASKS,
                           groups->count * (index + 1) / DISTINCT_TASKS);
}

static void share_slice(Run *run, size_t index)
{
    Workers *workers = run->scan->cube->workers;
    size_t first = run->first_pieces[index], n = run->first_pieces[index + 1] - first;
    g_autoptr(GArray) stretches = stretches_of(&g_array_index(run->pieces, Piece, first), n);
    run->shared = &run->slices[index];
    run->stretches = stretches;
    workers_run(workers, stretches->len, tally_stretch, run);
    Tallier *tallier = tallier_of(run, 0);
    for (size_t i = 1; i < workers_count(workers); i++)
        if (run->talliers[i])
            group_table_merge(&tallier->table, &run->talliers[i]->table);
    run->shared->groups = group_table_drain(&tallier->table);
    if (run->scan->plan->tallies->has_distinct)
        workers_run(workers, DISTINCT_TASKS, count_distinct, run);
    for (size_t i = 0; i < workers_count(workers); i++)
        if (run->talliers[i])
            tallier_forget_sets(run->talliers[i]);
}

bool scan_run(Scan *scan, Slice *slices, size_t n, GError **error)
{
    Workers *workers = scan->cube->workers;
    size_t threads = workers_count(workers);
    g_autoptr(GArray) pieces = g_array_sized_new(FALSE, FALSE, sizeof(Piece), 1);
    g_autofree size_t *first_pieces = g_new0(size_t, n + 1);
    g_autofree Tallier **talliers = g_new0(Tallier *, threads);
    Run run = {
        .scan = scan, .slices = slices, .pieces = pieces, .first_pieces = first_pieces, .talliers = talliers};
    if (!find_pieces(&run, n, error))
        return false;

    /* A slice to each thread saves merging, where there are enough slices to keep all threads busy. */
    if (run.rows < ROWS_FOR_ONE_THREAD)
        for (size_t i = 0; i < n; i++)
            tally_slice(&run, i, 0);
    else if (n >= 8 * threads || (n >= threads && run.rows_per_slice < ROWS_FOR_ONE_THREAD))
        workers_run(workers, n, tally_slice, &run);
    else
        for (size_t i = 0; i < n && budget_goes_on(scan->cube->budget); i++)
            share_slice(&run, i);

    for (size_t i = 0; i < threads; i++)
        g_clear_pointer(&talliers[i], tallier_free);
    return budget_check(scan->cube->budget, error);
}
