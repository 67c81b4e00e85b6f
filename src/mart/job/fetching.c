#include "mart/job/fetching.h"

#include "mart/feed/fetch.h"
#include "mart/job/access.h"
#include "mart/job/checking.h"
#include "mart/job/staging.h"

#include <unistd.h>

typedef struct {
    const Journal *journal;
    int64_t rows; /* as counted, which is better than any estimate */
} Expected;

static bool post_rows(int64_t rows, G_GNUC_UNUSED int64_t estimate, void *data)
{
    const Expected *expected = data;
    journal_rows(expected->journal, rows, expected->rows);
    return true;
}

static bool stamp_and_fetch(Job *job, Delivery *delivery, Pool *pool, GError **error)
{
    const Feed *feed = delivery->feed;
    Reading reading = staging_reading(job, feed);
    g_autoptr(Relation) relation =
        fetch_relation(pool_db(pool), &feed->query, &reading, delivery->first, error);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, relation);
    g_autoptr(GPtrArray) stamps = relation ? fetch_stamps(pool, one, error) : NULL;
    if (!stamps)
        return false;
    delivery_set_stamp(delivery, stamps->pdata[0]);
    if (checking_is_unchanged(delivery))
        delivery->state = DELIVERY_LOADED;
    if (delivery->state == DELIVERY_LOADED || delivery->source_rows == 0)
        return true;

    Expected expected = {job->journal, delivery->source_rows};
    ExtractOptions options = {job->loader->folder, post_rows, &expected};
    Fetched fetched;
    if (!fetch_rows(pool, relation, delivery->input->path, &options, &fetched, error))
        return false;
    g_autofree char *warning = fetched.warning;
    if (warning && g_hash_table_add(job->warned, (void *)feed))
        journal_notice(job->journal, "feed %s: %s", feed->name, warning);
    /* A source with no snapshots has changed meanwhile, so its digest is not that of these rows. */
    g_autofree char *counted = fetch_stamp_of_count(fetched.rows);
    if (fetched.rows != delivery->source_rows)
        delivery_set_stamp(delivery, counted);
    return true;
}

static void reject(Job *job, Delivery *delivery, const GError *failure)
{
    g_autoptr(GError) problem = g_error_copy(failure);
    g_prefix_error(&problem, "%s: ", delivery->input->name);
    if (!error_get_hint(problem))
        error_hint(&problem, "correct the rows in the source, or the feed's query");

    staging_reject(job, delivery, problem);
    delivery->answer = ANSWER_FAILED;
}

static bool confirm_ready(ReadyAsker *asker, Delivery *delivery, GError **error)
{
    bool is_ready;
    if (delivery->state != DELIVERY_PENDING)
        return true;
    if (!access_ask_ready(asker, delivery->first, &is_ready, error))
        return false;
    if (is_ready || delivery->state != DELIVERY_PENDING)
        return true;
    delivery->state = DELIVERY_PARTIAL;
    delivery->answer = ANSWER_NOT_READY;
    if (!delivery->is_base)
        access_wait(asker->job, delivery->feed, delivery->first);
    return true;
}

/* Leaves the delivery pending if it is to be staged. A `ready` in another source cannot share the snapshot,
 * so it must say yes both before and after. */
static bool fetch(Job *job, Delivery *delivery, GError **error)
{
    const Feed *feed = delivery->feed;
    const SourceSetting *source = feed->query.source;
    g_auto(ReadyAsker) asker = {.job = job, .feed = feed};
    bool is_elsewhere = feed->ready.source != source;
    if (is_elsewhere && !confirm_ready(&asker, delivery, error))
        return false;
    if (delivery->state != DELIVERY_PENDING)
        return true;

    g_autoptr(GError) failure = NULL;
    const Database *database = access_database(job, source, &failure);
    g_autoptr(Pool) pool = database ? fetch_open_pool(database, &feed->query, &failure) : NULL;
    if (!pool)
        return access_give_up(job, feed, source, failure, error);
    asker.borrowed = pool_db(pool);
    if (!is_elsewhere && !confirm_ready(&asker, delivery, error))
        return false;
    if (delivery->state != DELIVERY_PENDING || stamp_and_fetch(job, delivery, pool, &failure))
        return !is_elsewhere || confirm_ready(&asker, delivery, error);
    if (failure->code == DAYBOOK_ERROR_UNREACHABLE || failure->code == DAYBOOK_ERROR_MODEL)
        return access_give_up(job, feed, source, failure, error);
    reject(job, delivery, failure);
    return true;
}

bool fetching_read(Job *job, Delivery *delivery, GError **error)
{
    if (!job_start_lookups(job, error))
        return false;
    Input *input = delivery->input;
    g_free(input->path);
    input->path = loader_new_path(job->loader);
    delivery->was_fetched = true;
    bool is_read =
        fetch(job, delivery, error) && (delivery->state != DELIVERY_PENDING ||
                                        (delivery->source_rows ? staging_read(job, delivery, error)
                                                               : staging_read_nothing(job, delivery, error)));
    unlink(input->path);
    return is_read;
}
