#include "mart/job/access.h"

#include "mart/feed/ready.h"

const Database *access_database(Job *job, const SourceSetting *source, GError **error)
{
    Database *database = g_hash_table_lookup(job->databases, source);
    if (!database && (database = database_of_source(job->model, source, job->options->stop, error)))
        g_hash_table_insert(job->databases, (void *)source, database);
    return database;
}

bool access_has_given_up(const Job *job, const Feed *feed)
{
    return g_hash_table_contains(job->given_up, feed);
}

static bool is_loaded(const Job *job, Date date)
{
    g_autoptr(GPtrArray) stored = job_stored(job, date);
    return stored->len > 0;
}

/* A new date fails with its delivery. A loaded one can still take the corrections of other feeds. Returns
 * whether the date was counted as failed. */
static bool stop_delivery(Job *job, Delivery *delivery)
{
    Date date = delivery->first;
    delivery->state = DELIVERY_PARTIAL;
    delivery->answer = ANSWER_FAILED;
    if (delivery->is_base || is_loaded(job, date) || !feed_is_due(delivery->feed, date))
        return false;
    job_day(job, date, NULL)->failed = true;
    return true;
}

bool access_give_up(Job *job, const Feed *feed, const SourceSetting *unreachable, const GError *failure,
                    GError **error)
{
    if (failure->code == DAYBOOK_ERROR_MODEL) {
        g_propagate_error(error, g_error_copy(failure));
        return false;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, true);
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        Feed *other = job->cube->feeds->pdata[i];
        bool needs =
            unreachable && (other->query.source == unreachable || other->ready.source == unreachable);
        if ((needs || other == feed) && g_hash_table_add(job->given_up, other))
            g_ptr_array_add(names, other->name);
    }
    if (names->len == 0)
        return true;

    Date first = DATE_MAX, last = NO_DATE;
    bool is_counted = false;
    for (guint i = 0; i < job->deliveries->all->len; i++) {
        Delivery *delivery = job->deliveries->all->pdata[i];
        if (!feed_is_fetched(delivery->feed) || delivery->state != DELIVERY_PENDING ||
            !access_has_given_up(job, delivery->feed) || !stop_delivery(job, delivery))
            continue;
        is_counted = true;
        first = MIN(first, delivery->first);
        last = MAX(last, delivery->first);
    }
    job->summary->failed += !is_counted;

    g_autofree char *feeds = g_strjoinv(", ", (char **)names->pdata);
    g_autoptr(GError) problem = g_error_copy(failure);
    g_prefix_error(&problem, "%s %s: ", names->len > 1 ? "feeds" : "feed", feeds);
    if (!error_get_hint(problem))
        error_hint(&problem, "the next `daybook refresh` tries again");
    journal_problem(job->journal, OUTCOME_FAILED, is_counted ? first : NO_DATE, last, problem);
    return true;
}

void ready_asker_clear(ReadyAsker *asker)
{
    g_clear_pointer(&asker->db, db_close);
}

bool access_ask_ready(ReadyAsker *asker, Date date, bool *is_ready, GError **error)
{
    Job *job = asker->job;
    const Feed *feed = asker->feed;
    const SourceSetting *source = feed->ready.source;
    *is_ready = !source || !feed_is_due(feed, date) || job_accepts_by_name(job);
    if (*is_ready || access_has_given_up(job, feed))
        return true;

    g_autoptr(GError) failure = NULL;
    Db *db = asker->borrowed && source == feed->query.source ? asker->borrowed : asker->db;
    if (!db) {
        const Database *database = access_database(job, source, &failure);
        db = asker->db = database ? db_connect(database, &failure) : NULL;
    }
    if (db && ready_ask(db, feed, date, is_ready, &failure))
        return true;
    return access_give_up(job, feed, !db || failure->code == DAYBOOK_ERROR_UNREACHABLE ? source : NULL,
                          failure, error);
}

void access_wait(Job *job, const Feed *feed, Date date)
{
    Day *day = job_day(job, date, NULL);
    if (access_has_given_up(job, feed)) {
        day->failed = true;
        return;
    }
    if (day->waiting)
        return;
    day->waiting = true;
    DateText text = date_text(date);
    g_autoptr(GError) reason = NULL;
    error_set(&reason, DAYBOOK_ERROR_INPUT, "%s waits for the feed %s, whose `ready` query says no",
              text.text, feed->name);
    error_hint(&reason, "to take it as it is, run `daybook refresh --accept --from %s --to %s`", text.text,
               text.text);
    journal_problem(job->journal, OUTCOME_WAITING, date, date, reason);
}
