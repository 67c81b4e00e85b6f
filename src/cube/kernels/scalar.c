/* The kernels in plain C. */
#include "cube/kernels/counting.h"

static inline uint64_t extract_bits(uint64_t bits, uint64_t where)
{
    uint64_t out = 0;
    for (unsigned at = 0; where; where &= where - 1, at++)
        out |= (uint64_t)((bits & where & -where) != 0) << at;
    return out;
}

static inline uint64_t deposit_bits(uint64_t bits, uint64_t where)
{
    uint64_t out = 0;
    for (; where; where &= where - 1, bits >>= 1)
        out |= where & -where & -(bits & 1);
    return out;
}

static inline size_t lowest_bit(uint64_t bits)
{
    return (size_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
}

static void unpack(Packed codes, size_t n, uint32_t *out)
{
    for (size_t i = 0; i < n; i++)
        out[i] = (uint32_t)packed_get(codes, i);
}

static size_t take(Packed codes, const uint64_t *mask, uint32_t *out)
{
    size_t n = 0;
    MASK_EACH (row, mask)
        out[n++] = (uint32_t)packed_get(codes, row);
    return n;
}

static inline void keep_if(uint64_t *mask, size_t row, bool passes)
{
    mask[row / 64] &= ~((uint64_t)!passes << (row % 64));
}

static void keep_between(Packed codes, uint32_t low, uint32_t span, uint64_t *mask)
{
    MASK_EACH (row, mask)
        keep_if(mask, row, (uint32_t)packed_get(codes, row) - low <= span);
}

static void keep_many(Packed codes, const uint32_t *set, uint32_t delta, uint32_t top, uint64_t *mask)
{
    (void)top;
    MASK_EACH (row, mask) {
        uint32_t bit = (uint32_t)packed_get(codes, row) + delta;
        keep_if(mask, row, set[bit / 32] >> (bit % 32) & 1);
    }
}

static void keep_few(Packed codes, const uint32_t set[8], uint64_t *mask)
{
    keep_many(codes, set, 0, 255, mask);
}

static void sum_spans(Packed codes, const uint64_t *mask, const uint16_t *ends, size_t n, uint64_t *sums)
{
    size_t row = 0;
    for (size_t i = 0; i < n; i++) {
        uint64_t sum = 0;
        for (; row < ends[i]; row++)
            if (mask[row / 64] >> (row % 64) & 1)
                sum += packed_get(codes, row);
        sums[i] = sum;
    }
}

static void rank(uint32_t *codes, size_t n, const uint32_t *bounds, size_t n_bounds)
{
    for (size_t i = 0; i < n; i++) {
        uint32_t reached = 0;
        for (size_t b = 0; b < n_bounds; b++)
            reached += codes[i] >= bounds[b];
        codes[i] = reached;
    }
}

static void add_digits(const uint32_t *codes, size_t n, DigitRule rule, uint32_t *groups)
{
    for (size_t i = 0; i < n; i++) {
        uint32_t digit = rule.keep_zero && !codes[i] ? 0 : codes[i] + rule.delta;
        groups[i] += (rule.table ? rule.table[digit] : digit) * rule.stride;
    }
}

const Kernels scalar_kernels = {
    .name = "scalar",
    .count = count,
    .count_spans = count_spans,
    .positions = positions,
    .squeeze = squeeze,
    .spread = spread,
    .unpack = unpack,
    .take = take,
    .keep_between = keep_between,
    .keep_few = keep_few,
    .keep_many = keep_many,
    .sum_spans = sum_spans,
    .greatest = greatest,
    .rank = rank,
    .add_digits = add_digits,
};
