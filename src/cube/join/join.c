#include "cube/join/join.h"

#include "base/key_table.h"
#include "base/memory.h"
#include "cube/scan/axes.h"
#include "cube/scan/sieve.h"

/* Keys are their own numbers while the array for them has at most this many places for each row. */
#define PLACES_PER_ROW 24
#define OVERRUN 1024

struct Join {
    const Cube *cube;
    const Segment *now;
    size_t *bytes;
    Sieve *sieve;
    GArray *then,
        *all_now; /* of Piece: the other date's rows, if it is loaded; each part of this one, whole */
    Axes keys;
    KeyTable *numbers; /* or NULL */
    size_t n_numbers;  /* of which the last stands for a key that the other date lacks */
    Strip **absence;   /* filled in by the first fetch that can tell */
};

/* Fetching one field. A place holds 0 for an absent key, and otherwise one more than the field's digit. A
 * column that is too wide for digits has 64-bit places that hold its code. */
typedef struct {
    Join *join;
    const Field *field;
    Axes axes;
    Extremes extremes;
    size_t width; /* of a place, in bytes */
    void *places;
    GArray *stretches;
    Strip **strips, **absence;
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

static uint32_t *keys_of(const Join *join, const Part *part, size_t block, Selection *selection)
{
    uint32_t *keys = g_new(uint32_t, join->keys.width * BLOCK_ROOM);
    axes_keys(&join->keys, part, block, selection, 1, keys);
    return keys;
}

static uint32_t *numbers_of(const Join *join, const Part *part, size_t block, Selection *selection)
{
    uint32_t *numbers = keys_of(join, part, block, selection);
    if (!join->numbers)
        return numbers;
    key_table_find(join->numbers, numbers, BLOCK_ROOM, selection->count, numbers);
    for (size_t i = 0; i < selection->count; i++)
        numbers[i] = MIN(numbers[i], (uint32_t)join->n_numbers - 1);
    return numbers;
}

static bool select_then(const Join *join, const Piece *piece, size_t block, Selection *selection)
{
    return sieve_block(join->sieve, piece, block, &selection->mask) &&
           selection_begin(selection, join->cube->kernels);
}

static void number_keys(Join *join)
{
    const Piece *pieces = (const Piece *)join->then->data;
    size_t rows = 0;
    for (guint i = 0; i < join->then->len; i++)
        rows += pieces[i].part->rows;
    join->n_numbers = join->keys.size;
    if (join->keys.size <= PLACES_PER_ROW * rows)
        return;
    join->numbers = key_table_new(join->keys.width, rows);
    Selection selection;
    for (guint i = 0; i < join->then->len; i++) {
        for (size_t block = 0; block < blocks_of(pieces[i].to); block++) {
            if (!select_then(join, &pieces[i], block, &selection))
                continue;
            g_autofree uint32_t *keys = keys_of(join, pieces[i].part, block, &selection);
            key_table_add(join->numbers, keys, BLOCK_ROOM, selection.count, keys);
        }
    }
    join->n_numbers = join->numbers->count + 1;
}

static void need_column(const GArray *pieces, const Column *column, GPtrArray *strips)
{
    for (guint i = 0; i < pieces->len; i++)
        strips_need(strips, g_array_index(pieces, Piece, i).part->columns[column->index]);
}

Join *join_new(const Cube *cube, size_t segment, const Date *then, size_t *bytes, GError **error)
{
    const CubeModel *model = cube->model;
    g_autoptr(Join) join = g_new(Join, 1);
    *join = (Join){cube, cube->segments[segment], bytes, sieve_new(cube, NULL, NULL),
                   .all_now = g_array_new(FALSE, FALSE, sizeof(Piece))};
    for (const Part *part = join->now->parts; part < join->now->parts + join->now->n_parts; part++)
        g_array_append_vals(join->all_now, &(Piece){.part = part, .to = part->rows}, 1);
    if (!then)
        return g_steal_pointer(&join);

    g_autoptr(GPtrArray) strips = g_ptr_array_new();
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    join->then = g_array_new(FALSE, FALSE, sizeof(Piece));
    for (SegmentDates at = {0}; segment_dates_next(&at, cube, then, 1);)
        sieve_add_pieces(join->sieve, &at, NULL, join->then, strips);
    for (guint i = 0; i < model->key->len; i++) {
        const Column *column = model->key->pdata[i];
        g_ptr_array_add(fields, model->fields->pdata[column->index]);
        need_column(join->then, column, strips);
        need_column(join->all_now, column, strips);
    }
    axes_init(&join->keys, cube, fields);
    if (!cube_verify(cube, strips, bytes, error))
        return NULL;
    number_keys(join);
    return g_steal_pointer(&join);
}

void join_free(Join *join)
{
    for (size_t i = 0; join->absence && i < join->now->n_parts; i++)
        g_free(join->absence[i]);
    g_free(join->absence);
    g_clear_pointer(&join->numbers, key_table_free);
    g_clear_pointer(&join->then, g_array_unref);
    g_array_unref(join->all_now);
    axes_clear(&join->keys);
    sieve_free(join->sieve);
    g_free(join);
}

/* Strips whose blocks all have the same extremes and room for codes of `bits`, each in one allocation. */
static Strip **strips_new(const Segment *segment, Extremes extremes, unsigned bits)
{
    Strip **strips = g_new(Strip *, segment->n_parts);
    for (size_t i = 0; i < segment->n_parts; i++) {
        size_t blocks = blocks_of(segment->parts[i].rows), each = (size_t)bits * BLOCK_ROWS / 8;
        size_t size = blocks * (sizeof(BlockHeader) + each);
        Strip *strip = strips[i] = large_alloc(sizeof *strip + size + OVERRUN, 1);
        *strip = (Strip){
            {.data = (const uint8_t *)(strip + 1), .extent = {.size = size}, .verified = true}, extremes, 0};
        Encoding encoding = !bits ? ENCODING_CONSTANT : bits > 32 ? ENCODING_WIDE : ENCODING_PACKED;
        for (size_t block = 0; block < blocks; block++)
            ((BlockHeader *)(strip + 1))[block] =
                (BlockHeader){extremes.min,       extremes.max, blocks * sizeof(BlockHeader) + block * each,
                              BLOCK_ROWS,         encoding,     (uint8_t)bits,
                              extremes.has_blank, {0}};
    }
    return strips;
}

static void *room_in(Strip *strip, size_t block)
{
    return (void *)strip_block(strip, block).codes.data;
}

static void scatter_block(const Fetch *fetch, const Part *part, size_t block, Selection *selection)
{
    g_autofree uint32_t *numbers = numbers_of(fetch->join, part, block, selection);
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
            bytes[numbers[i]] = (uint8_t)(digits[i] + 1);
    else
        for (size_t i = 0; i < n; i++)
            words[numbers[i]] = digits[i] + 1;
}

static void scatter(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    const Fetch *fetch = data;
    Stretch stretch = g_array_index(fetch->stretches, Stretch, task);
    Selection selection;
    for (size_t block = stretch.first; block < stretch.end; block++)
        if (select_then(fetch->join, stretch.piece, block, &selection))
            scatter_block(fetch, stretch.piece->part, block, &selection);
}

/* Fills a block's codes, and marks its absent keys unless `absent` is NULL. */
static void gather_block(const Fetch *fetch, const uint32_t *restrict numbers, const Selection *selection,
                         void *out, Mask *absent)
{
    size_t n = selection->count;
    uint8_t *restrict bytes = out;
    uint32_t *restrict words = out;
    if (fetch->width == 1)
        for (size_t i = 0; i < n; i++)
            bytes[i] = ((const uint8_t *)fetch->places)[numbers[i]];
    else if (fetch->width == sizeof(uint32_t))
        for (size_t i = 0; i < n; i++)
            words[i] = ((const uint32_t *)fetch->places)[numbers[i]];
    else
        for (size_t i = 0; i < n; i++)
            ((uint64_t *)out)[i] = ((const uint64_t *)fetch->places)[numbers[i]];
    if (absent) {
        *absent = selection->mask;
        selection->kernels->keep_between((Packed){out, 8 * (unsigned)fetch->width}, 0, 0, absent->words);
    }
    if (fetch->width == 1)
        for (size_t i = 0; i < n; i++)
            bytes[i] -= bytes[i] > 0;
    else if (fetch->width == sizeof(uint32_t))
        for (size_t i = 0; i < n; i++)
            words[i] -= words[i] > 0;
}

static void gather(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    const Fetch *fetch = data;
    Stretch stretch = g_array_index(fetch->stretches, Stretch, task);
    const Part *part = stretch.piece->part;
    size_t index = (size_t)(part - fetch->join->now->parts);
    Selection selection;
    for (size_t block = stretch.first; block < stretch.end; block++) {
        mask_fill(&selection.mask, 0, MIN(BLOCK_ROWS, part->rows - block * BLOCK_ROWS));
        selection_begin(&selection, fetch->join->cube->kernels);
        g_autofree uint32_t *numbers = numbers_of(fetch->join, part, block, &selection);
        gather_block(fetch, numbers, &selection, room_in(fetch->strips[index], block),
                     fetch->absence ? room_in(fetch->absence[index], block) : NULL);
    }
}

static void run_over(Fetch *fetch, const GArray *pieces, Task *task)
{
    g_autoptr(GArray) stretches = fetch->stretches = stretches_of((const Piece *)pieces->data, pieces->len);
    workers_run(fetch->join->cube->workers, stretches->len, task, fetch);
}

/* With no field, it only finds the absent keys. */
static Strip **look_up(Join *join, const Field *field)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    if (field)
        g_ptr_array_add(fields, (void *)field);
    Fetch fetch = {join, field, .extremes = field ? join_extremes(join->cube, field) : (Extremes){0}};
    axes_init(&fetch.axes, join->cube, fields);
    fetch.width = fetch.axes.size <= UINT8_MAX ? 1 : fetch.axes.size <= UINT32_MAX ? 4 : 8;
    fetch.places = large_alloc(join->n_numbers, fetch.width);
    fetch.strips = strips_new(join->now, fetch.extremes, 8 * (unsigned)fetch.width);
    if (!join->absence && fetch.width < 8)
        fetch.absence = join->absence = strips_new(join->now, (Extremes){0, 1, false}, 1);
    run_over(&fetch, join->then, scatter);
    run_over(&fetch, join->all_now, gather);
    g_free(fetch.places);
    axes_clear(&fetch.axes);
    return fetch.strips;
}

Strip **join_field(Join *join, const Field *field, GError **error)
{
    if (!join->then)
        return strips_new(join->now, (Extremes){DATUM_MAX, DATUM_MIN, true}, 0);
    g_autoptr(GPtrArray) strips = g_ptr_array_new();
    need_column(join->then, field->column, strips);
    return cube_verify(join->cube, strips, join->bytes, error) ? look_up(join, field) : NULL;
}

Strip **join_absence(Join *join, Datum unloaded)
{
    if (!join->then)
        return strips_new(join->now, (Extremes){unloaded, unloaded, false}, 0);
    if (!join->absence) {
        g_autofree Strip **unused = look_up(join, NULL);
        for (size_t i = 0; i < join->now->n_parts; i++)
            g_free(unused[i]);
    }
    return g_steal_pointer(&join->absence);
}
