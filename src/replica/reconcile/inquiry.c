#include "replica/reconcile/inquiry.h"

#include "replica/reconcile/narrowing.h"
#include "replica/reconcile/row_filter.h"
#include "replica/report.h"

enum {
    SURE_SIGHTINGS = 3,
    SURE_WHILE_WRITTEN = 8,   /* a row that goes to and fro may be caught on its way a few times on end */
    SPARE_SIGHTINGS = 2,      /* in which a difference may still change, and then become sure */
    MOST_REMEMBERED = 500000, /* differences */
    AWAIT_SECONDS = 600,
};

/* The differences of one sighting that have been there since the first. */
typedef struct {
    GHashTable *marks; /* Difference.mark, to the number of sightings on end that have had it */
    GHashTable *keys;  /* Difference.key, to the same for its steadiest difference */
    int64_t unsure;
    unsigned nearest; /* the most sightings that an unsure one has had */
    bool is_overrun;  /* there are too many to remember */
} Recollection;

struct Inquiry {
    const Pairing *pairing;
    char *const *where;
    Buckets suspects;
    RowSorter *rows;
    int64_t source_rows;
    unsigned needed; /* sightings */
    Recollection earlier, latest;
    bool is_by_key;
};

bool follower_await(const Follower *follower, GError **error)
{
    if (replica_await(follower->home, follower->replica, AWAIT_SECONDS))
        return true;
    error_set(error, DAYBOOK_ERROR_BUSY, "the replica %s did not catch up with its source",
              follower->replica);
    return error_hint(
        error, "a change on its way cannot be told from a fault; `daybook status` shows how it stands");
}

static void recollection_clear(Recollection *recollection)
{
    g_clear_pointer(&recollection->marks, g_hash_table_unref);
    g_clear_pointer(&recollection->keys, g_hash_table_unref);
}

void inquiry_free(Inquiry *inquiry)
{
    recollection_clear(&inquiry->earlier);
    recollection_clear(&inquiry->latest);
    g_clear_pointer(&inquiry->rows, row_sorter_free);
    buckets_clear(&inquiry->suspects);
    g_free(inquiry);
}

static unsigned sightings_of(GHashTable *table, uint64_t hash)
{
    return table ? GPOINTER_TO_UINT(g_hash_table_lookup(table, GSIZE_TO_POINTER(hash))) : 0;
}

static bool remember(const Difference *difference, void *data, G_GNUC_UNUSED GError **error)
{
    Inquiry *inquiry = data;
    const Recollection *earlier = &inquiry->earlier;
    Recollection *latest = &inquiry->latest;
    if (earlier->keys && !earlier->is_overrun && !sightings_of(earlier->keys, difference->key))
        return true;
    latest->is_overrun = g_hash_table_size(latest->marks) == MOST_REMEMBERED;
    if (latest->is_overrun)
        return true;
    unsigned sightings = sightings_of(earlier->marks, difference->mark) + 1;
    g_hash_table_insert(latest->marks, GSIZE_TO_POINTER(difference->mark), GUINT_TO_POINTER(sightings));
    if (sightings > sightings_of(latest->keys, difference->key))
        g_hash_table_insert(latest->keys, GSIZE_TO_POINTER(difference->key), GUINT_TO_POINTER(sightings));
    if (sightings < inquiry->needed) {
        latest->unsure += difference->copies;
        latest->nearest = MAX(latest->nearest, sightings);
    }
    return true;
}

static bool take_stock(Inquiry *inquiry, GError **error)
{
    recollection_clear(&inquiry->earlier);
    inquiry->earlier = inquiry->latest;
    inquiry->latest = (Recollection){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL), .unsure = 0};
    return differences_walk(inquiry->rows, remember, inquiry, error);
}

static bool fetch_again(Inquiry *inquiry, char *const *where, GError **error)
{
    int64_t rows;
    g_clear_pointer(&inquiry->rows, row_sorter_free);
    g_autoptr(Sighting) sighting = sighting_open(inquiry->pairing, where, error);
    inquiry->rows = sighting ? suspects_fetch(sighting, &inquiry->suspects, &rows, error) : NULL;
    return inquiry->rows != NULL;
}

static bool look_first(Inquiry *inquiry, GError **error)
{
    g_autoptr(Sighting) sighting = sighting_open(inquiry->pairing, inquiry->where, error);
    if (!sighting || !narrow_down(sighting, &inquiry->suspects, &inquiry->source_rows, error))
        return false;
    int64_t fetched = 0;
    inquiry->rows = suspects_fetch(sighting, &inquiry->suspects, &fetched, error);
    inquiry->source_rows = MAX(inquiry->source_rows, fetched);
    return inquiry->rows != NULL;
}

static int64_t changes_applied(const Follower *follower)
{
    json_auto_t *report = replica_report(follower->home, follower->replica);
    json_auto_t *tables = replica_tables(report);
    for (size_t i = 0; i < json_array_size(tables); i++)
        if (g_strcmp0(json_string_value(json_object_get(json_array_get(tables, i), "table")),
                      follower->table) == 0)
            return json_integer_value(json_object_get(json_array_get(tables, i), "applied"));
    return 0;
}

/* Where there are too many differences to tell apart, it is enough that most of those remembered hold still.
 */
static bool is_settled(const Inquiry *inquiry)
{
    return inquiry->latest.unsure <= (inquiry->latest.is_overrun ? MOST_REMEMBERED / 2 : 0);
}

static bool recheck(Inquiry *inquiry, const Follower *follower, int64_t applied, GError **error)
{
    for (unsigned sightings = 1;
         !is_settled(inquiry) && sightings - inquiry->latest.nearest <= SPARE_SIGHTINGS; sightings++) {
        if (!follower_await(follower, error))
            return false;
        if (!inquiry->latest.is_overrun && changes_applied(follower) != applied)
            inquiry->needed = SURE_WHILE_WRITTEN;
        if (!fetch_again(inquiry, inquiry->where, error) || !take_stock(inquiry, error))
            return false;
    }
    return true;
}

Inquiry *inquiry_run(const Pairing *pairing, char *const *where, const Follower *follower, GError **error)
{
    g_autoptr(Inquiry) inquiry = g_new(Inquiry, 1);
    *inquiry = (Inquiry){pairing, where, buckets_all(), .needed = follower ? SURE_SIGHTINGS : 1};
    int64_t applied = follower ? changes_applied(follower) : 0;
    return look_first(inquiry, error) && take_stock(inquiry, error) &&
                   (!follower || recheck(inquiry, follower, applied, error))
               ? g_steal_pointer(&inquiry)
               : NULL;
}

int64_t inquiry_source_rows(const Inquiry *inquiry)
{
    return inquiry->source_rows;
}

int64_t inquiry_moving_rows(const Inquiry *inquiry)
{
    return inquiry->latest.is_overrun ? 0 : inquiry->latest.unsure;
}

bool inquiry_look_again(Inquiry *inquiry, GError **error)
{
    inquiry->is_by_key = inquiry->pairing->has_key;
    /* A row that looks extra may be in the source, with a value that the conditions leave out. */
    bool keeps_where = !inquiry->where || inquiry->latest.is_overrun ||
                       row_filter_is_of_key(inquiry->where, inquiry->pairing);
    return fetch_again(inquiry, keeps_where ? inquiry->where : NULL, error);
}

typedef struct {
    const Inquiry *inquiry;
    DifferenceReceiver *receive;
    void *data;
} FaultWalk;

static bool pass_fault(const Difference *difference, void *data, GError **error)
{
    const FaultWalk *walk = data;
    const Recollection *latest = &walk->inquiry->latest;
    unsigned sightings = walk->inquiry->is_by_key ? sightings_of(latest->keys, difference->key)
                                                  : sightings_of(latest->marks, difference->mark);
    return (!latest->is_overrun && sightings < walk->inquiry->needed) ||
           walk->receive(difference, walk->data, error);
}

bool inquiry_walk(Inquiry *inquiry, DifferenceReceiver *receive, void *data, GError **error)
{
    return differences_walk(inquiry->rows, pass_fault, &(FaultWalk){inquiry, receive, data}, error);
}
