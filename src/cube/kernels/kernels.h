/* The inner loops of a scan, over one block of rows. Each exists in plain C and for AVX2, and both give the
 * same bits.
 *
 * A mask has one bit for each row, in MASK_WORDS words. Kernels work in whole words: they may read up to 64
 * codes past the last one that they are asked for, and write up to 64 past the last that they give. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    BLOCK_ROWS = 4096,
    MASK_WORDS = BLOCK_ROWS / 64,
    BLOCK_ROOM = BLOCK_ROWS + 64, /* the length of an array that a kernel writes */
};

/* Unsigned codes of equal width, with no gaps, lowest bit first. */
typedef struct {
    const uint8_t *data;
    unsigned bits; /* kernels take 1 to 25, and 32; packed_get also 0, 33 to 56, and 64 */
} Packed;

/* How codes become one digit of a group's number. */
typedef struct {
    uint32_t delta;        /* is added to each code, */
    bool keep_zero;        /* but not to 0, if this is set; */
    const uint32_t *table; /* then the sum is looked up here, unless this is NULL, */
    uint32_t stride;       /* and multiplied by this */
} DigitRule;

typedef struct {
    const char *name;

    size_t (*count)(const uint64_t *mask);
    /* Spans lie end to end from row 0, and span i stops before row ends[i]. */
    void (*count_spans)(const uint64_t *mask, const uint16_t *ends, size_t n, uint32_t *counts);
    /* Lists the mask's rows, of which there are `count`. */
    void (*positions)(const uint64_t *mask, size_t count, uint16_t *rows);
    /* Moves the bits of `mask` that lie under `where` together, and clears the rest. */
    void (*squeeze)(const uint64_t *mask, const uint64_t *where, uint64_t *out);
    /* The reverse: deals the first bits of `mask` out to the set bits of `where`. */
    void (*spread)(const uint64_t *mask, const uint64_t *where, uint64_t *out);

    void (*unpack)(Packed codes, size_t n, uint32_t *out);
    /* Unpacks the codes under the mask, and says how many they were. */
    size_t (*take)(Packed codes, const uint64_t *mask, uint32_t *out);

    /* These clear the mask's bit wherever the code fails: it must be from `low` to `low + span`, */
    void (*keep_between)(Packed codes, uint32_t low, uint32_t span, uint64_t *mask);
    /* or be below 256 and have its bit in `set`, */
    void (*keep_few)(Packed codes, const uint32_t set[8], uint64_t *mask);
    /* or have bit `code + delta` in `set`. No code under the mask is above `top`. */
    void (*keep_many)(Packed codes, const uint32_t *set, uint32_t delta, uint32_t top, uint64_t *mask);

    void (*sum_spans)(Packed codes, const uint64_t *mask, const uint16_t *ends, size_t n, uint64_t *sums);

    /* The greatest of `(code - less) ^ flip`, among at least one code. */
    uint32_t (*greatest)(const uint32_t *codes, size_t n, uint32_t less, uint32_t flip);

    /* Replaces each code with the number of bounds that are not above it. */
    void (*rank)(uint32_t *codes, size_t n, const uint32_t *bounds, size_t n_bounds);
    void (*add_digits)(const uint32_t *codes, size_t n, DigitRule rule, uint32_t *groups);
} Kernels;

extern const Kernels scalar_kernels;
extern const Kernels avx2_kernels; /* on x86-64 */

/* The best set that the processor has, capped by DAYBOOK_SIMD. */
const Kernels *kernels_choose(void);

static inline uint64_t packed_get(Packed codes, size_t index)
{
    size_t bit = index * codes.bits;
    uint64_t word;
    memcpy(&word, codes.data + bit / 8, sizeof word);
    return codes.bits == 64 ? word : (word >> (bit % 8)) & ((UINT64_C(1) << codes.bits) - 1);
}
