/* Looking a key up in an array of them all costs a miss in the processor's cache. So the rows of the two
 * first parts, which are nearly all, are paired in a quicker way where that works, and only the rest are
 * looked up.
 */
#include "cube/join/pairing.h"

#include "base/memory.h"
#include "cube/join/key_numbers.h"

#include <stdlib.h>

enum {
    SAMPLE = 128,               /* one key in so many tells where its block's rows lie on the other date */
    WINDOW = BLOCK_ROWS + 1024, /* how many rows there are tried */
    TABLE_SLOTS = 1 << 16,
};

typedef struct {
    uint32_t *partners[2];
    const Part *firsts[2];
    KeyNumbers numbers;
    uint32_t *slots;   /* in the second roster, by key number */
    uint32_t *keys;    /* of its first part, by slot: the number plus one, or 0 */
    uint32_t *samples; /* its slots, by key number over SAMPLE */
    uint16_t *tables;  /* for each worker, places in the window by the low bits of their keys */
} Match;

static bool share_keys(const Match *match, const GPtrArray *key)
{
    for (guint i = 0; i < key->len; i++) {
        size_t column = ((const Column *)key->pdata[i])->index;
        if (match->firsts[0]->columns[column] != match->firsts[1]->columns[column])
            return false;
    }
    return key->len > 0;
}

/* Two dates that lean on one base have each key in the same place. */
static void pair_in_place(void *data, const Tile *tile)
{
    const Match *match = data;
    Mask both = tile->present;
    if (!part_keep_present(match->firsts[1], tile->block, &both))
        return;
    uint32_t *restrict partners = match->partners[0] + tile->slot;
    for (uint32_t row = 0, slot = (uint32_t)tile->slot; row < BLOCK_ROWS; row++)
        partners[row] = slot + row;
    for (size_t word = 0; word < MASK_WORDS; word++)
        both.words[word] = ~both.words[word];
    MASK_EACH (row, both.words)
        partners[row] = 0;
    memcpy(match->partners[1] + tile->slot, partners, BLOCK_ROWS * sizeof *partners);
}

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

static void note_keys(void *data, const Tile *tile)
{
    const Match *match = data;
    uint32_t *keys = match->keys + tile->slot;
    read_keys(match, tile, keys);
    for (uint32_t row = 0; row < BLOCK_ROWS; row++)
        if (G_UNLIKELY(keys[row] % SAMPLE == 1))
            match->samples[keys[row] / SAMPLE] = (uint32_t)tile->slot + row;
}

static int compare_slots(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* The first slot of the window in which most of a block's keys lie, or 0 if no sample tells. */
static uint32_t find_window(const Match *match, const uint32_t *keys)
{
    int64_t starts[BLOCK_ROWS];
    size_t n = 0;
    for (int64_t row = 0; row < BLOCK_ROWS; row++)
        if (G_UNLIKELY(keys[row] % SAMPLE == 1) && match->samples[keys[row] / SAMPLE])
            starts[n++] = match->samples[keys[row] / SAMPLE] - row;
    qsort(starts, n, sizeof *starts, compare_slots);
    return n ? (uint32_t)MAX(starts[n / 2] - (WINDOW - BLOCK_ROWS) / 2, 1) : 0;
}

/* Two bases have much the same order, so a block's keys lie close together in the other. Whatever the table
 * holds, a pair is made only of equal keys. */
static void pair_nearby(void *data, const Tile *tile)
{
    const Match *match = data;
    uint32_t keys[BLOCK_ROWS];
    read_keys(match, tile, keys);
    uint32_t start = find_window(match, keys), slot = (uint32_t)tile->slot;
    if (!start)
        return;
    const uint32_t *restrict window = match->keys + start;
    uint16_t *restrict table = match->tables + tile->worker * TABLE_SLOTS;
    uint32_t *restrict forth = match->partners[0] + slot, *restrict back = match->partners[1] + start;
    for (uint32_t place = 0; place < WINDOW; place++)
        table[window[place] % TABLE_SLOTS] = (uint16_t)place;
    for (uint32_t row = 0, unused; row < BLOCK_ROWS; row++) {
        uint32_t place = table[keys[row] % TABLE_SLOTS];
        bool is_pair = (window[place] == keys[row]) & (keys[row] != 0);
        forth[row] = (start + place) & -(uint32_t)is_pair;
        *(is_pair ? &back[place] : &unused) = slot + row;
    }
}

static void pair_first_parts(Match *match, const Roster *first, const Roster *second)
{
    if (!first->parts->len || !second->parts->len)
        return;
    match->firsts[0] = first->parts->pdata[0];
    match->firsts[1] = second->parts->pdata[0];
    if (share_keys(match, first->cube->model->key)) {
        roster_walk_part(first, 0, pair_in_place, match);
        return;
    }
    g_autofree uint32_t *keys = match->keys = LARGE_NEW(uint32_t, roster_slots(second) + WINDOW);
    g_autofree uint32_t *samples = match->samples = g_new0(uint32_t, match->numbers.count / SAMPLE + 2);
    g_autofree uint16_t *tables = match->tables =
        g_new0(uint16_t, workers_count(first->cube->workers) * TABLE_SLOTS);
    roster_walk_part(second, 0, note_keys, match);
    roster_walk_part(first, 0, pair_nearby, match);
}

/* Selects a tile's rows that have no partner yet, and gives their numbers for the caller to free. */
static uint32_t *select_unpaired(const Match *match, int side, const Tile *tile, Selection *rest)
{
    Mask unpaired = tile->present;
    pairing_keep_unpaired(match->partners[side], tile, &unpaired);
    tile_select(tile, &unpaired, rest);
    return rest->count ? key_numbers_of(&match->numbers, tile->part, tile->block, rest) : NULL;
}

static void scatter(void *data, const Tile *tile)
{
    const Match *match = data;
    Selection rest;
    g_autofree uint32_t *numbers = select_unpaired(match, 1, tile, &rest);
    for (size_t i = 0; i < rest.count; i++)
        match->slots[numbers[i]] = (uint32_t)tile->slot + rest.rows[i];
}

static void gather(void *data, const Tile *tile)
{
    const Match *match = data;
    Selection rest;
    g_autofree uint32_t *found = select_unpaired(match, 0, tile, &rest);
    for (size_t i = 0; i < rest.count; i++)
        found[i] = match->slots[found[i]];
    for (size_t i = 0; i < rest.count; i++) {
        match->partners[0][tile->slot + rest.rows[i]] = found[i];
        if (found[i])
            match->partners[1][found[i]] = (uint32_t)tile->slot + rest.rows[i];
    }
}

bool pairing_init(Pairing *pairing, const Roster *first, const Roster *second, GError **error)
{
    Budget *budget = first->cube->budget;
    *pairing = (Pairing){.charge.budget = budget};
    Match match = {0};
    key_numbers_init(&match.numbers, second);
    if (charge_set(&pairing->charge, (roster_slots(first) + roster_slots(second)) * sizeof(uint32_t)) &&
        charge_add(&match.numbers.charge,
                   MAX(match.numbers.count, roster_slots(second)) * sizeof(uint32_t))) {
        match.partners[0] = pairing->partners[0] = LARGE_NEW(uint32_t, roster_slots(first) + WINDOW);
        match.partners[1] = pairing->partners[1] = LARGE_NEW(uint32_t, roster_slots(second) + WINDOW);
        pair_first_parts(&match, first, second);
        g_autofree uint32_t *slots = match.slots = LARGE_NEW(uint32_t, match.numbers.count);
        roster_walk(second, scatter, &match);
        roster_walk(first, gather, &match);
    }
    key_numbers_clear(&match.numbers);
    return budget_check(budget, error);
}

void pairing_clear(Pairing *pairing)
{
    g_clear_pointer(&pairing->partners[0], g_free);
    g_clear_pointer(&pairing->partners[1], g_free);
    charge_clear(&pairing->charge);
}
