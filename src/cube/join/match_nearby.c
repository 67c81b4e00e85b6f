/* The keys of one block lie close together in the other part. A few of them tell where, and a table that fits
 * the processor's cache does the rest. Whatever that table holds, a pair is made only of equal keys. */
#include "base/memory.h"
#include "cube/join/match.h"

#include <stdlib.h>

enum {
    SAMPLE = 64,                /* one key in so many is a sample */
    MOST_SAMPLES = 15,          /* in a block */
    WINDOW = BLOCK_ROWS + 1024, /* how many rows of the other part are tried */
    TABLE_SLOTS = 1 << 16,
};

typedef struct {
    const Match *match;
    uint32_t *keys;    /* of the second part, by slot: the number plus one, or 0 */
    uint32_t *samples; /* its slots, by key number over SAMPLE */
    uint16_t *tables;  /* for each worker, places in the window by the low bits of their keys */
} Nearby;

/* The numbers plus one of all a block's rows, with 0 for those that are not present. */
static void read_keys(const Match *match, const Tile *tile, uint32_t *restrict out)
{
    Selection all;
    mask_fill(&all.mask, 0, tile_rows(tile));
    size_t n = selection_begin(&all, tile->cube->kernels);
    g_autofree uint32_t *numbers = key_numbers_of(&match->numbers, tile->part, tile->block, &all);
    for (size_t i = 0; i < n; i++)
        out[i] = numbers[i] + 1;
    memset(out + n, 0, (BLOCK_ROWS - n) * sizeof *out);
    mask_and_not(&all.mask, &tile->present);
    MASK_EACH (row, all.mask.words)
        out[row] = 0;
}

static void find_samples(const Tile *tile, const uint32_t *restrict keys, Mask *samples)
{
    uint8_t low[BLOCK_ROOM];
    for (size_t row = 0; row < BLOCK_ROWS; row++)
        low[row] = keys[row] % SAMPLE;
    *samples = tile->present;
    tile->cube->kernels->keep_between((Packed){low, 8}, 1, 0, samples->words);
}

static void note_keys(void *data, const Tile *tile)
{
    const Nearby *nearby = data;
    if (!match_wants(nearby->match, 1, tile->number))
        return;
    uint32_t *keys = nearby->keys + tile->slot;
    Mask samples;
    read_keys(nearby->match, tile, keys);
    find_samples(tile, keys, &samples);
    MASK_EACH (row, samples.words)
        nearby->samples[keys[row] / SAMPLE] = (uint32_t)(tile->slot + row);
}

static int compare_slots(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* The first slot of the window in which most of a block's keys lie, or 0 if no sample tells. */
static uint32_t find_window(const Nearby *nearby, const Tile *tile, const uint32_t *keys)
{
    int64_t starts[MOST_SAMPLES];
    size_t n = 0;
    Mask samples;
    find_samples(tile, keys, &samples);
    MASK_EACH (row, samples.words)
        if (n < MOST_SAMPLES && n * BLOCK_ROWS <= row * MOST_SAMPLES && nearby->samples[keys[row] / SAMPLE])
            starts[n++] = (int64_t)nearby->samples[keys[row] / SAMPLE] - (int64_t)row;
    qsort(starts, n, sizeof *starts, compare_slots);
    return n ? (uint32_t)MAX(starts[n / 2] - (WINDOW - BLOCK_ROWS) / 2, 1) : 0;
}

static void pair_block(void *data, const Tile *tile)
{
    const Nearby *nearby = data;
    const Match *match = nearby->match;
    if (!match_wants(match, 0, tile->number))
        return;
    uint32_t keys[BLOCK_ROWS], found[BLOCK_ROWS];
    uint16_t places[BLOCK_ROWS];
    read_keys(match, tile, keys);
    uint32_t start = find_window(nearby, tile, keys), slot = (uint32_t)tile->slot;
    if (!start)
        return;
    const uint32_t *restrict window = nearby->keys + start;
    uint16_t *restrict table = nearby->tables + tile->worker * TABLE_SLOTS;
    uint32_t *restrict forth = match->partners[0] + slot, *restrict back = match->partners[1];
#pragma GCC unroll 4
    for (uint32_t place = 0; place < WINDOW; place++)
        table[(uint16_t)window[place]] = (uint16_t)place;
#pragma GCC unroll 4
    for (size_t row = 0; row < BLOCK_ROWS; row++)
        found[row] = window[places[row] = table[(uint16_t)keys[row]]];
    /* A row without a pair writes to a spare slot of this worker's, which spares the last loop a branch. */
    uint32_t spare = (uint32_t)(roster_slots(match->rosters[1]) + tile->worker * 16 % MATCH_SPARE);
    for (size_t row = 0; row < BLOCK_ROWS; row++) {
        uint32_t is_pair = -(uint32_t)((found[row] == keys[row]) & (keys[row] != 0));
        forth[row] = (start + places[row]) & is_pair;
        found[row] = forth[row] | (spare & ~is_pair);
    }
#pragma GCC unroll 4
    for (uint32_t row = 0; row < BLOCK_ROWS; row++)
        back[found[row]] = slot + row;
}

void match_nearby(const Match *match)
{
    const Roster *second = match->rosters[1];
    size_t blocks = roster_start(second, 1);
    g_autofree uint32_t *keys = LARGE_UNSET(uint32_t, 1 + blocks * BLOCK_ROWS + WINDOW);
    /* The walk is sure to fill only the blocks that have wanted rows. */
    for (size_t block = 0; block < blocks; block++)
        if (!match->wanted[1] || !match_wants(match, 1, block))
            memset(keys + 1 + block * BLOCK_ROWS, 0, BLOCK_ROWS * sizeof *keys);
    memset(keys + 1 + blocks * BLOCK_ROWS, 0, WINDOW * sizeof *keys);
    g_autofree uint32_t *samples = g_new0(uint32_t, match->numbers.count / SAMPLE + 2);
    g_autofree uint16_t *tables = g_new0(uint16_t, workers_count(second->cube->workers) * TABLE_SLOTS);
    Nearby nearby = {match, keys, samples, tables};
    roster_walk_part(second, 0, note_keys, &nearby);
    roster_walk_part(match->rosters[0], 0, pair_block, &nearby);
}
