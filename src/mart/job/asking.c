#include "mart/job/asking.h"

#include "mart/catalog_sql.h"
#include "mart/gaps.h"
#include "mart/job/carry.h"
#include "mart/job/checking.h"
#include "mart/job/holds.h"

static Date start_of_look_back(const Job *job)
{
    return MAX(job->options->today - job->cube->look_back, DATE_MIN);
}

/* After an outage, that includes the dates which the first run that was missed would have rechecked. */
static bool is_looked_back_on(const Job *job, Date date)
{
    const GPtrArray *parts = publisher_parts(job->publisher);
    Date newest = parts->len ? ((const Part *)parts->pdata[parts->len - 1])->date : DATE_MIN;
    return job_has_range(job) || date >= start_of_look_back(job) ||
           (date <= newest && date >= newest + 2 - job->cube->look_back);
}

/* The first date that a feed in a database was seen to have, or could not be asked for. */
static bool find_first_known(const Job *job, Date *first, GError **error)
{
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        const Feed *feed = job->cube->feeds->pdata[i];
        int64_t date = *first;
        if (feed_is_fetched(feed) &&
            !catalog_integer(
                job->catalog,
                "SELECT min(date) FROM (SELECT ?3 AS date UNION ALL"
                " SELECT CAST(dates AS INTEGER) FROM inputs WHERE cube = ?1 AND feed = ?2 AND dates <> ''"
                " UNION ALL SELECT date FROM parts WHERE cube = ?1 AND feed = ?2 AND died IS NULL)",
                BIND(TEXT(job->cube->name), TEXT(feed->name), INTEGER(*first)), &date, error))
            return false;
        *first = (Date)date;
    }
    return true;
}

static void note_bounds(const Job *job)
{
    const RefreshOptions *options = job->options;
    if (options->from != DATE_MIN && options->from < job->start)
        journal_notice(job->journal, "no database is asked for the dates before the cube's start, %s",
                       date_text(job->start).text);
    if ((options->to == DATE_MAX ? options->from : options->to) >= options->today)
        journal_notice(job->journal, "no database is asked for %s or later, unless --today is after it",
                       date_text(options->today).text);
}

bool asking_find_dates(Job *job, Date *first, Date *last, GError **error)
{
    const GPtrArray *parts = publisher_parts(job->publisher);
    *last = job->options->today - 1;
    *first = start_of_look_back(job);
    if (parts->len)
        *first = MIN(*first, ((const Part *)parts->pdata[parts->len - 1])->date + 1);
    if (job->options->from != DATE_MIN)
        *first = MIN(*first, job->options->from);
    if (!find_first_known(job, first, error))
        return false;
    job->start = job->cube->start == NO_DATE ? *first : job->cube->start;

    Date earliest = *first = MIN(*first, job->start);
    bool has_database = false;
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        const Feed *feed = job->cube->feeds->pdata[i];
        Date due = calendar_due_before(&feed->calendar, earliest);
        *first = due == NO_DATE ? *first : MIN(*first, due);
        has_database |= feed_is_fetched(feed);
    }
    if (has_database)
        note_bounds(job);
    return true;
}

/* Whether the mart has the feed's rows of the date from elsewhere: from files, or a source of another name.
 */
static bool is_inherited(const Job *job, const Delivery *delivery)
{
    g_autoptr(GPtrArray) own = job_stored_of_feed(job, delivery->feed, delivery->first);
    for (guint i = 0; i < own->len; i++)
        if (!schema_serves_feeds(((const Part *)own->pdata[i])->schema, job->schema) ||
            part_is_lost(own->pdata[i]))
            return false;
    return own->len && !delivery->former;
}

static void plan_date(const Job *job, Delivery *delivery)
{
    Date date = delivery->first;
    /* What was only carried from has not been loaded. */
    if (delivery->checksum)
        g_clear_pointer(&delivery->recorded, g_free);
    bool is_missing = !delivery->recorded && !is_inherited(job, delivery);
    bool is_rechecked = is_looked_back_on(job, date);
    bool is_asked =
        (is_rechecked ? job_covers(job, date) && date >= job->frozen_before : job_revisits(job, date)) &&
        date >= job->start && (is_missing || (is_rechecked && !job->options->missing));
    delivery->state = is_asked ? DELIVERY_PENDING : DELIVERY_LOADED;
    delivery->checksum = 0;
}

static bool has_carried(const Job *job, const Feed *feed, Date date)
{
    g_autoptr(GPtrArray) stored = job_stored(job, date);
    for (guint i = 0; i < stored->len; i++) {
        const Part *part = stored->pdata[i];
        if (g_str_equal(part->feed, feed->name) && !part_is_lost(part))
            return true;
    }
    return false;
}

static bool is_base(const Job *job, const Delivery *delivery, Date first_asked)
{
    g_autoptr(GPtrArray) own = job_stored_of_feed(job, delivery->feed, delivery->first);
    return job->cube->kind == CUBE_SNAPSHOTS && job->cube->feeds->len > 1 && own->len == 0 &&
           first_asked < job->options->today && job_covers(job, first_asked) &&
           calendar_due_before(&delivery->feed->calendar, first_asked) == delivery->first;
}

/* It is needed while a day off after it is missing, and is rechecked with them. */
static void plan_base(const Job *job, Delivery *delivery, Date first_asked)
{
    const Feed *feed = delivery->feed;
    bool is_missing = delivery->checksum != carry_checksum(job->cube), is_rechecked = false;
    for (Date date = first_asked; date < job->options->today && job_covers(job, date) &&
                                  calendar_due_before(&feed->calendar, date) == delivery->first;
         date++) {
        is_missing |= !has_carried(job, feed, date) && job_expects(job, date);
        is_rechecked |= is_looked_back_on(job, date);
    }
    if (is_missing)
        g_clear_pointer(&delivery->recorded, g_free);
    delivery->is_base = true;
    delivery->checksum = carry_checksum(job->cube);
    delivery->state =
        !delivery->recorded || (is_rechecked && !job->options->missing) ? DELIVERY_PENDING : DELIVERY_LOADED;
}

void asking_plan(Job *job)
{
    Date first_asked = MAX(job->start, job->options->from);
    for (guint i = 0; i < job->deliveries->all->len; i++) {
        Delivery *delivery = job->deliveries->all->pdata[i];
        if (!feed_is_fetched(delivery->feed))
            continue;
        if (delivery->first < first_asked && is_base(job, delivery, first_asked))
            plan_base(job, delivery, first_asked);
        else
            plan_date(job, delivery);
    }
}

static bool has_events_after(const Job *job, const Feed *feed, Date date)
{
    for (Date later = date + 1; later < job->options->today; later++) {
        const Delivery *delivery = deliveries_of_date(job->deliveries, feed, later);
        if (delivery && delivery->source_rows > 0)
            return true;
    }
    return false;
}

bool asking_found_no_events(const Job *job, const Feed *feed, Date date)
{
    const Delivery *delivery = deliveries_of_date(job->deliveries, feed, date);
    if (job->cube->kind != CUBE_EVENTS || !delivery || delivery->source_rows != 0)
        return false;
    return delivery->answer == ANSWER_NONE ||
           (delivery->answer == ANSWER_GIVEN &&
            (delivery->recorded || feed->ready.sql || has_events_after(job, feed, date)));
}

/* Whether a new date waits for the delivery, which has no rows. */
static bool is_late(const Job *job, const Delivery *delivery)
{
    Date date = delivery->first;
    g_autoptr(GPtrArray) stored = job_stored(job, date);
    return delivery->answer == ANSWER_GIVEN && delivery->source_rows == 0 && stored->len == 0 &&
           !checking_is_unchanged(delivery) && !delivery->is_base && feed_is_due(delivery->feed, date) &&
           !job_accepts_by_name(job) && !asking_found_no_events(job, delivery->feed, date);
}

bool asking_is_in_vain(const Job *job, const Delivery *delivery)
{
    Date date = delivery->first;
    g_autoptr(GPtrArray) stored = job_stored(job, date);
    bool is_carried =
        job->cube->kind == CUBE_SNAPSHOTS && calendar_due_before(&delivery->feed->calendar, date + 1) == date;
    if (stored->len || is_carried)
        return false;
    const Day *day = g_tree_lookup(job->agenda, &date);
    bool is_stopped = day && (day->failed || day->waiting);
    for (guint i = 0; i < job->cube->feeds->len && !is_stopped; i++) {
        const Delivery *other = deliveries_of_date(job->deliveries, job->cube->feeds->pdata[i], date);
        is_stopped = other && is_late(job, other);
    }
    return is_stopped;
}

static bool has_file_for(const Job *job, const Feed *feed, Date date)
{
    for (guint i = 0; i < job->deliveries->all->len; i++) {
        const Delivery *delivery = job->deliveries->all->pdata[i];
        if (delivery->feed == feed && delivery_may_hold(delivery, date))
            return true;
    }
    return false;
}

bool asking_puts_off(Job *job, const Delivery *delivery)
{
    Date date = delivery->first;
    if (!job->options->missing || job->options->accept || job->cube->kind != CUBE_SNAPSHOTS ||
        date != delivery->last || calendar_due_before(&delivery->feed->calendar, date + 1) == date)
        return false;
    g_autoptr(GPtrArray) stored = job_stored(job, date);
    if (stored->len || asking_is_in_vain(job, delivery))
        return stored->len == 0;
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        const Feed *feed = job->cube->feeds->pdata[i];
        if (feed_is_fetched(feed) || !feed_is_due(feed, date) || has_file_for(job, feed, date))
            continue;
        g_autoptr(GError) reason = NULL;
        hold_report_late(job, feed, date, &reason);
        job_day(job, date, NULL)->waiting = true;
        journal_problem(job->journal, OUTCOME_WAITING, date, date, reason);
        return true;
    }
    return false;
}

static bool has_any_rows(const Job *job, Date date)
{
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        const Delivery *delivery = deliveries_of_date(job->deliveries, job->cube->feeds->pdata[i], date);
        if (delivery && delivery->source_rows > 0)
            return true;
    }
    return false;
}

/* The look-back may reach further back than the sources do. */
static bool is_before_the_book(const Job *job, Date date)
{
    const GPtrArray *parts = publisher_parts(job->publisher);
    return job->cube->start == NO_DATE && parts->len && date < ((const Part *)parts->pdata[0])->date &&
           !has_any_rows(job, date);
}

static void settle_empty(Job *job, Delivery *delivery)
{
    Date date = delivery->first;
    g_autoptr(GError) reason = NULL;
    if (!is_late(job, delivery)) {
        delivery->state = delivery->is_base ? DELIVERY_PARTIAL : DELIVERY_STAGED;
    } else if (!is_before_the_book(job, date) && !journal_has_problem(job->journal, date)) {
        hold_report_late(job, delivery->feed, date, &reason);
        job->summary->waiting += !gaps_hold(job->gaps, date);
        journal_problem(job->journal, OUTCOME_WAITING, date, date, reason);
    }
}

/* A date that was left behind must still be asked for once the look-back has passed it. Of the new ones, the
 * first is enough, since later runs start there. */
static bool should_keep_asking(const Delivery *delivery, bool is_first)
{
    if (delivery->is_base || delivery->dates)
        return false;
    if (delivery->recorded)
        return delivery->was_fetched || (*delivery->input->stamp && checking_has_changed(delivery));
    return is_first && delivery->answer != ANSWER_NOT_READY;
}

bool asking_finish(Job *job, GError **error)
{
    const Feed *kept = NULL;
    for (guint i = 0; i < job->deliveries->all->len; i++) {
        Delivery *delivery = job->deliveries->all->pdata[i];
        if (!feed_is_fetched(delivery->feed) || delivery->state != DELIVERY_PARTIAL)
            continue;
        if (delivery->answer == ANSWER_GIVEN && delivery->source_rows == 0) {
            /* One that was staged had rows in the mart, and its review stands. */
            if (!delivery->dates)
                settle_empty(job, delivery);
        } else if (should_keep_asking(delivery, delivery->feed != kept)) {
            kept = delivery->feed;
            if (!deliveries_keep_asking(job->deliveries, delivery, error))
                return false;
        }
    }
    return !publisher_is_settled(job->publisher) || deliveries_record(job->deliveries, error);
}
