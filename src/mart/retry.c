#include "mart/retry.h"

#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "model/timetable.h"

#define BATCH_SQL                                                                                            \
    "SELECT cube, job, " BATCH_OUTCOME                                                                       \
    ", completed, first_date, last_date, started, request ->> 0, request ->> 1,"                             \
    " request ->> 2, request ->> 3 FROM batches WHERE id = ?"

enum {
    AT_CUBE,
    AT_JOB,
    AT_OUTCOME,
    AT_COMPLETED,
    AT_FIRST,
    AT_LAST,
    AT_STARTED,
    AT_TODAY,
    AT_FROM,
    AT_TO,
    AT_UNTIL
};

void retry_clear(Retry *retry)
{
    g_clear_pointer(&retry->options, g_strfreev);
}

static bool refuse(int64_t id, const char *reason, const char *hint, GError **error)
{
    error_set(error, DAYBOOK_ERROR_USAGE, "cannot retry batch %" G_GINT64_FORMAT ": %s", id, reason);
    return error_hint(error, "%s", hint);
}

static bool check_retryable(const Rows *batch, int64_t id, GError **error)
{
    const char *outcome = rows_text(batch, AT_OUTCOME);
    if (rows_integer(batch, AT_COMPLETED))
        return refuse(id, "it has completed", "`daybook log --incomplete` lists those that did not", error);
    if (g_str_equal(outcome, "running"))
        return refuse(id, "it is still running", "wait for it to end, or stop it with `daybook cancel`",
                      error);
    if (g_str_equal(outcome, "held"))
        return refuse(id, "it did not fail, but was held",
                      "`daybook refresh --accept` publishes what is held", error);
    return !g_str_equal(rows_text(batch, AT_JOB), "reconcile") ||
           refuse(id, "it is a reconciliation", "run `daybook reconcile` again", error);
}

static Date date_at(const Rows *batch, int column)
{
    return rows_text(batch, column) ? (Date)rows_integer(batch, column) : NO_DATE;
}

static void add_date(GStrvBuilder *options, const char *option, Date date)
{
    if (date != NO_DATE)
        g_strv_builder_add_many(options, option, date_text(date).text, NULL);
}

/* A job that acted as on another day does so again, moved on by the days that have passed since. */
static Date today_of(const Rows *batch, const CubeModel *cube)
{
    GTimeZone *zone = cube->schedule.zone;
    Date asked = date_at(batch, AT_TODAY);
    Date passed = zone_date(zone, instant_now()) - zone_date(zone, rows_integer(batch, AT_STARTED));
    return asked == NO_DATE ? NO_DATE : CLAMP(asked + passed, DATE_MIN, DATE_MAX);
}

/* A restore goes month by month, so its batch may be only a part of what was asked for. One that nobody asked
 * for was a step of `archive`. */
static JobKind spell_job(const Rows *batch, const CubeModel *cube, GStrvBuilder *options)
{
    if (g_str_equal(rows_text(batch, AT_JOB), "load")) {
        g_strv_builder_add(options, "--again");
        add_date(options, "--from", date_at(batch, AT_FIRST));
        add_date(options, "--to", date_at(batch, AT_LAST));
        return JOB_REFRESH;
    }
    add_date(options, "--today", today_of(batch, cube));
    if (date_at(batch, AT_UNTIL) == NO_DATE)
        return JOB_ARCHIVE;
    add_date(options, "--from", date_at(batch, AT_FROM));
    add_date(options, "--to", date_at(batch, AT_TO));
    g_autofree char *days = g_strdup_printf("--days=%d", date_at(batch, AT_UNTIL) - date_at(batch, AT_TODAY));
    g_strv_builder_add(options, days);
    return JOB_RESTORE;
}

bool retry_plan(Catalog *catalog, const Model *model, const char *batch, Retry *retry, GError **error)
{
    int64_t id;
    if (!batch_log_parse_id(batch, &id, error))
        return false;
    g_auto(Rows) rows = catalog_rows(catalog, BATCH_SQL, BIND(INTEGER(id)));
    if (!rows_next(&rows))
        return rows_finish(&rows, error) && batch_log_refuse_unknown(id, error);
    const CubeModel *cube =
        check_retryable(&rows, id, error) ? model_cube(model, rows_text(&rows, AT_CUBE), error) : NULL;
    if (!cube)
        return false;
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    JobKind job = spell_job(&rows, cube, options);
    *retry = (Retry){cube, job, g_strv_builder_end(options)};
    return job == JOB_REFRESH || cube->keep ||
           refuse(id, "its cube no longer has `keep:`", "put it back in daybook.yaml", error);
}
