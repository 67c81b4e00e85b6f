/* One bit for each row of a block. */
#pragma once

#include "cube/kernels/kernels.h"

typedef struct {
    uint64_t words[MASK_WORDS];
} Mask;

/* Runs the statement that follows with `row` set to each row under the mask's words, in order. */
#define MASK_EACH(row, words)                                                                                \
    for (size_t word_ = 0; word_ < MASK_WORDS; word_++)                                                      \
        for (uint64_t rest_ = (words)[word_], (row);                                                         \
             rest_ && ((row) = word_ * 64 + (unsigned)__builtin_ctzll(rest_), true); rest_ &= rest_ - 1)

/* The bits of a word that stand for rows at or after `row`, and those for rows before `end`. */
static inline uint64_t bits_from(size_t row)
{
    return UINT64_MAX << (row % 64);
}

static inline uint64_t bits_before(size_t end)
{
    return UINT64_MAX >> (-end % 64);
}

static inline bool mask_has(const Mask *mask, size_t row)
{
    return mask->words[row / 64] >> (row % 64) & 1;
}

static inline void mask_add(Mask *mask, size_t row)
{
    mask->words[row / 64] |= UINT64_C(1) << (row % 64);
}

static inline void mask_remove_range(Mask *mask, size_t from, size_t to)
{
    if (from >= to)
        return;
    uint64_t bits = bits_from(from);
    for (size_t word = from / 64; word < (to - 1) / 64; word++, bits = UINT64_MAX)
        mask->words[word] &= ~bits;
    mask->words[(to - 1) / 64] &= ~(bits & bits_before(to));
}

/* Sets the rows from `from` up to `to`, and no others. */
static inline void mask_fill(Mask *mask, size_t from, size_t to)
{
    memset(mask, 0xff, sizeof *mask);
    mask_remove_range(mask, 0, from);
    mask_remove_range(mask, to, BLOCK_ROWS);
}

static inline void mask_and(Mask *restrict mask, const Mask *restrict other)
{
    for (size_t i = 0; i < MASK_WORDS; i++)
        mask->words[i] &= other->words[i];
}

static inline void mask_and_not(Mask *restrict mask, const Mask *restrict other)
{
    for (size_t i = 0; i < MASK_WORDS; i++)
        mask->words[i] &= ~other->words[i];
}

static inline void mask_or(Mask *restrict mask, const Mask *restrict other)
{
    for (size_t i = 0; i < MASK_WORDS; i++)
        mask->words[i] |= other->words[i];
}

static inline bool mask_any(const Mask *mask)
{
    uint64_t any = 0;
    for (size_t i = 0; i < MASK_WORDS; i++)
        any |= mask->words[i];
    return any;
}
