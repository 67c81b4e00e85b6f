#include "mart/job/holds.h"

#include "mart/job/asking.h"
#include "model/names.h"

#include <string.h>

enum {
    SHRINK_ROWS = 100, /* a feed may lose this many rows, or one in SHRINK_SHARE */
    SHRINK_SHARE = 10,
};

static const char *origin_of_feed(const Feed *feed)
{
    return feed->files ? feed->files : feed->replica ? feed->replica->name : feed->query.source->name;
}

/* -1 if the feed has no part there. */
static int64_t rows_of_feed(const GPtrArray *parts, const Feed *feed)
{
    int64_t rows = -1;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (g_str_equal(part->feed, feed->name))
            rows = MAX(rows, 0) + part->rows;
    }
    return rows;
}

/* Events need not happen every day. So a feed of them that is one file has delivered all that there is, and
 * one whose files are not named by date has delivered everything before its latest date. */
static bool has_passed(const Job *job, const Feed *feed, Date date)
{
    if (feed_is_fetched(feed))
        return asking_found_no_events(job, feed, date);
    if (job->cube->kind != CUBE_EVENTS || input_pattern_is_dated(feed->files))
        return false;
    for (guint i = 0; i < job->deliveries->all->len; i++) {
        const Delivery *delivery = job->deliveries->all->pdata[i];
        const GArray *dates = delivery->dates;
        if (delivery->feed != feed)
            continue;
        if (dates ? !strpbrk(feed->files, "*?[") ||
                        (dates->len && g_array_index(dates, Date, dates->len - 1) > date)
                  : delivery->first > date)
            return true;
    }
    g_autoptr(GPtrArray) later = parts_between(publisher_parts(job->publisher), date, DATE_MAX);
    return rows_of_feed(later, feed) >= 0;
}

bool hold_report_late(const Job *job, const Feed *feed, Date date, GError **error)
{
    DateText day = date_text(date);
    Date due = calendar_due_before(&feed->calendar, date);
    g_autofree char *carried =
        due == NO_DATE ? g_strdup("")
                       : g_strconcat(", to carry forward its rows of ", date_text(due).text, NULL);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s waits for the feed %s (%s)%s", day.text, feed->name,
              origin_of_feed(feed), carried);
    const char *other_way = feed->files ? ""
                            : feed->replica
                                ? "for the dates before the replica began, give the feed a `from`; "
                            : date < job->start ? "move the cube's `start` back, or "
                            : job->cube->kind == CUBE_EVENTS && !feed->ready.sql
                                ? "a `ready` query tells a day without events from a late one; "
                                : "";
    return error_hint(error, "%sif nothing will come, run `daybook refresh --accept --from %s --to %s`",
                      other_way, day.text, day.text);
}

static bool is_expected(const Job *job, const Feed *feed, Date date)
{
    return feed_is_due(feed, date) ||
           (job->cube->kind == CUBE_SNAPSHOTS && calendar_due_before(&feed->calendar, date) != NO_DATE);
}

bool hold_check_delivered(const Job *job, Date date, const GPtrArray *parts, GError **error)
{
    for (guint i = 0; i < job->cube->feeds->len && !job_accepts_by_name(job); i++) {
        const Feed *feed = job->cube->feeds->pdata[i];
        if (is_expected(job, feed, date) && rows_of_feed(parts, feed) < 0 && !has_passed(job, feed, date))
            return hold_report_late(job, feed, date, error);
    }
    return true;
}

bool hold_check_span(const Job *job, GPtrArray *parts, GError **error)
{
    for (guint i = parts->len; i-- > 0;) {
        const Part *part = parts->pdata[i];
        const Feed *feed = name_find(job->cube->feeds, part->feed);
        if (!feed || calendar_spans(&feed->calendar, part->date))
            continue;
        if (job->options->accept || part->carried_from != NO_DATE) {
            g_ptr_array_remove_index(parts, i);
            continue;
        }
        error_set(error, DAYBOOK_ERROR_INPUT, "%s is held: it has rows of the feed %s, but is %s",
                  date_text(part->date).text, feed->name,
                  part->date < feed->calendar.from ? "before its `from`" : "after its `until`");
        return error_hint(
            error, "change that date in the model, or run `daybook refresh --accept` to remove the rows");
    }
    return true;
}

/* Such rows passed the rule, or were accepted, on their own date. */
static bool is_carried_from_loaded(const Job *job, const GPtrArray *parts, const Feed *feed)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part->carried_from == NO_DATE || !g_str_equal(part->feed, feed->name))
            continue;
        g_autoptr(GPtrArray) originals = job_stored_of_feed(job, feed, part->carried_from);
        return originals->len > 0;
    }
    return false;
}

static bool has_shrunk(int64_t was, int64_t is)
{
    return was > 0 && (is == 0 || (was - is > SHRINK_ROWS && (was - is) * SHRINK_SHARE > was));
}

/* The parts of the latest loaded date before this one. */
static GPtrArray *previous_parts(const Job *job, Date date)
{
    g_autoptr(GPtrArray) earlier = parts_between(publisher_parts(job->publisher), DATE_MIN, date - 1);
    if (earlier->len == 0 || job->cube->kind == CUBE_EVENTS)
        return parts_new();
    return job_stored(job, ((const Part *)earlier->pdata[earlier->len - 1])->date);
}

bool hold_check_size(const Job *job, Date date, const GPtrArray *before, const GPtrArray *after,
                     GError **error)
{
    g_autoptr(GPtrArray) previous = previous_parts(job, date);
    for (guint i = 0; i < job->cube->feeds->len && !job->options->accept; i++) {
        const Feed *feed = job->cube->feeds->pdata[i];
        int64_t rows = rows_of_feed(after, feed);
        int64_t stored = rows_of_feed(before, feed);
        int64_t earlier = rows_of_feed(previous, feed);
        /* A fall from the date before that is already stored was accepted then. */
        bool against_earlier = has_shrunk(earlier, rows) && (stored < 0 || !has_shrunk(earlier, stored));
        bool against_stored = has_shrunk(stored, rows);
        if (rows < 0 || !(against_stored || against_earlier) || is_carried_from_loaded(job, after, feed))
            continue;
        g_autofree char *when =
            against_stored
                ? g_strdup("as loaded")
                : g_strconcat("on ", date_text(((const Part *)previous->pdata[0])->date).text, NULL);
        error_set(error, DAYBOOK_ERROR_INPUT,
                  "%s is held: the feed %s (%s) has shrunk to %" G_GINT64_FORMAT
                  " rows, from %" G_GINT64_FORMAT " %s",
                  date_text(date).text, feed->name, origin_of_feed(feed), rows,
                  against_stored ? stored : earlier, when);
        return error_hint(error, "the %s may be incomplete; if it is right, run `daybook refresh --accept`",
                          feed->files ? "file" : "table");
    }
    return true;
}

static bool has_equal_rows(const Part *a, const Part *b)
{
    return a && b && a->rows && a->rows == b->rows && a->digest == b->digest;
}

/* One of the two may have grown since it was copied. Then they agree on an earlier date, or the copy is what
 * the other was. Two that are stored equal were accepted, and are only being read again. */
static bool is_copy(const Part *staged, const Part *staged_was, const Part *other, const GPtrArray *before,
                    const char *original)
{
    if (has_equal_rows(staged, other) || g_strcmp0(original, other->input) == 0)
        return !has_equal_rows(staged_was, parts_find(before, other->feed, other->input));
    return !staged_was && !other->id && other->rows > staged->rows &&
           has_equal_rows(staged, parts_find(before, other->feed, other->input));
}

bool hold_check_copy(const Job *job, const Part *staged, const GPtrArray *before, const GPtrArray *after,
                     GError **error)
{
    Delivery *delivery = deliveries_get(job->deliveries, staged->feed, staged->input);
    const Part *staged_was = parts_find(before, staged->feed, staged->input);
    for (guint i = 0; i < after->len && job->key->len == 0 && !job->options->accept; i++) {
        const Part *other = after->pdata[i];
        if (other == staged || !is_copy(staged, staged_was, other, before, delivery->original))
            continue;
        g_free(delivery->original);
        delivery->original = g_strdup(other->input);
        error_set(error, DAYBOOK_ERROR_INPUT, "%s is held: %s repeats rows of %s",
                  date_text(staged->date).text, staged->input, other->input);
        return error_hint(error,
                          "remove the copy; to count the rows of both, run `daybook refresh --accept`");
    }
    return true;
}

bool hold_lookalike(const Part *gone, const Part *heir, int64_t shared, GError **error)
{
    error_set(error, DAYBOOK_ERROR_INPUT,
              "%s is held: %s repeats %" G_GINT64_FORMAT " of the %" G_GINT64_FORMAT
              " rows that came from %s, which no longer has them",
              date_text(gone->date).text, heir->input, shared, gone->rows, gone->input);
    return error_hint(error, "if it replaces them, run `daybook refresh --accept`; to load both, put %s back",
                      gone->input);
}
