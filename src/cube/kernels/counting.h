/* Kernels whose source is the same for every instruction set. Each set compiles its own copy, so that it gets
 * that set's instructions for counting bits. */
#pragma once

#include "cube/kernels/mask.h"

/* The including file defines these as x86's pext, pdep and tzcnt. The last may give anything for 0. */
static inline uint64_t extract_bits(uint64_t bits, uint64_t where);
static inline uint64_t deposit_bits(uint64_t bits, uint64_t where);
static inline size_t lowest_bit(uint64_t bits);

static size_t count(const uint64_t *mask)
{
    size_t total = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < MASK_WORDS; i++)
        total += (size_t)__builtin_popcountll(mask[i]);
    return total;
}

static void count_spans(const uint64_t *mask, const uint16_t *ends, size_t n, uint32_t *counts)
{
    uint32_t before[MASK_WORDS];
    uint32_t total = 0;
#pragma GCC unroll 16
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

/* Writes `batch` rows at a time whether or not they are set, which costs less than the branches would. */
static inline __attribute__((always_inline)) void list_rows(const uint64_t *mask, size_t batch,
                                                            uint16_t *rows)
{
    for (size_t i = 0; i < MASK_WORDS; i++) {
        uint64_t rest = mask[i];
        uint16_t *next = rows + __builtin_popcountll(rest);
        do {
#pragma GCC unroll 12
            for (size_t k = 0; k < batch; k++, rest &= rest - 1)
                *rows++ = (uint16_t)(i * 64 + lowest_bit(rest));
        } while (rest);
        rows = next;
    }
}

static void positions(const uint64_t *mask, size_t count, uint16_t *rows)
{
    if (count <= MASK_WORDS / 2)
        list_rows(mask, 2, rows);
    else if (count <= (size_t)2 * MASK_WORDS)
        list_rows(mask, 5, rows);
    else
        list_rows(mask, 10, rows);
}

static uint32_t greatest(const uint32_t *codes, size_t n, uint32_t less, uint32_t flip)
{
    uint32_t most = 0;
    for (size_t i = 0; i < n; i++) {
        uint32_t code = (codes[i] - less) ^ flip;
        most = code > most ? code : most;
    }
    return most;
}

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
