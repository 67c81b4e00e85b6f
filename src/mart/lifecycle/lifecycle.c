/* Where each date belongs follows from the horizons and the holds alone. A job compares that with the
 * catalog, oldest month first, so one that was cut short is finished by the next. */
#include "mart/lifecycle/lifecycle.h"

#include "base/period.h"
#include "mart/catalog_sql.h"
#include "mart/collector.h"
#include "mart/job/beacon.h"
#include "mart/lifecycle/copies.h"
#include "mart/lifecycle/loan_events.h"
#include "mart/lifecycle/moving.h"
#include "mart/lifecycle/summaries.h"
#include "model/timetable.h"

static Horizons horizons_of(const Keeper *keeper, Date today)
{
    const Retention *keep = keeper->cube->keep;
    Horizons wanted = {.days = date_start_of_month(age_limit(keep->daily, today))};
    wanted.months = date_start_of_year(MIN(age_limit(keep->monthly, today), wanted.days));
    wanted.years = date_start_of_year(MIN(age_limit(keep->yearly, today), wanted.months));
    /* A mistyped --today must not delete anything early. */
    Date real_today = zone_date(keeper->cube->schedule.zone, instant_now());
    Date purged = date_start_of_month(MIN(age_limit(keep->purge_after, MIN(today, real_today)), wanted.days));
    wanted.purged = MAX(purged < wanted.months ? date_start_of_year(purged) : purged, keeper->reached.purged);
    return wanted;
}

/* The first days of the months that have dates, or a summary. */
static GArray *months_in_use(const Keeper *keeper)
{
    GArray *months = parts_dates(keeper->parts);
    for (guint i = 0; i < keeper->summaries->len; i++)
        g_array_append_val(months, ((const StoredSummary *)keeper->summaries->pdata[i])->summary.first);
    for (guint i = 0; i < months->len; i++)
        g_array_index(months, Date, i) = date_start_of_month(g_array_index(months, Date, i));
    dates_sort_distinct(months);
    return months;
}

/* Only `archive` brings dates back for the policy's sake, and keeps the copies that Trino needs up to date.
 */
static bool settle_month(Keeper *keeper, Date month, bool is_archive, GError **error)
{
    Date last = date_end_of_month(month);
    bool is_old = month < keeper->wanted.days, is_purged = month < keeper->wanted.purged;
    bool is_for_trino = is_archive && keeper->model->trino;
    g_autoptr(GPtrArray) all = parts_between(keeper->parts, month, last);
    g_autoptr(GPtrArray) uncopied = parts_new();
    g_autoptr(GPtrArray) leaving = parts_new();
    g_autoptr(GPtrArray) returning = parts_new();
    for (guint i = 0; i < all->len && !is_purged; i++) {
        Part *part = all->pdata[i];
        bool is_kept = keeper_keeps(keeper, part->date);
        if (is_for_trino ? !part_copy_is_complete(part, keeper->cube) : is_old && !part->copy.key)
            g_ptr_array_add(uncopied, part_ref(part));
        if (part->is_away ? is_kept && is_archive : !is_kept)
            g_ptr_array_add(is_kept ? returning : leaving, part_ref(part));
    }
    return (!returning->len || move_back(keeper, returning, NO_DATE, error)) &&
           (!(leaving->len || is_purged) || summarise_month(keeper, month, error)) &&
           (!(uncopied->len || leaving->len) ||
            move_out(keeper, uncopied, leaving, is_old ? last + 1 : DATE_MIN, error));
}

/* All moves come first: a summary that cannot be made again from the history store must not keep the mart
 * full. */
static bool settle_months(Keeper *keeper, bool is_archive, GError **error)
{
    g_autoptr(GArray) months = months_in_use(keeper);
    const Date *month = (const Date *)months->data;
    keeper->total = months->len;
    for (keeper->done = 0; keeper->done < months->len; keeper->done++)
        if (!settle_month(keeper, month[keeper->done], is_archive, error))
            return false;
    for (guint i = 0; i < months->len; i++) {
        Date year = date_start_of_year(month[i]);
        if ((i == 0 || month[i - 1] < year) && !summarise_year(keeper, year, error))
            return false;
    }
    for (guint i = 0; i < months->len && month[i] < keeper->wanted.purged; i++)
        if (!purge_month(keeper, month[i], error))
            return false;
    return true;
}

static bool publish_horizons(Keeper *keeper, Horizons horizons, GError **error)
{
    Horizons stored;
    keeper->reached = horizons;
    return horizons_load(keeper->catalog, keeper->cube->name, &stored, error) &&
           (memcmp(&horizons, &stored, sizeof horizons) == 0 || keeper_publish(keeper, NULL, error));
}

static bool settle(Keeper *keeper, bool is_archive, GError **error)
{
    if (!summaries_settle(keeper, error) || (keeper->cube->keep && !settle_months(keeper, is_archive, error)))
        return false;
    /* Nothing is archived yet if no date is that old. */
    bool is_unused =
        keeper->reached.days == DATE_MIN && keeper->summaries->len == 0 &&
        keeper->reached.purged == DATE_MIN &&
        (keeper->parts->len == 0 || ((const Part *)keeper->parts->pdata[0])->date >= keeper->wanted.days);
    return (is_unused || publish_horizons(keeper, keeper->wanted, error)) &&
           loan_events_mend(keeper, error) && copies_tidy(keeper, error);
}

bool lifecycle_settle(const Model *model, const CubeModel *cube, Catalog *catalog,
                      const LifecycleOptions *options, GError **error)
{
    Horizons horizons;
    if (!horizons_load(catalog, cube->name, &horizons, error))
        return false;
    if (horizons.days == DATE_MIN)
        return true;
    g_autoptr(Keeper) keeper = keeper_open(model, cube, catalog, options, error);
    return keeper && settle(keeper, false, error);
}

/* A job of its own, which others can watch and cancel. */
typedef struct {
    const CubeModel *cube;
    const LifecycleOptions *asked;
    LifecycleOptions options;
    JobKind kind;
    int64_t started;
    Catalog *catalog;
    Lock *lock;
    Beacon *beacon;
    Keeper *keeper;
} OwnJob;

static void own_job_end(OwnJob *job)
{
    g_clear_pointer(&job->keeper, keeper_close);
    /* The next job collects whatever this leaves. */
    if (job->lock && !job->options.is_dry_run)
        collect_all(job->catalog, job->cube, NULL);
    g_clear_pointer(&job->beacon, beacon_free);
    g_clear_pointer(&job->lock, lock_release);
    g_clear_pointer(&job->catalog, catalog_close);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OwnJob, own_job_end)

static void show_progress(const char *message, size_t done, size_t total, void *data)
{
    const OwnJob *job = data;
    beacon_stage(job->beacon, message, done, total, 0);
    if (job->asked->on_progress)
        job->asked->on_progress(message, done, total, job->asked->data);
}

static bool own_job_begin(OwnJob *job, JobKind kind, const Model *model, const CubeModel *cube,
                          const LifecycleOptions *options, GError **error)
{
    *job =
        (OwnJob){cube, options, *options, kind, instant_now(), .catalog = catalog_open(model->home, error)};
    job->options.on_progress = show_progress;
    job->options.data = job;
    job->lock = job->catalog ? lock_writer(model->home, cube->name, error) : NULL;
    if (!job->lock)
        return false;
    job->beacon =
        beacon_new(model->home, cube->name, kind, job->lock, options->is_dry_run ? NULL : options->stop);
    return (options->is_dry_run || collect_all(job->catalog, cube, error)) &&
           (job->keeper = keeper_open(model, cube, job->catalog, &job->options, error));
}

/* Records how it ended, and passes on `failure`, which may be NULL. One that met another job never ran. */
static bool own_job_conclude(const OwnJob *job, GError *failure, GError **error)
{
    bool is_recorded =
        !job->lock || job->options.is_dry_run ||
        run_record(job->catalog, job->cube->name, job->kind, job->started, failure ? RUN_FAILED : RUN_DONE,
                   failure                    ? failure->message
                   : job->kind == JOB_RESTORE ? "the dates are where you asked for them"
                                              : "nothing is left to move",
                   failure ? NULL : error);
    if (failure)
        g_propagate_error(error, failure);
    return is_recorded && !failure;
}

bool lifecycle_check_kept(const CubeModel *cube, GError **error)
{
    if (cube->keep)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "%s has no `keep:`, and so no history store", cube->name);
    return error_hint(
        error, "give the cube one in daybook.yaml, such as `keep: {daily: 3 months, history: archive/}`");
}

/* Ends the holds from `from` to `to` whose last day is before `before`. */
static bool end_holds(Keeper *keeper, Date from, Date to, Date before, GError **error)
{
    return keeper->options->is_dry_run ||
           catalog_run(keeper->catalog,
                       "DELETE FROM restored WHERE cube = ? AND date BETWEEN ? AND ? AND until < ?",
                       BIND(TEXT(keeper->cube->name), INTEGER(from), INTEGER(to), INTEGER(before)), error);
}

static bool apply_policy(Keeper *keeper, GError **error)
{
    const LifecycleOptions *options = keeper->options;
    keeper->wanted = horizons_of(keeper, options->today);
    keeper->reached.months = keeper->wanted.months;
    keeper->reached.years = keeper->wanted.years;
    return end_holds(keeper, DATE_MIN, DATE_MAX, options->today, error) && settle(keeper, true, error);
}

bool lifecycle_archive(const Model *model, const CubeModel *cube, const LifecycleOptions *options,
                       GError **error)
{
    const BatchRequest request = {options->today, NO_DATE, NO_DATE, NO_DATE};
    g_auto(OwnJob) job = {0};
    GError *failure = NULL;
    if (own_job_begin(&job, JOB_ARCHIVE, model, cube, options, &failure)) {
        job.keeper->request = &request;
        apply_policy(job.keeper, &failure);
    }
    return own_job_conclude(&job, failure, error);
}

static bool refuse_empty_range(const Keeper *keeper, Date from, Date to, GError **error)
{
    bool is_purged = from < keeper->reached.purged;
    error_set(error, DAYBOOK_ERROR_USAGE, "%s has no date from %s to %s%s%s", keeper->cube->name,
              date_text(from).text, date_text(to).text, is_purged ? "; its history was purged before " : "",
              is_purged ? date_text(keeper->reached.purged).text : "");
    return error_hint(error, "`daybook status` shows the dates in the history store");
}

static bool restore_range(Keeper *keeper, Date from, Date to, Date until, GError **error)
{
    g_autoptr(GPtrArray) all = parts_between(keeper->parts, from, to);
    if (all->len == 0)
        return refuse_empty_range(keeper, from, to, error);
    g_autoptr(GPtrArray) present = parts_at_home(all);
    g_autoptr(GPtrArray) away = parts_without(all, present);
    keeper->total = away->len;
    while (keeper->done < away->len) {
        Date date = ((const Part *)away->pdata[keeper->done])->date;
        g_autoptr(GPtrArray) month = parts_between(away, date, date_end_of_month(date));
        if (!move_back(keeper, month, until, error))
            return false;
        keeper->done += month->len;
    }
    return (!present->len || hold_dates(keeper, present, until, error)) && loan_events_mend(keeper, error);
}

bool lifecycle_restore(const Model *model, const CubeModel *cube, Date from, Date to, Date until,
                       const LifecycleOptions *options, GError **error)
{
    const BatchRequest request = {options->today, from, to, until};
    g_auto(OwnJob) job = {0};
    GError *failure = NULL;
    if (own_job_begin(&job, JOB_RESTORE, model, cube, options, &failure)) {
        job.keeper->request = &request;
        restore_range(job.keeper, from, to, until, &failure);
    }
    return own_job_conclude(&job, failure, error);
}

static bool release_range(Keeper *keeper, Date from, Date to, GError **error)
{
    g_autoptr(GArray) dates = parts_dates(keeper->parts);
    for (guint i = dates_through(dates, from - 1); i < dates_through(dates, to); i++)
        g_hash_table_remove(keeper->held, GINT_TO_POINTER(g_array_index(dates, Date, i)));
    return end_holds(keeper, from, to, DATE_MAX + 1, error) && settle(keeper, false, error);
}

bool lifecycle_release(const Model *model, const CubeModel *cube, Date from, Date to,
                       const LifecycleOptions *options, GError **error)
{
    LifecycleOptions timeless = *options;
    timeless.today = DATE_MIN;
    g_auto(OwnJob) job = {0};
    GError *failure = NULL;
    if (own_job_begin(&job, JOB_RESTORE, model, cube, &timeless, &failure))
        release_range(job.keeper, from, to, &failure);
    return own_job_conclude(&job, failure, error);
}
