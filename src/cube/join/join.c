#include "cube/join/join.h"

#include "base/memory.h"
#include "cube/join/key_numbers.h"
#include "cube/scan/sieve.h"
#include "cube/store/layer.h"

struct Join {
    const Cube *cube;
    const Segment *now;
    size_t *bytes;
    Charge *made;
    JoinFilters filters;
    Sieve *sieve;
    GArray *then,
        *all_now; /* of Piece: the other date's rows, if it is loaded; each part of this one, whole */
    KeyNumbers numbers;
    Strip **states; /* filled in by the first fetch that can tell */
};

/* Fetching one field. A place holds one of these, or PLACE_DIGITS plus the field's digit. A column that is
 * too wide for digits has 64-bit places that hold its code, or 0. */
enum {
    PLACE_ABSENT,
    PLACE_MOVED,
    PLACE_DIGITS,
};

typedef struct {
    Join *join;
    const Field *field;
    Axes axes;
    Extremes extremes;
    size_t width; /* of a place, in bytes */
    void *places;
    GArray *stretches;
    Strip **strips, **states;
} Fetch;

Extremes join_extremes(const Cube *cube, const Field *field)
{
    Extremes extremes = cube->extremes[field->column->index];
    if (field->kind != FIELD_COLUMN) {
        g_autoptr(GPtrArray) fields = g_ptr_array_new();
        g_ptr_array_add(fields, (void *)field);
        Axes axes;
        axes_init(&axes, cube, fields);
        extremes = (Extremes){axes.axes->first, axes.axes->first + (Datum)axes.axes->size - 2, true};
        axes_clear(&axes);
    }
    return extremes.min <= extremes.max ? (Extremes){extremes.min, extremes.max, true}
                                        : (Extremes){0, 0, true};
}

static void need_column(const GArray *pieces, const Column *column, GPtrArray *strips)
{
    for (guint i = 0; i < pieces->len; i++)
        strips_need(strips, g_array_index(pieces, Piece, i).part->columns[column->index]);
}

static void need_tested(const GArray *pieces, const Filter *filter, GPtrArray *strips)
{
    for (guint i = 0; i < pieces->len; i++)
        filter_needs(filter, g_array_index(pieces, Piece, i).part, strips);
}

Join *join_new(const Cube *cube, size_t segment, const Date *then, JoinFilters filters, size_t *bytes,
               Charge *made, GError **error)
{
    const CubeModel *model = cube->model;
    g_autoptr(Join) join = g_new(Join, 1);
    *join = (Join){cube,
                   cube->segments[segment],
                   bytes,
                   made,
                   filters,
                   sieve_new(cube_whole(cube), NULL, error),
                   .all_now = g_array_new(FALSE, FALSE, sizeof(Piece))};
    if (!join->sieve)
        return NULL;
    for (const Part *part = join->now->parts; part < join->now->parts + join->now->n_parts; part++)
        g_array_append_vals(join->all_now, &(Piece){.part = part, .to = part->rows}, 1);
    if (!then)
        return g_steal_pointer(&join);
    if (!cube_check_built(cube, *then, error))
        return NULL;

    g_autoptr(Roster) whole =
        roster_of_segment(cube_whole(cube), manifest_seek(cube->manifest, *then), error);
    if (!whole)
        return NULL;
    g_autoptr(GPtrArray) strips = g_ptr_array_new();
    join->then = g_array_new(FALSE, FALSE, sizeof(Piece));
    for (SegmentDates at = {0}; segment_dates_next(&at, cube, then, 1);)
        sieve_add_pieces(join->sieve, &at, NULL, join->then, strips);
    for (guint i = 0; i < model->key->len; i++) {
        const Column *column = model->key->pdata[i];
        need_column(join->then, column, strips);
        need_column(join->all_now, column, strips);
    }
    need_tested(join->then, filters.visible, strips);
    need_tested(join->all_now, filters.wanted, strips);
    if (!cube_verify(cube, strips, bytes, error))
        return NULL;
    key_numbers_init(&join->numbers, whole);
    return budget_check(cube->budget, error) ? g_steal_pointer(&join) : NULL;
}

static void strips_free(const Join *join, Strip **strips)
{
    for (size_t i = 0; strips && i < join->now->n_parts; i++)
        g_free(strips[i]);
    g_free(strips);
}

void join_free(Join *join)
{
    strips_free(join, join->states);
    key_numbers_clear(&join->numbers);
    g_clear_pointer(&join->then, g_array_unref);
    g_array_unref(join->all_now);
    g_clear_pointer(&join->sieve, sieve_free);
    g_free(join);
}

/* One for each part. NULL if the budget stops. */
static Strip **strips_new(const Join *join, Extremes extremes, unsigned bits)
{
    Strip **strips = g_new0(Strip *, join->now->n_parts + 1);
    for (size_t i = 0; i < join->now->n_parts; i++) {
        strips[i] = strip_in_memory(join->now->parts[i].rows, extremes, bits, join->made);
        if (!strips[i]) {
            strips_free(join, strips);
            return NULL;
        }
    }
    return strips;
}

static void scatter_block(const Fetch *fetch, const Part *part, size_t block, Selection *selection)
{
    g_autofree uint32_t *numbers = key_numbers_of(&fetch->join->numbers, part, block, selection);
    size_t n = selection->count;
    if (fetch->width == sizeof(uint64_t)) {
        Datum data[BLOCK_ROOM];
        Block column = strip_block(part->columns[fetch->field->column->index], block);
        selection_data(selection, &column, data);
        for (size_t i = 0; i < n; i++)
            ((uint64_t *)fetch->places)[numbers[i]] =
                data[i] == DATUM_BLANK ? 0 : (uint64_t)data[i] - (uint64_t)fetch->extremes.min + 1;
        return;
    }
    uint32_t digits[BLOCK_ROOM];
    axes_keys(&fetch->axes, part, block, selection, 1, digits);
    uint8_t *restrict bytes = fetch->places;
    uint32_t *restrict words = fetch->places;
    if (fetch->width == 1)
        for (size_t i = 0; i < n; i++)
            bytes[numbers[i]] = (uint8_t)(digits[i] + PLACE_DIGITS);
    else
        for (size_t i = 0; i < n; i++)
            words[numbers[i]] = digits[i] + PLACE_DIGITS;
}

static void mark_moved(const Fetch *fetch, const Part *part, size_t block, Selection *selection)
{
    g_autofree uint32_t *numbers = key_numbers_of(&fetch->join->numbers, part, block, selection);
    size_t n = selection->count;
    uint8_t *restrict bytes = fetch->places;
    uint32_t *restrict words = fetch->places;
    if (fetch->width == 1)
        for (size_t i = 0; i < n; i++)
            bytes[numbers[i]] = PLACE_MOVED;
    else
        for (size_t i = 0; i < n; i++)
            words[numbers[i]] = PLACE_MOVED;
}

static void scatter(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    const Fetch *fetch = data;
    const Join *join = fetch->join;
    const Kernels *kernels = join->cube->kernels;
    Stretch stretch = g_array_index(fetch->stretches, Stretch, task);
    const Part *part = stretch.piece->part;
    Selection seen, moved;
    for (size_t block = stretch.first; block < stretch.end && budget_goes_on(join->cube->budget); block++) {
        if (!sieve_block(join->sieve, stretch.piece, block, &moved.mask))
            continue;
        seen.mask = moved.mask;
        if (filter_keep(join->filters.visible, part, block, kernels, &seen.mask) &&
            selection_begin(&seen, kernels)) {
            scatter_block(fetch, part, block, &seen);
            mask_and_not(&moved.mask, &seen.mask);
        }
        if (fetch->states && selection_begin(&moved, kernels))
            mark_moved(fetch, part, block, &moved);
    }
}

static inline uint8_t state_of(uint32_t place)
{
    return (uint8_t)((place == PLACE_ABSENT) * JOIN_ABSENT + (place == PLACE_MOVED) * JOIN_MOVED);
}

/* Fills the codes of a block's `n` rows, and their states unless that is NULL. */
static void gather_block(const Fetch *fetch, const uint32_t *restrict numbers, size_t n, void *out,
                         uint8_t *restrict states)
{
    if (fetch->width == 1) {
        uint8_t *restrict bytes = out;
        const uint8_t *restrict places = fetch->places;
        for (size_t i = 0; i < n; i++)
            bytes[i] = places[numbers[i]];
        for (size_t i = 0; states && i < n; i++)
            states[i] = state_of(bytes[i]);
        for (size_t i = 0; i < n; i++)
            bytes[i] = MAX(bytes[i], PLACE_DIGITS) - PLACE_DIGITS;
    } else if (fetch->width == sizeof(uint32_t)) {
        uint32_t *restrict words = out;
        const uint32_t *restrict places = fetch->places;
        for (size_t i = 0; i < n; i++)
            words[i] = places[numbers[i]];
        for (size_t i = 0; states && i < n; i++)
            states[i] = state_of(words[i]);
        for (size_t i = 0; i < n; i++)
            words[i] = MAX(words[i], PLACE_DIGITS) - PLACE_DIGITS;
    } else {
        for (size_t i = 0; i < n; i++)
            ((uint64_t *)out)[i] = ((const uint64_t *)fetch->places)[numbers[i]];
    }
}

/* In most blocks every key is there, and the scan is quicker for knowing it. */
static void keep_states(Strip *strip, size_t block, const uint8_t *states, size_t n)
{
    uint8_t any = 0;
    for (size_t i = 0; i < n; i++)
        any |= states[i];
    BlockHeader *header = (BlockHeader *)strip->region.data + block;
    if (any)
        memcpy(strip_room(strip, block), states, n);
    else
        *header = (BlockHeader){JOIN_THERE,        JOIN_THERE, header->offset, BLOCK_ROWS,
                                ENCODING_CONSTANT, 0,          false,          {0}};
}

static void gather(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    const Fetch *fetch = data;
    const Join *join = fetch->join;
    Stretch stretch = g_array_index(fetch->stretches, Stretch, task);
    const Part *part = stretch.piece->part;
    size_t index = (size_t)(part - join->now->parts);
    Selection selection;
    uint8_t states[BLOCK_ROWS] = {0};
    for (size_t block = stretch.first; block < stretch.end && budget_goes_on(join->cube->budget); block++) {
        if (filter_verdict(join->filters.wanted, part, block) == VERDICT_NONE)
            continue;
        mask_fill(&selection.mask, 0, rows_in_block(part->rows, block));
        size_t n = selection_begin(&selection, join->cube->kernels);
        g_autofree uint32_t *numbers = key_numbers_of(&join->numbers, part, block, &selection);
        gather_block(fetch, numbers, n, strip_room(fetch->strips[index], block),
                     fetch->states ? states : NULL);
        if (fetch->states)
            keep_states(fetch->states[index], block, states, n);
    }
}

static void run_over(Fetch *fetch, const GArray *pieces, Task *task)
{
    g_autoptr(GArray) stretches = fetch->stretches = stretches_of((const Piece *)pieces->data, pieces->len);
    workers_run(fetch->join->cube->workers, stretches->len, task, fetch);
}

/* With no field, it only finds the states. */
static Strip **look_up(Join *join, const Field *field)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    if (field)
        g_ptr_array_add(fields, (void *)field);
    Fetch fetch = {join, field, .extremes = field ? join_extremes(join->cube, field) : (Extremes){0}};
    axes_init(&fetch.axes, join->cube, fields);
    fetch.width = fetch.axes.size < UINT8_MAX ? 1 : fetch.axes.size < UINT32_MAX ? 4 : 8;
    fetch.strips = strips_new(join, fetch.extremes, 8 * (unsigned)fetch.width);
    if (!join->states && fetch.width < 8)
        fetch.states = join->states = strips_new(join, (Extremes){JOIN_THERE, JOIN_MOVED, false}, 8);
    g_auto(Charge) charge = {.budget = join->cube->budget};
    if (charge_set(&charge, join->numbers.count * fetch.width) && budget_goes_on(charge.budget)) {
        fetch.places = large_alloc(join->numbers.count, fetch.width);
        run_over(&fetch, join->then, scatter);
        run_over(&fetch, join->all_now, gather);
        g_free(fetch.places);
    }
    axes_clear(&fetch.axes);
    return fetch.strips;
}

/* Strips that a stopped budget has left unfinished are dropped. */
static Strip **finished(const Join *join, Strip **strips, GError **error)
{
    if (budget_check(join->cube->budget, error))
        return strips;
    strips_free(join, strips);
    return NULL;
}

Strip **join_field(Join *join, const Field *field, GError **error)
{
    if (!join->then)
        return finished(join, strips_new(join, (Extremes){DATUM_MAX, DATUM_MIN, true}, 0), error);
    g_autoptr(GPtrArray) strips = g_ptr_array_new();
    need_column(join->then, field->column, strips);
    return cube_verify(join->cube, strips, join->bytes, error) ? finished(join, look_up(join, field), error)
                                                               : NULL;
}

Strip **join_states(Join *join, GError **error)
{
    if (!join->then)
        return finished(join, strips_new(join, (Extremes){JOIN_UNLOADED, JOIN_UNLOADED, false}, 0), error);
    if (!join->states)
        strips_free(join, look_up(join, NULL));
    return finished(join, g_steal_pointer(&join->states), error);
}
