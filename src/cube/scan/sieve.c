#include "cube/scan/sieve.h"

enum {
    STRETCH_BLOCKS = 32,
    MASK_UNKNOWN = 0, /* the states of a base's block; the others are Verdicts */
    MASK_BEING_STORED = 4,
};

struct BaseMasks {
    const Part *base;
    uint64_t tests; /* which of the filter's first 64 children these are for */
    size_t users;
    _Atomic uint8_t *states;
    Mask *masks;
};

struct Sieve {
    const Cube *cube;
    Filter *filter;
    GPtrArray *bases; /* of BaseMasks */
    Charge charge;
};

static void base_masks_free(void *data)
{
    BaseMasks *masks = data;
    g_free((void *)masks->states);
    g_free(masks->masks);
    g_free(masks);
}

Sieve *sieve_new(const Cube *cube, const Condition *where, GError **error)
{
    Filter *filter = filter_new(cube, where, error);
    if (!filter)
        return NULL;
    Sieve *sieve = g_new0(Sieve, 1);
    sieve->cube = cube;
    sieve->charge.budget = cube->budget;
    sieve->filter = filter;
    sieve->bases = g_ptr_array_new_with_free_func(base_masks_free);
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    filter_free(sieve->filter);
    charge_clear(&sieve->charge);
    g_ptr_array_unref(sieve->bases);
    g_free(sieve);
}

bool segment_dates_check(const Cube *cube, const Date *dates, size_t n_dates, GError **error)
{
    for (size_t i = 0; i < n_dates; i++)
        if (!cube_check_built(cube, dates[i], error))
            return false;
    return true;
}

bool segment_dates_next(SegmentDates *at, const Cube *cube, const Date *dates, size_t n_dates)
{
    const Date *end = dates + n_dates, *date = at->dates ? at->dates + at->n_dates : dates;
    if (date == end)
        return false;
    *at = (SegmentDates){manifest_seek(cube->manifest, *date), date, 0};
    Date last = manifest_entry(cube->manifest, at->segment)->last;
    while (date + at->n_dates < end && date[at->n_dates] <= last)
        at->n_dates++;
    return true;
}

static BaseMasks *base_masks_for(Sieve *sieve, const Part *part)
{
    uint64_t tests = 0;
    for (guint i = 0; part->base && i < MIN(sieve->filter->children->len, 64); i++)
        tests |= (uint64_t)filter_is_borrowed(sieve->filter->children->pdata[i], part) << i;
    if (!tests)
        return NULL;
    for (guint i = sieve->bases->len; i-- > 0;) {
        BaseMasks *masks = sieve->bases->pdata[i];
        if (masks->base != part->base || masks->tests != tests)
            continue;
        if (masks->users++ == 1 && charge_add(&sieve->charge, blocks_of(part->rows) * (sizeof(Mask) + 1))) {
            masks->states = g_malloc0(blocks_of(part->rows));
            masks->masks = g_new(Mask, blocks_of(part->rows));
        }
        return masks;
    }
    BaseMasks *masks = g_new(BaseMasks, 1);
    *masks = (BaseMasks){part->base, tests, 1, NULL, NULL};
    g_ptr_array_add(sieve->bases, masks);
    return masks;
}

static void add_part(Sieve *sieve, const SegmentDates *at, Piece piece, GArray *pieces, GPtrArray *strips)
{
    const Part *part = piece.part;
    piece.base_masks = base_masks_for(sieve, part);
    piece.to = part->n_dates ? 0 : part->rows;
    for (size_t i = 0, asked = 0; i < part->n_dates; i++) {
        while (asked < at->n_dates && at->dates[asked] < part->dates[i].date)
            asked++;
        if (asked == at->n_dates || at->dates[asked] != part->dates[i].date) {
            if (piece.from < piece.to)
                g_array_append_val(pieces, piece);
            piece.from = part->dates[i].end;
        }
        piece.to = part->dates[i].end;
    }
    if (piece.from < piece.to)
        g_array_append_val(pieces, piece);
    strips_need(strips, part->present);
    filter_needs(sieve->filter, part, strips);
}

void sieve_add_pieces(Sieve *sieve, const SegmentDates *at, const Part *aggregate, GArray *pieces,
                      GPtrArray *strips)
{
    if (aggregate) {
        add_part(sieve, at, (Piece){.part = aggregate, .is_aggregate = true}, pieces, strips);
        return;
    }
    const Segment *segment = sieve->cube->segments[at->segment];
    for (size_t i = 0; i < segment->n_parts; i++)
        add_part(sieve, at, (Piece){.part = &segment->parts[i]}, pieces, strips);
}

/* Applies the filter's children whose bit in `tests` equals `chosen`. */
static bool keep_tests(const Sieve *sieve, const Part *part, size_t block, uint64_t tests, bool chosen,
                       Mask *mask)
{
    const GPtrArray *children = sieve->filter->children;
    for (guint i = 0; i < children->len; i++)
        if ((i < 64 && tests >> i & 1) == chosen &&
            !filter_keep(children->pdata[i], part, block, sieve->cube->kernels, mask))
            return false;
    return true;
}

static bool base_block(const Sieve *sieve, BaseMasks *masks, size_t block, Mask *mask)
{
    uint8_t state = atomic_load_explicit(&masks->states[block], memory_order_acquire);
    if (state == VERDICT_SOME)
        *mask = masks->masks[block];
    if (state == VERDICT_SOME || state == VERDICT_NONE)
        return state == VERDICT_SOME;

    mask_fill(mask, 0, rows_in_block(masks->base->rows, block));
    bool any = keep_tests(sieve, masks->base, block, masks->tests, true, mask);
    state = MASK_UNKNOWN;
    if (atomic_compare_exchange_strong(&masks->states[block], &state, MASK_BEING_STORED)) {
        if (any)
            masks->masks[block] = *mask;
        masks->states[block] = any ? VERDICT_SOME : VERDICT_NONE;
    }
    return any;
}

bool sieve_block(const Sieve *sieve, const Piece *piece, size_t block, Mask *mask)
{
    const Part *part = piece->part;
    uint64_t done = 0;
    if (piece->base_masks && piece->base_masks->states) {
        /* A part that leans has one date, so the piece is all of it. */
        if (!base_block(sieve, piece->base_masks, block, mask))
            return false;
        done = piece->base_masks->tests;
    } else {
        if (filter_verdict(sieve->filter, part, block) == VERDICT_NONE)
            return false;
        size_t first = block * BLOCK_ROWS;
        mask_fill(mask, MAX(piece->from, first) - first, MIN(piece->to - first, BLOCK_ROWS));
    }
    return keep_tests(sieve, part, block, done, false, mask) && part_keep_present(part, block, mask);
}

GArray *stretches_of(const Piece *pieces, size_t n)
{
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    for (const Piece *piece = pieces; piece < pieces + n; piece++)
        for (size_t first = piece->from / BLOCK_ROWS; first < blocks_of(piece->to); first += STRETCH_BLOCKS)
            g_array_append_vals(
                stretches, &(Stretch){piece, first, MIN(first + STRETCH_BLOCKS, blocks_of(piece->to))}, 1);
    return stretches;
}
