/* Finds, for rows of two snapshots, the same key's row in the other. */
#pragma once

#include "cube/scan/roster.h"

typedef struct {
    /* For each roster, by slot: the slot in the other, or 0. It is right for the wanted rows, safe to use as
     * a slot for the rest of their blocks, and not to be read elsewhere. */
    uint32_t *partners[2];
    Charge charge;
} Pairing;

/* The rosters are verified. `wanted` holds, for each, a mask for each block, or NULL for all the rows. */
bool pairing_init(Pairing *pairing, Roster *const rosters[2], const Mask *const wanted[2], GError **error);
/* It may also be given zeros. */
void pairing_clear(Pairing *pairing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pairing, pairing_clear)

/* Clears those of a tile's rows that have a partner, given the partners of its roster. */
static inline void pairing_keep_unpaired(const uint32_t *partners, const Tile *tile, Mask *mask)
{
    tile->cube->kernels->keep_between((Packed){(const uint8_t *)(partners + tile->slot), 32}, 0, 0,
                                      mask->words);
}
