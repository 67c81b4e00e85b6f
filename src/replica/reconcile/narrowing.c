/* Only the first level hashes every row. Each further one cuts the buckets that differ into smaller ones, and
 * passes over all other rows by their keys. */
#include "replica/reconcile/narrowing.h"

enum {
    MOST_SUMS = 1 << 16, /* on one level */
    MANY_ROWS = 1000000,
    FEW_ROWS = 200,     /* which cost less to fetch than another level does */
    SMALL_BUCKET = 16,  /* rows */
    SMALL_SHARE = 4096, /* of the table: one part in so many is not worth another scan */
    FEWEST_NEW_BITS = 2,
};

typedef struct {
    int64_t rows;
    uint64_t sum; /* modulo 2^64 */
} BucketSum;

typedef struct {
    const Hashing *hashing;
    /* Of a side that is hashed here: all its smallest buckets, so that it is read once for all levels. */
    BucketSum *finest[N_SIDES];
    const Buckets *suspects;
    unsigned new_bits;
    BucketSum *sums[N_SIDES]; /* by the new bits, and then by the place among the suspects */
} Narrowing;

static void narrowing_clear(Narrowing *narrowing)
{
    for (Side side = 0; side < N_SIDES; side++) {
        g_free(narrowing->finest[side]);
        g_free(narrowing->sums[side]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Narrowing, narrowing_clear)

static void sum_add(BucketSum *total, BucketSum more)
{
    __atomic_fetch_add(&total->rows, more.rows, __ATOMIC_RELAXED);
    __atomic_fetch_add(&total->sum, more.sum, __ATOMIC_RELAXED);
}

static void add_to_level(Narrowing *narrowing, Side side, uint32_t hash, BucketSum more)
{
    const Buckets *suspects = narrowing->suspects;
    int place = buckets_find(suspects, hash);
    size_t part = hash >> suspects->bits & ((1U << narrowing->new_bits) - 1);
    if (place >= 0)
        sum_add(&narrowing->sums[side][part * suspects->list->len + (size_t)place], more);
}

static uint64_t read_wrapped(const char *text)
{
    uint64_t size = 0;
    for (const char *at = text + (*text == '-'); g_ascii_isdigit(*at); at++)
        size = size * 10 + (uint64_t)(*at - '0');
    return *text == '-' ? -size : size;
}

static bool hash_here(RowForm *row, const RowBatch *batch, size_t at, void *data,
                      G_GNUC_UNUSED GError **error)
{
    Narrowing *narrowing = data;
    uint32_t bucket = hashing_key(narrowing->hashing, row);
    row_form_take_rest(row, batch, at);
    sum_add(&narrowing->finest[row->side][bucket], (BucketSum){1, hashing_row(narrowing->hashing, row)});
    return true;
}

static bool sum_slice(void *data, Side side, Slice *slice, GError **error)
{
    Narrowing *narrowing = data;
    if (narrowing->finest[side])
        return slice_read_rows(slice, hash_here, narrowing, error);
    g_autoptr(GPtrArray) rows = slice_ask_sums(slice, narrowing->suspects->bits + narrowing->new_bits, error);
    for (guint i = 0; rows && i < rows->len; i++)
        add_to_level(
            narrowing, side, (uint32_t)read_wrapped(DB_ANSWER(rows, i, 0)),
            (BucketSum){(int64_t)read_wrapped(DB_ANSWER(rows, i, 1)), read_wrapped(DB_ANSWER(rows, i, 2))});
    return rows != NULL;
}

static bool sum_level(Narrowing *narrowing, Sighting *sighting, GError **error)
{
    Sweep sweep = {narrowing->suspects, .read = sum_slice, .data = narrowing};
    for (Side side = 0; side < N_SIDES; side++) {
        g_free(narrowing->sums[side]);
        narrowing->sums[side] =
            g_new0(BucketSum, (size_t)narrowing->suspects->list->len << narrowing->new_bits);
        sweep.is_wanted[side] = !narrowing->finest[side] || !narrowing->suspects->bits;
    }
    if (!sighting_sweep(sighting, &sweep, error))
        return false;
    for (Side side = 0; side < N_SIDES; side++)
        for (uint32_t hash = 0; narrowing->finest[side] && hash < 1U << BUCKET_BITS; hash++)
            if (narrowing->finest[side][hash].rows)
                add_to_level(narrowing, side, hash, narrowing->finest[side][hash]);
    return true;
}

typedef struct {
    int64_t source;
    int64_t shared; /* in the buckets that differ, on the side that has fewer in each */
} RowCounts;

static RowCounts keep_differing(const Narrowing *narrowing, Buckets *suspects)
{
    RowCounts counts = {0};
    GArray *kept = g_array_new(false, false, sizeof(uint32_t));
    guint count = suspects->list->len;
    for (guint i = 0; i < count << narrowing->new_bits; i++) {
        BucketSum ours = narrowing->sums[SIDE_SOURCE][i], theirs = narrowing->sums[SIDE_TARGET][i];
        counts.source += ours.rows;
        if (ours.rows == theirs.rows && ours.sum == theirs.sum)
            continue;
        uint32_t bucket = i / count << suspects->bits | g_array_index(suspects->list, uint32_t, i % count);
        g_array_append_val(kept, bucket);
        counts.shared += MIN(ours.rows, theirs.rows);
    }
    buckets_clear(suspects);
    *suspects = (Buckets){suspects->bits + narrowing->new_bits, kept};
    return counts;
}

/* A sum costs about half the bytes of a row, so the total is least near the root of twice a bucket's rows. */
static unsigned choose_new_bits(const Buckets *suspects, RowCounts counts, int64_t table_rows)
{
    int64_t count = suspects->list->len;
    if (counts.shared <= MAX(MAX(FEW_ROWS, SMALL_BUCKET * count), table_rows / SMALL_SHARE))
        return 0;
    unsigned bits = MIN(g_bit_storage((gulong)(2 * counts.shared / count)) / 2, BUCKET_BITS - suspects->bits);
    while (count << bits > MOST_SUMS)
        bits--;
    return bits < FEWEST_NEW_BITS ? 0 : bits;
}

bool narrow_down(Sighting *sighting, Buckets *suspects, int64_t *rows, GError **error)
{
    const Hashing *hashing = sighting_hashing(sighting);
    if (hashing->hasher[SIDE_SOURCE] == HASHER_NONE || hashing->hasher[SIDE_TARGET] == HASHER_NONE)
        return true;
    g_auto(Narrowing)
        narrowing = {hashing, .suspects = suspects, .new_bits = sighting_rows(sighting) < MANY_ROWS ? 8 : 10};
    for (Side side = 0; side < N_SIDES; side++)
        if (hashing->hasher[side] == HASHER_HERE)
            narrowing.finest[side] = g_new0(BucketSum, 1U << BUCKET_BITS);
    while (narrowing.new_bits) {
        bool is_first = !suspects->bits;
        if (!sum_level(&narrowing, sighting, error))
            return false;
        RowCounts counts = keep_differing(&narrowing, suspects);
        if (is_first)
            *rows = counts.source;
        narrowing.new_bits = choose_new_bits(suspects, counts, *rows);
    }
    /* Choosing most of the rows would cost the databases more than it saves. */
    if (suspects->list->len > 3U << suspects->bits >> 2) {
        buckets_clear(suspects);
        *suspects = buckets_all();
    }
    return true;
}
