#include "mart/job/shifts.h"

#include "mart/job/checking.h"
#include "mart/job/fetching.h"
#include "mart/job/review.h"
#include "mart/job/withheld.h"

/* The staged parts of the feed that have not been looked at, and the stored ones that they replace. */
static void gather_changes(Job *job, const Feed *feed, GPtrArray *before, GPtrArray *after)
{
    for (GTreeNode *node = g_tree_node_first(job->agenda); node; node = g_tree_node_next(node)) {
        const Day *day = g_tree_node_value(node);
        Delivery *delivery = deliveries_of_date(job->deliveries, feed, day->date);
        Part *staged = delivery ? parts_find(day->staged, feed->name, delivery->input->name) : NULL;
        if (!staged || delivery->is_traced)
            continue;
        delivery->is_traced = true;
        g_ptr_array_add(after, part_ref(staged));
        g_ptr_array_extend_and_steal(before, job_stored_of_feed(job, feed, day->date));
    }
}

/* The feed's stored parts, but for those that this job has fetched and is done with. */
static GPtrArray *find_candidates(const Job *job, const Feed *feed)
{
    GPtrArray *candidates = parts_new();
    const GPtrArray *all = publisher_parts(job->publisher);
    for (guint i = 0; i < all->len; i++) {
        Part *part = all->pdata[i];
        const Delivery *delivery = deliveries_of_date(job->deliveries, feed, part->date);
        if (delivery && g_str_equal(part->feed, feed->name) && !part_is_lost(part) &&
            !(delivery->is_traced && !delivery->n_open && delivery->state != DELIVERY_PARTIAL))
            g_ptr_array_add(candidates, part_ref(part));
    }
    return candidates;
}

static bool recheck(Job *job, const Feed *feed, const GArray *matches, GError **error)
{
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    for (guint i = 0; i < matches->len; i++) {
        Delivery *delivery = deliveries_of_date(job->deliveries, feed, g_array_index(matches, Match, i).date);
        if (delivery->state == DELIVERY_LOADED && !delivery->was_fetched)
            g_ptr_array_add(suspects, delivery);
    }
    return checking_stamp(job, suspects, error);
}

/* What the date has now stays, so any of its events may be one that has moved. */
static bool withhold_all(Job *job, Delivery *delivery, GError **error)
{
    g_autoptr(GPtrArray) stored = job_stored_of_feed(job, delivery->feed, delivery->first);
    g_autoptr(GPtrArray) none = parts_new();
    delivery->is_withheld = true;
    return withheld_note(job, delivery->first, stored, none, error);
}

/* A source that is purged loses its oldest dates first. */
static bool is_gap(const Job *job, const Delivery *emptied)
{
    for (guint i = 0; i < job->deliveries->all->len; i++) {
        const Delivery *other = job->deliveries->all->pdata[i];
        if (other->feed == emptied->feed && other->first < emptied->first && other->answer == ANSWER_GIVEN &&
            other->source_rows > 0)
            return true;
    }
    return false;
}

/* No rows remove nothing, so only the user can say that they have moved. */
static bool review_emptied(Job *job, Delivery *delivery, const Match *match, GError **error)
{
    Date date = delivery->first;
    g_autoptr(GPtrArray) stored = job_stored_of_feed(job, delivery->feed, date);
    if (!is_gap(job, delivery) && 2 * match->unique < parts_rows(stored))
        return true;
    delivery->is_withheld = true;
    if (job->options->accept) {
        if (job_covers(job, date))
            parts_add_all(job_day(job, date, NULL)->withdrawn, stored);
        return true;
    }
    g_autoptr(GError) reason = NULL;
    error_set(&reason, DAYBOOK_ERROR_INPUT,
              "%s is held: %s now has no rows, where it had %" G_GINT64_FORMAT
              ", and the feed has such rows on another date",
              date_text(date).text, delivery->input->name, parts_rows(stored));
    error_hint(&reason, "if they have moved, run `daybook refresh --accept`; to keep both, add `--from %s`",
               date_text(date + 1).text);
    job_day(job, date, NULL)->held = true;
    journal_problem(job->journal, OUTCOME_HELD, date, date, reason);
    return withhold_all(job, delivery, error);
}

static bool has_changed(const Job *job, const Delivery *delivery)
{
    g_autoptr(GPtrArray) stored = job_stored_of_feed(job, delivery->feed, delivery->first);
    return delivery->recorded ? checking_has_changed(delivery) : delivery->source_rows != parts_rows(stored);
}

static bool follow(Job *job, Delivery *delivery, const Match *match, GError **error)
{
    Date date = delivery->first;
    if (delivery->is_withheld)
        return true;
    if (delivery->answer == ANSWER_GIVEN && delivery->source_rows == 0)
        return review_emptied(job, delivery, match, error);
    if (!delivery->was_fetched && delivery->answer != ANSWER_FAILED && !has_changed(job, delivery))
        return true;
    if (!delivery->was_fetched && delivery->answer == ANSWER_GIVEN && job_covers(job, date)) {
        delivery->state = DELIVERY_PENDING;
        if (!fetching_read(job, delivery, error))
            return false;
    }
    const Day *day = g_tree_lookup(job->agenda, &date);
    bool is_staged = day && parts_find(day->staged, delivery->feed->name, delivery->input->name);
    bool is_same = delivery->was_fetched && delivery->state != DELIVERY_PARTIAL && !(day && day->failed);
    return is_staged || is_same || withhold_all(job, delivery, error);
}

/* Sets `has_news` if there was anything to look at. */
static bool trace(Job *job, const Feed *feed, bool *has_news, GError **error)
{
    g_autoptr(GPtrArray) before = parts_new();
    g_autoptr(GPtrArray) after = parts_new();
    gather_changes(job, feed, before, after);
    if (after->len == 0)
        return true;
    *has_news = true;
    g_autoptr(GPtrArray) candidates = find_candidates(job, feed);
    g_autoptr(GArray) matches = withheld_find_gained(job, before, after, candidates, error);
    if (!matches || !recheck(job, feed, matches, error))
        return false;
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        if (!follow(job, deliveries_of_date(job->deliveries, feed, match->date), match, error))
            return false;
        if (g_tree_lookup(job->agenda, &match->date))
            job->bound_until = MAX(job->bound_until, MAX(match->date, match->gained_until));
    }
    return true;
}

/* A date may be reviewed before the one that its events come from, so that one's review is tried out first.
 * One that is stopped may stop another. */
static bool withhold_stopped(Job *job, GError **error)
{
    for (bool has_news = true; has_news;) {
        has_news = false;
        for (GTreeNode *node = g_tree_node_first(job->agenda); node; node = g_tree_node_next(node)) {
            Day *day = g_tree_node_value(node);
            if (day->date > job->bound_until || day->is_withheld || day->staged->len == 0)
                continue;
            g_autoptr(GPtrArray) before = job_stored(job, day->date);
            g_autoptr(GPtrArray) after = job_stored(job, day->date);
            if (before->len == 0 || review_would_pass(job, day))
                continue;
            has_news = day->is_withheld = true;
            parts_put_all(after, day->staged);
            if (!withheld_note(job, day->date, before, after, error))
                return false;
        }
    }
    return true;
}

bool shifts_review(Job *job, GError **error)
{
    bool has_any = false;
    for (bool has_news = job->cube->kind == CUBE_EVENTS; has_news; has_any |= has_news) {
        has_news = false;
        for (guint i = 0; i < job->cube->feeds->len; i++) {
            const Feed *feed = job->cube->feeds->pdata[i];
            if (feed_is_fetched(feed) && !trace(job, feed, &has_news, error))
                return false;
        }
    }
    return !has_any || withhold_stopped(job, error);
}
