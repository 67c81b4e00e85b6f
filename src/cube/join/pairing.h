/* Finds, for each row of two snapshots, the same key's row in the other. */
#pragma once

#include "cube/scan/roster.h"

typedef struct {
    uint32_t *partners[2]; /* for each roster, by slot: the slot in the other, or 0 */
    Charge charge;
} Pairing;

/* The rosters are verified. */
bool pairing_init(Pairing *pairing, const Roster *first, const Roster *second, GError **error);
/* It may also be given zeros. */
void pairing_clear(Pairing *pairing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pairing, pairing_clear)

/* Clears those of a tile's rows that have a partner, given the partners of its roster. */
static inline void pairing_keep_unpaired(const uint32_t *partners, const Tile *tile, Mask *mask)
{
    tile->cube->kernels->keep_between((Packed){(const uint8_t *)(partners + tile->slot), 32}, 0, 0,
                                      mask->words);
}
