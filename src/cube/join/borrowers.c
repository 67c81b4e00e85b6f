#include "cube/join/borrowers.h"

#include "base/memory.h"
#include "cube/join/key_numbers.h"
#include "cube/store/layer.h"
#include "model/reach.h"

struct Borrowers {
    Layer layer;
    const Condition *deciders;
    Borrowers *whole; /* over the cube that `under` narrows, or NULL */
    Charge charge;
};

/* One date's work. A bucket is held as its digit: 0 for a blank, and from 1 up. */
typedef struct {
    const Loans *loans;
    Filter *deciders;
    KeyNumbers borrowers, buckets;
    uint8_t *worst; /* for each worker, by borrower; in the end, the first holds them all */
    const Roster *rows;
    Segment *segment;
} Spread;

static void note_worst(void *data, const Tile *tile)
{
    const Spread *spread = data;
    Selection selection;
    if (!tile_filter(tile, &tile->present, spread->deciders, &selection.mask))
        return;
    size_t n = selection_begin(&selection, tile->cube->kernels);
    g_autofree uint32_t *borrowers = key_numbers_of(&spread->borrowers, tile->part, tile->block, &selection);
    g_autofree uint32_t *digits = key_numbers_of(&spread->buckets, tile->part, tile->block, &selection);
    uint8_t *restrict worst = spread->worst + tile->worker * spread->borrowers.count;
    for (size_t i = 0; i < n; i++)
        worst[borrowers[i]] = (uint8_t)MAX(worst[borrowers[i]], digits[i]);
}

/* Contracts with no borrower have nothing to do with each other, so each decides alone. A narrowed cube's row
 * may come from another date, and a right that its own bucket gave it there must hold here too. */
static void count_own_buckets(const Spread *spread, const Tile *tile, uint8_t *out)
{
    Selection selection;
    Datum borrowers[BLOCK_ROOM];
    Mask deciding;
    const uint16_t *rows = tile_select(tile, &tile->present, &selection);
    tile_read(tile, &selection, spread->loans->fields[LOAN_BORROWER], borrowers);
    tile_filter(tile, &tile->present, spread->deciders, &deciding);
    g_autofree uint32_t *digits = key_numbers_of(&spread->buckets, tile->part, tile->block, &selection);
    for (size_t i = 0; i < selection.count; i++) {
        uint8_t own = mask_has(&deciding, rows[i]) ? (uint8_t)digits[i] : 0;
        out[rows[i]] = borrowers[i] == DATUM_BLANK ? own : MAX(own, out[rows[i]]);
    }
}

static void hand_out(void *data, const Tile *tile)
{
    const Spread *spread = data;
    Selection selection;
    const uint16_t *rows = tile_select(tile, &tile->present, &selection);
    g_autofree uint32_t *borrowers = key_numbers_of(&spread->borrowers, tile->part, tile->block, &selection);
    const Part *part = &spread->segment->parts[tile->part - (const Part *)spread->rows->parts->pdata[0]];
    uint8_t *restrict out = strip_room(part->columns[spread->loans->worst_column.index], tile->block);
    const uint8_t *restrict worst = spread->worst;
    for (size_t i = 0; i < selection.count; i++)
        out[rows[i]] = worst[borrowers[i]];
    const Column *borrower = spread->loans->fields[LOAN_BORROWER]->column;
    if (tile->cube->whole || strip_extremes(tile->part->columns[borrower->index], tile->block).has_blank)
        count_own_buckets(spread, tile, out);
}

static void spread_over(Spread *spread, const Roster *whole)
{
    key_numbers_init_members(&spread->borrowers, spread->loans->fields[LOAN_BORROWER], NULL, whole, NULL);
    key_numbers_init_members(&spread->buckets, spread->loans->fields[LOAN_BUCKET], NULL, whole, NULL);
    size_t count = spread->borrowers.count, workers = workers_count(whole->cube->workers);
    if (charge_add(&spread->borrowers.charge, count * workers)) {
        g_autofree uint8_t *worst = spread->worst = large_alloc(count, workers);
        roster_walk(whole, note_worst, spread);
        for (const uint8_t *other = worst + count; other < worst + count * workers; other += count)
            for (size_t i = 0; i < count; i++)
                worst[i] = MAX(worst[i], other[i]);
        roster_walk(spread->rows, hand_out, spread);
    }
    key_numbers_clear(&spread->borrowers);
    key_numbers_clear(&spread->buckets);
}

static Segment *widen(Borrowers *borrowers, const Segment *under)
{
    Layer *layer = &borrowers->layer;
    size_t column = layer->under->n_columns;
    Segment *segment = layer_segment(layer, under->parts, under->n_parts);
    for (Part *part = segment->parts; part < segment->parts + segment->n_parts; part++)
        part->columns[column] = layer_keep(
            layer, strip_in_memory(part->rows, layer->cube.extremes[column], 8, &borrowers->charge));
    return segment;
}

static bool reach(void *data, size_t index, GError **error)
{
    Borrowers *borrowers = data;
    Layer *layer = &borrowers->layer;
    if (layer->cube.segments[index])
        return true;
    const Cube *under = layer->under;
    const Loans *loans = under->model->loans;
    g_autoptr(GPtrArray) fields = reach_list(borrowers->deciders);
    g_ptr_array_add(fields, (void *)loans->fields[LOAN_BORROWER]);
    g_ptr_array_add(fields, (void *)loans->fields[LOAN_BUCKET]);
    g_autoptr(Roster) whole = roster_of_segment(cube_whole(under), index, error);
    g_autoptr(Roster) rows = whole ? roster_of_segment(under, index, error) : NULL;
    g_autoptr(Filter) deciders = rows ? filter_new(under, borrowers->deciders, error) : NULL;
    if (!deciders || !roster_verify(whole, fields, error) || !roster_verify(rows, fields, error))
        return false;
    Segment *segment = widen(borrowers, under->segments[index]);
    if (budget_goes_on(under->budget))
        spread_over(&(Spread){loans, deciders, .rows = rows, .segment = segment}, whole);
    if (!budget_check(under->budget, error))
        return false;
    layer->cube.segments[index] = segment;
    return true;
}

Borrowers *borrowers_new(const Cube *under, const Condition *deciders)
{
    Borrowers *borrowers = g_new(Borrowers, 1);
    *borrowers = (Borrowers){.deciders = deciders, .charge.budget = under->budget};
    layer_init(&borrowers->layer, under, 1);
    Cube *cube = &borrowers->layer.cube;
    cube->reach = reach;
    cube->overlay = borrowers;
    cube->dictionaries[under->n_columns] = under->dictionaries[under->model->date->index];
    cube->extremes[under->n_columns] =
        (Extremes){0, (Datum)under->model->loans->fields[LOAN_BUCKET]->n_bounds, true};
    if (under->whole) {
        borrowers->whole = borrowers_new(under->whole, deciders);
        cube->whole = borrowers_cube(borrowers->whole);
    }
    return borrowers;
}

void borrowers_free(Borrowers *borrowers)
{
    g_clear_pointer(&borrowers->whole, borrowers_free);
    layer_clear(&borrowers->layer);
    charge_clear(&borrowers->charge);
    g_free(borrowers);
}

const Cube *borrowers_cube(const Borrowers *borrowers)
{
    return &borrowers->layer.cube;
}
