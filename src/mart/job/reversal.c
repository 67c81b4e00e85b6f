#include "mart/job/reversal.h"

#include "mart/catalog_sql.h"
#include "mart/collector.h"
#include "mart/job/carry.h"
#include "mart/job/review.h"
#include "mart/model_change.h"

void reversal_clear(Reversal *reversal)
{
    g_clear_pointer(&reversal->changes, g_array_unref);
    g_clear_pointer(&reversal->parts, g_ptr_array_unref);
    /* The next refresh collects whatever this leaves. */
    if (reversal->job) {
        g_clear_pointer(&reversal->job->lookups, lookups_free);
        g_clear_pointer(&reversal->job->loader, loader_close);
        collect_all(reversal->job->catalog, reversal->job->cube, NULL);
    }
    g_clear_pointer(&reversal->job, job_close);
    g_free(reversal->title);
}

bool reversal_open(Reversal *reversal, const Model *model, const CubeModel *cube, GError **error)
{
    reversal->options.from = DATE_MIN;
    reversal->options.to = DATE_MAX;
    reversal->changes = changes_new();
    Job *job = reversal->job = job_open(model, cube, &reversal->options, &reversal->summary, error);
    if (!job || !job_start_publisher(job, error))
        return false;
    reversal->parts = parts_between(publisher_parts(job->publisher), DATE_MIN, DATE_MAX);
    return true;
}

bool reversal_refuse(const Reversal *reversal, GError **error, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(error, DAYBOOK_ERROR_FAILED, "cannot %s: %s", reversal->title, reason);
    return error_hint(error, "%s", hint);
}

/* Else it would have to rebuild every date, or publish half a cube. */
bool reversal_check_model(Reversal *reversal, GError **error)
{
    g_autoptr(GArray) dates = parts_dates(reversal->parts);
    for (guint i = 0; i < dates->len; i++)
        if (review_needs_mending(reversal->job, g_array_index(dates, Date, i)))
            return reversal_refuse(reversal, error, "run `daybook refresh` first",
                                   "%s is not built for today's model", reversal->job->cube->name);
    return change_check_names(reversal->job->catalog, reversal->job->cube, reversal->parts, error) &&
           job_start_loader(reversal->job, error);
}

static Change *change_of(const Reversal *reversal, Date date)
{
    for (guint i = 0; i < reversal->changes->len; i++)
        if (g_array_index(reversal->changes, Change, i).date == date)
            return &g_array_index(reversal->changes, Change, i);
    return NULL;
}

/* A day off cannot stay without the rows that it carries. */
static bool has_lost_original(const Reversal *reversal, const GPtrArray *before, const GPtrArray *after)
{
    for (guint i = 0; i < before->len; i++) {
        const Part *part = before->pdata[i];
        if (!change_of(reversal, part->carried_from))
            continue;
        g_autoptr(GPtrArray) originals = parts_delivered_by(reversal->parts, part->feed, part->carried_from);
        bool is_replaced = false;
        for (guint k = 0; k < after->len; k++)
            is_replaced |=
                after->pdata[k] != part && g_str_equal(((Part *)after->pdata[k])->feed, part->feed);
        if (originals->len == 0 && !is_replaced)
            return true;
    }
    return false;
}

static bool plan_follower(Reversal *reversal, Date date, GError **error)
{
    g_autoptr(GPtrArray) before = parts_between(reversal->parts, date, date);
    g_autoptr(GPtrArray) after = parts_between(reversal->parts, date, date);
    if (!carry_update(reversal->job, reversal->parts, date, before, after, error))
        return false;
    if (has_lost_original(reversal, before, after))
        g_ptr_array_set_size(after, 0);
    g_autoptr(GPtrArray) come = parts_without(after, before);
    if (come->len == 0 && after->len == before->len)
        return true;
    if (!change_of(reversal, date)) {
        Change follower = {date, parts_new(), .is_follower = true};
        g_array_append_val(reversal->changes, follower);
    }
    Change *change = change_of(reversal, date);
    g_ptr_array_set_size(change->parts, 0);
    parts_add_all(change->parts, after);
    parts_replace_date(reversal->parts, date, after);
    return true;
}

/* The days off that carry the rows of an undone date change with it. */
static bool plan_followers(Reversal *reversal, GError **error)
{
    Date last = g_array_index(reversal->changes, Change, reversal->changes->len - 1).date;
    for (Date date = g_array_index(reversal->changes, Change, 0).date;
         date <= last || carry_reaches(reversal->job, last, date); date++)
        if (!plan_follower(reversal, date, error))
            return false;
    g_array_sort(reversal->changes, date_compare);
    return true;
}

static bool check_open(const Reversal *reversal, GError **error)
{
    const Job *job = reversal->job;
    Date first = g_array_index(reversal->changes, Change, 0).date;
    return first > job->closed_through || job->options->accept ||
           reversal_refuse(reversal, error, "to change it all the same, add --accept", "%s is closed",
                           date_text(first).text);
}

static char *describe_batch(const Reversal *reversal, GError **error)
{
    g_auto(Rows) rows = catalog_rows(reversal->job->catalog,
                                     "SELECT cube || ': batch ' || id || ' ' || description FROM batches"
                                     " WHERE cube = ? ORDER BY id DESC LIMIT 1",
                                     BIND(TEXT(reversal->job->cube->name)));
    g_autofree char *line = rows_next(&rows) ? g_strdup(rows_text(&rows, 0)) : NULL;
    return rows_finish(&rows, error) ? g_steal_pointer(&line) : NULL;
}

bool reversal_complete(Reversal *reversal, GError **error)
{
    return plan_followers(reversal, error) && check_open(reversal, error);
}

char *reversal_publish(Reversal *reversal, GError **error)
{
    Job *job = reversal->job;
    if (!publisher_undo(job->publisher, job->loader, reversal->changes, &reversal->undoing, error))
        return NULL;
    g_autofree char *line = describe_batch(reversal, error);
    return line && job_settle(job, error) ? g_steal_pointer(&line) : NULL;
}
