#include "mart/job/checking.h"

#include "mart/feed/fetch.h"
#include "mart/job/access.h"
#include "mart/job/staging.h"

enum {
    DATES_IN_A_SNAPSHOT = 32 /* or the look-back. A snapshot that is held for long burdens its database */
};

bool checking_is_unchanged(const Delivery *delivery)
{
    return g_strcmp0(delivery->recorded, delivery->input->stamp) == 0 &&
           fetch_stamp_is_exact(delivery->input->stamp);
}

bool checking_has_changed(const Delivery *delivery)
{
    return g_strcmp0(delivery->recorded, delivery->input->stamp) != 0;
}

static bool give_up(Job *job, const Feed *feed, bool has_connected, const GError *failure, GError **error)
{
    bool is_unreachable = !has_connected || failure->code == DAYBOOK_ERROR_UNREACHABLE;
    return access_give_up(job, feed, is_unreachable ? feed->query.source : NULL, failure, error);
}

static GPtrArray *open_relations(const Job *job, Db *db, Delivery *const *deliveries, guint count,
                                 GError **error)
{
    const Feed *feed = deliveries[0]->feed;
    Reading reading = staging_reading(job, feed);
    g_autoptr(GPtrArray) relations = g_ptr_array_new_with_free_func((GDestroyNotify)relation_free);
    for (guint i = 0; i < count; i++) {
        Relation *relation = fetch_relation(db, &feed->query, &reading, deliveries[i]->first, error);
        if (!relation)
            return NULL;
        g_ptr_array_add(relations, relation);
    }
    return g_steal_pointer(&relations);
}

/* A query that fails on the rows of one date leaves them all to be tried one by one. */
static bool stamp_together(Job *job, Delivery *const *deliveries, guint count, GError **error)
{
    const Feed *feed = deliveries[0]->feed;
    for (guint i = 0; i < count; i++)
        deliveries[i]->answer = ANSWER_FAILED;
    if (access_has_given_up(job, feed))
        return true;
    journal_progress(job->journal, 0, 0, "rechecking the feed %s from %s", feed->name,
                     date_text(deliveries[0]->first).text);
    g_autoptr(GError) failure = NULL;
    const Database *database = access_database(job, feed->query.source, &failure);
    g_autoptr(Pool) pool = database ? fetch_open_pool(database, &feed->query, &failure) : NULL;
    g_autoptr(GPtrArray) relations =
        pool ? open_relations(job, pool_db(pool), deliveries, count, &failure) : NULL;
    g_autoptr(GPtrArray) stamps = relations ? fetch_stamps(pool, relations, &failure) : NULL;
    for (guint i = 0; stamps && i < count; i++)
        delivery_set_stamp(deliveries[i], stamps->pdata[i]);
    return stamps || (relations && failure->code != DAYBOOK_ERROR_UNREACHABLE) ||
           give_up(job, feed, pool != NULL, failure, error);
}

bool checking_stamp(Job *job, const GPtrArray *deliveries, GError **error)
{
    guint most = (guint)MAX(job->cube->look_back + 1, DATES_IN_A_SNAPSHOT);
    for (guint start = 0; start < deliveries->len; start += most)
        if (!stamp_together(job, (Delivery **)deliveries->pdata + start, MIN(most, deliveries->len - start),
                            error))
            return false;
    return true;
}

/* A query that takes :date may give the same events for a day off and for the day after it. */
static bool is_asked_on(const Feed *feed, const Db *db, Date date)
{
    return feed_is_due(feed, date) || !feed->query.sql || !db_sql_mentions(db, feed->query.sql, "date");
}

/* Counts the rows of a date that is not recorded. If only that fails, the fetch tells why. */
static bool probe(Job *job, Db *db, Delivery *delivery, GError **error)
{
    const Feed *feed = delivery->feed;
    Reading reading = staging_reading(job, feed);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Relation) relation = fetch_relation(db, &feed->query, &reading, delivery->first, &failure);
    int64_t rows = 0;
    if (!relation || !fetch_count(db, relation, &rows, &failure))
        return (relation && failure->code != DAYBOOK_ERROR_UNREACHABLE) ||
               give_up(job, feed, true, failure, error);
    g_autofree char *stamp = fetch_stamp_of_count(rows);
    delivery_set_stamp(delivery, stamp);
    g_autoptr(GPtrArray) own = job_stored_of_feed(job, feed, delivery->first);
    if (rows == 0 && own->len == 0)
        delivery->state = DELIVERY_PARTIAL;
    return true;
}

static void put_off(Job *job, Delivery *delivery)
{
    delivery->state = DELIVERY_PARTIAL;
    delivery->answer = ANSWER_NOT_READY;
    if (delivery->recorded && !checking_has_changed(delivery))
        journal_notice(job->journal, "%s is not rechecked, since its `ready` query says no",
                       delivery->input->name);
    else if (!delivery->is_base)
        access_wait(job, delivery->feed, delivery->first);
}

/* For those that may have changed, on one connection. */
static bool ask_each(Job *job, const Feed *feed, const GPtrArray *deliveries, GError **error)
{
    journal_progress(job->journal, 0, 0, "connecting to %s, for the feed %s", feed->query.source->name,
                     feed->name);
    g_autoptr(GError) failure = NULL;
    const Database *database = access_database(job, feed->query.source, &failure);
    g_autoptr(Db) db = database ? db_connect(database, &failure) : NULL;
    if (!db)
        return give_up(job, feed, false, failure, error);
    g_auto(ReadyAsker) asker = {job, feed, .borrowed = db};
    for (guint i = 0; i < deliveries->len && !access_has_given_up(job, feed); i++) {
        Delivery *delivery = deliveries->pdata[i];
        journal_progress(job->journal, 0, 0, "asking for %s", delivery->input->name);
        bool is_ready;
        if (!is_asked_on(feed, db, delivery->first))
            delivery->state = DELIVERY_LOADED;
        else if (!access_ask_ready(&asker, delivery->first, &is_ready, error) ||
                 (is_ready && !delivery->recorded && !probe(job, db, delivery, error)))
            return false;
        else if (!is_ready && !access_has_given_up(job, feed))
            put_off(job, delivery);
    }
    return true;
}

static GPtrArray *pending_of(const Job *job, const Feed *feed, bool only_recorded)
{
    GPtrArray *pending = g_ptr_array_new();
    for (guint i = 0; i < job->deliveries->all->len; i++) {
        Delivery *delivery = job->deliveries->all->pdata[i];
        if (delivery->feed == feed && delivery->state == DELIVERY_PENDING &&
            (delivery->recorded || !only_recorded))
            g_ptr_array_add(pending, delivery);
    }
    return pending;
}

static bool check_feed(Job *job, const Feed *feed, GError **error)
{
    g_autoptr(GPtrArray) recorded = pending_of(job, feed, true);
    if (!checking_stamp(job, recorded, error))
        return false;
    for (guint i = 0; i < recorded->len; i++) {
        Delivery *delivery = recorded->pdata[i];
        if (delivery->answer == ANSWER_GIVEN && checking_is_unchanged(delivery))
            delivery->state = DELIVERY_LOADED;
    }
    g_autoptr(GPtrArray) others = pending_of(job, feed, false);
    return others->len == 0 || ask_each(job, feed, others, error);
}

bool checking_run(Job *job, GError **error)
{
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        const Feed *feed = job->cube->feeds->pdata[i];
        if (feed_is_fetched(feed) && !check_feed(job, feed, error))
            return false;
    }
    return true;
}
