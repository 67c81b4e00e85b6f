/* Kernels whose source is the same for every instruction set. Each set compiles its own copy, so that it gets
 * that set's instructions for counting bits. */
#pragma once

#include "cube/kernels/mask.h"

static size_t count(const uint64_t *mask)
{
    size_t total = 0;
    for (size_t i = 0; i < MASK_WORDS; i++)
        total += (size_t)__builtin_popcountll(mask[i]);
    return total;
}

static void count_spans(const uint64_t *mask, const uint16_t *ends, size_t n, uint32_t *counts)
{
    uint32_t before[MASK_WORDS];
    uint32_t total = 0;
    for (size_t i = 0; i < MASK_WORDS; i++) {
        before[i] = total;
        total += (uint32_t)__builtin_popcountll(mask[i]);
    }
    uint32_t previous = 0;
    for (size_t i = 0; i < n; i++) {
        size_t word = ends[i] / 64;
        uint32_t upto = word == MASK_WORDS
                            ? total
                            : before[word] + (uint32_t)__builtin_popcountll(mask[word] & ~bits_from(ends[i]));
        counts[i] = upto - previous;
        previous = upto;
    }
}

/* Writes four rows at a time whether or not they are set, which costs less than the branches would. */
static void positions(const uint64_t *mask, uint16_t *rows)
{
    for (size_t i = 0; i < MASK_WORDS; i++) {
        uint64_t rest = mask[i];
        uint16_t *next = rows + __builtin_popcountll(rest);
        do {
#pragma GCC unroll 4
            for (size_t k = 0; k < 4; k++, rest &= rest - 1)
                *rows++ = (uint16_t)(i * 64 + (size_t)__builtin_ctzll(rest | UINT64_C(1) << 63));
        } while (rest);
        rows = next;
    }
}

/* The including file defines these as x86's pext and pdep. */
static inline uint64_t extract_bits(uint64_t bits, uint64_t where);
static inline uint64_t deposit_bits(uint64_t bits, uint64_t where);

static void squeeze(const uint64_t *mask, const uint64_t *where, uint64_t *out)
{
    memset(out, 0, MASK_WORDS * sizeof *out);
    uint64_t pending = 0;
    size_t at = 0;
    for (size_t i = 0; i < MASK_WORDS; i++) {
        uint64_t bits = extract_bits(mask[i], where[i]);
        size_t next = at + (size_t)__builtin_popcountll(where[i]);
        pending |= bits << (at % 64);
        out[at / 64] = pending;
        pending = next / 64 == at / 64 ? pending : bits >> 1 >> (63 - at % 64);
        at = next;
    }
    if (at < BLOCK_ROWS)
        out[at / 64] = pending;
}

static void spread(const uint64_t *mask, const uint64_t *where, uint64_t *out)
{
    size_t at = 0;
    for (size_t i = 0; i < MASK_WORDS; i++) {
        uint64_t bits = mask[at / 64] >> (at % 64) | mask[(at / 64 + 1) % MASK_WORDS] << 1 << (63 - at % 64);
        out[i] = deposit_bits(bits, where[i]);
        at += (size_t)__builtin_popcountll(where[i]);
    }
}
