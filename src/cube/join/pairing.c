#include "cube/join/pairing.h"

#include "base/memory.h"
#include "cube/join/key_numbers.h"

typedef struct {
    Pairing *pairing;
    const Part *aligned[2]; /* each roster's first part, if both have one base's keys; else NULL */
    KeyNumbers numbers;
    uint32_t *slots; /* by key number, in the second roster */
} Match;

static bool are_aligned(const Roster *first, const Roster *second)
{
    if (!first->parts->len || !second->parts->len)
        return false;
    const Part *a = first->parts->pdata[0], *b = second->parts->pdata[0];
    const GPtrArray *key = first->cube->model->key;
    for (guint i = 0; i < key->len; i++)
        if (a->columns[((const Column *)key->pdata[i])->index] !=
            b->columns[((const Column *)key->pdata[i])->index])
            return false;
    return key->len > 0;
}

/* Pairs the rows that have the same place on both dates, and selects the rest. */
static const uint16_t *pair_in_place(const Match *match, int side, const Tile *tile, Selection *rest)
{
    Mask both = tile->present, others = tile->present;
    if (tile->part == match->aligned[side] && part_keep_present(match->aligned[!side], tile->block, &both)) {
        uint32_t *restrict partners = match->pairing->partners[side] + tile->slot;
        const uint8_t *bits = (const uint8_t *)both.words;
        for (uint32_t byte = 0, slot = (uint32_t)tile->slot; byte < sizeof both; byte++)
            for (uint32_t bit = 0; bit < 8; bit++)
                partners[byte * 8 + bit] = bits[byte] & 1U << bit ? slot + byte * 8 + bit : 0;
        mask_and_not(&others, &both);
    }
    return tile_select(tile, &others, rest);
}

static void scatter(void *data, const Tile *tile)
{
    const Match *match = data;
    Selection rest;
    const uint16_t *rows = pair_in_place(match, 1, tile, &rest);
    if (!rest.count)
        return;
    g_autofree uint32_t *numbers = key_numbers_of(&match->numbers, tile->part, tile->block, &rest);
    for (size_t i = 0; i < rest.count; i++)
        match->slots[numbers[i]] = (uint32_t)tile->slot + rows[i];
}

static void gather(void *data, const Tile *tile)
{
    const Match *match = data;
    Selection rest;
    const uint16_t *rows = pair_in_place(match, 0, tile, &rest);
    if (!rest.count)
        return;
    g_autofree uint32_t *found = key_numbers_of(&match->numbers, tile->part, tile->block, &rest);
    for (size_t i = 0; i < rest.count; i++)
        found[i] = match->slots[found[i]];
    uint32_t *const *partners = match->pairing->partners;
    for (size_t i = 0; i < rest.count; i++) {
        partners[0][tile->slot + rows[i]] = found[i];
        if (found[i])
            partners[1][found[i]] = (uint32_t)tile->slot + rows[i];
    }
}

bool pairing_init(Pairing *pairing, const Roster *first, const Roster *second, GError **error)
{
    Budget *budget = first->cube->budget;
    *pairing = (Pairing){.charge.budget = budget};
    Match match = {.pairing = pairing};
    if (are_aligned(first, second))
        match = (Match){pairing, .aligned = {first->parts->pdata[0], second->parts->pdata[0]}};
    key_numbers_init(&match.numbers, second);
    if (charge_set(&pairing->charge, (roster_slots(first) + roster_slots(second)) * sizeof(uint32_t)) &&
        charge_add(&match.numbers.charge, match.numbers.count * sizeof(uint32_t))) {
        pairing->partners[0] = LARGE_NEW(uint32_t, roster_slots(first));
        pairing->partners[1] = LARGE_NEW(uint32_t, roster_slots(second));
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
