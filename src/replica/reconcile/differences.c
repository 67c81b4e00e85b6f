#include "replica/reconcile/differences.h"

typedef struct {
    RowSorter *sorter;
    int64_t rows;
} SuspectFetch;

static bool keep_row(RowForm *row, const RowBatch *batch, size_t at, void *data, GError **error)
{
    SuspectFetch *fetch = data;
    SortedRow head = {.key = XXH3_128bits(row->form->str, row->form->len), .side = row->side};
    row_form_take_rest(row, batch, at);
    head.row = XXH3_128bits(row->form->str, row->form->len);
    head.length = (uint32_t)row->packed->len;
    if (row->side == SIDE_SOURCE)
        __atomic_fetch_add(&fetch->rows, 1, __ATOMIC_RELAXED);
    return row_sorter_add(fetch->sorter, &head, row->packed->str, error);
}

static bool fetch_slice(void *data, G_GNUC_UNUSED Side side, Slice *slice, GError **error)
{
    return slice_read_rows(slice, keep_row, data, error);
}

RowSorter *suspects_fetch(Sighting *sighting, const Buckets *suspects, int64_t *rows, GError **error)
{
    g_autoptr(RowSorter) sorter = row_sorter_new();
    SuspectFetch fetch = {sorter, 0};
    if (suspects->list->len &&
        !sighting_sweep(sighting, &(Sweep){suspects, {true, true}, fetch_slice, &fetch}, error))
        return NULL;
    *rows = fetch.rows;
    return g_steal_pointer(&sorter);
}

/* Copies of one row that the other side lacks. */
typedef struct {
    GString *packed;
    XXH128_hash_t hash;
    int64_t copies;
} Surplus;

typedef struct {
    DifferenceReceiver *receive;
    void *data;
    XXH128_hash_t key;
    int64_t rows[N_SIDES];    /* of this key, so far */
    Surplus current[N_SIDES]; /* the copies of the row that is passing */
    Surplus held[N_SIDES];    /* one that may turn out to be half of a change */
    bool has_many;            /* this key's rows are no change */
} Matching;

static bool tell(Matching *matching, Surplus *source, Surplus *target, GError **error)
{
    Surplus *sides[N_SIDES] = {source, target};
    Difference difference = {.key = matching->key.low64,
                             .is_key_shared =
                                 matching->rows[SIDE_SOURCE] > 1 || matching->rows[SIDE_TARGET] > 1};
    uint64_t parts[N_SIDES] = {0};
    for (Side side = 0; side < N_SIDES; side++) {
        if (!sides[side] || !sides[side]->copies)
            continue;
        difference.packed[side] = sides[side]->packed->str;
        difference.copies = sides[side]->copies;
        parts[side] = sides[side]->hash.low64;
        sides[side]->copies = 0;
    }
    difference.mark = XXH3_64bits_withSeed(parts, sizeof parts, (uint64_t)difference.copies);
    return !difference.copies || matching->receive(&difference, matching->data, error);
}

static bool tell_held_apart(Matching *matching, GError **error)
{
    return tell(matching, &matching->held[SIDE_SOURCE], NULL, error) &&
           tell(matching, NULL, &matching->held[SIDE_TARGET], error);
}

static bool end_row(Matching *matching, GError **error)
{
    int64_t more = matching->current[SIDE_SOURCE].copies - matching->current[SIDE_TARGET].copies;
    matching->current[SIDE_SOURCE].copies = matching->current[SIDE_TARGET].copies = 0;
    if (!more)
        return true;
    Side side = more > 0 ? SIDE_SOURCE : SIDE_TARGET;
    matching->has_many |= ABS(more) > 1 || matching->held[side].copies;
    if (matching->held[side].copies && !tell_held_apart(matching, error))
        return false;
    Surplus spare = matching->held[side];
    matching->held[side] = matching->current[side];
    matching->held[side].copies = ABS(more);
    matching->current[side] = spare;
    return true;
}

static bool end_key(Matching *matching, GError **error)
{
    bool is_told = end_row(matching, error) &&
                   (matching->has_many
                        ? tell_held_apart(matching, error)
                        : tell(matching, &matching->held[SIDE_SOURCE], &matching->held[SIDE_TARGET], error));
    matching->rows[SIDE_SOURCE] = matching->rows[SIDE_TARGET] = 0;
    matching->has_many = false;
    return is_told;
}

static bool is_passing(const Matching *matching, const SortedRow *row)
{
    for (Side side = 0; side < N_SIDES; side++)
        if (matching->current[side].copies && XXH128_isEqual(matching->current[side].hash, row->row))
            return true;
    return false;
}

static bool match_row(const SortedRow *row, void *data, GError **error)
{
    Matching *matching = data;
    if (!(XXH128_isEqual(row->key, matching->key) ? is_passing(matching, row) || end_row(matching, error)
                                                  : end_key(matching, error)))
        return false;
    matching->key = row->key;
    matching->rows[row->side]++;
    Surplus *current = &matching->current[row->side];
    if (current->copies++ == 0) {
        current->hash = row->row;
        g_string_append_len(g_string_truncate(current->packed, 0), row->packed, row->length);
    }
    return true;
}

bool differences_walk(RowSorter *rows, DifferenceReceiver *receive, void *data, GError **error)
{
    Matching matching = {.receive = receive, .data = data};
    for (Side side = 0; side < N_SIDES; side++) {
        matching.current[side].packed = g_string_new(NULL);
        matching.held[side].packed = g_string_new(NULL);
    }
    bool is_walked = row_sorter_walk(rows, match_row, &matching, error) && end_key(&matching, error);
    for (Side side = 0; side < N_SIDES; side++) {
        g_string_free(matching.current[side].packed, true);
        g_string_free(matching.held[side].packed, true);
    }
    return is_walked;
}
