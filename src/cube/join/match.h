/* What the steps of a pairing share. Looking a key up among all the others costs a miss in the processor's
 * cache. So the rows of the two first parts, which are nearly all, are paired in a quicker way where that
 * works, and only the rest are looked up. */
#pragma once

#include "cube/join/key_numbers.h"
#include "cube/join/pairing.h"

/* How many slots the partners have past their roster's, for writes that are not wanted. */
#define MATCH_SPARE (2 * BLOCK_ROWS)

typedef struct {
    const Roster *rosters[2];
    const Mask *wanted[2];
    uint32_t *partners[2];
    KeyNumbers numbers;
} Match;

static inline bool match_wants(const Match *match, int side, size_t block)
{
    return !match->wanted[side] || mask_any(&match->wanted[side][block]);
}

/* Pairs most of the wanted rows of two first parts that have much the same order. It writes only the partners
 * of blocks with wanted rows, which start as zeros. */
void match_nearby(const Match *match);
