#include "cube/scan/column_test.h"

enum {
    FEW_INTERVALS = 3, /* up to here, a pass for each beats looking every code up */
    BITMAP_BITS = 1 << 28,
};

static void set_bits(uint32_t *bitmap, uint64_t low, uint64_t high)
{
    for (uint64_t word = low / 32; word <= high / 32; word++)
        bitmap[word] |= (word == low / 32 ? UINT32_MAX << (low % 32) : UINT32_MAX) &
                        (word == high / 32 ? UINT32_MAX >> (31 - high % 32) : UINT32_MAX);
}

/* Sets bit `datum - origin` for each datum of the set within the extremes. */
static void set_members(const ColumnTest *test, Extremes extremes, uint64_t origin, uint32_t *bitmap)
{
    const Interval *intervals = (const Interval *)test->intervals->data;
    size_t n = test->intervals->len;
    for (size_t i = intervals_seek(intervals, n, extremes.min); i < n && intervals[i].low <= extremes.max;
         i++)
        set_bits(bitmap, (uint64_t)MAX(intervals[i].low, extremes.min) - origin,
                 (uint64_t)MIN(intervals[i].high, extremes.max) - origin);
}

void column_test_prepare(ColumnTest *test, Extremes extremes, Charge *charge)
{
    uint64_t span = extremes_span(extremes);
    if (test->intervals->len <= FEW_INTERVALS || span < 255 || span >= BITMAP_BITS ||
        !charge_add(charge, span / 8))
        return;
    test->covers = extremes;
    test->bitmap = g_new0(uint32_t, (span + 1) / 32 + 1);
    set_members(test, extremes, (uint64_t)extremes.min - 1, test->bitmap);
}

void column_test_clear(ColumnTest *test)
{
    g_clear_pointer(&test->intervals, g_array_unref);
    g_clear_pointer(&test->bitmap, g_free);
}

static void keep_one_by_one(const ColumnTest *test, const Block *block, Mask *mask)
{
    const Interval only = g_array_index(test->intervals, Interval, 0);
    for (size_t word = 0; word < MASK_WORDS; word++) {
        uint64_t passed = 0;
        for (uint64_t rest = mask->words[word]; rest; rest &= rest - 1) {
            unsigned bit = (unsigned)__builtin_ctzll(rest);
            Datum datum = block_datum(block, packed_get(block->codes, word * 64 + bit));
            bool passes = test->intervals->len == 1 ? (datum >= only.low) & (datum <= only.high)
                                                    : column_test_holds(test, datum);
            passed |= (uint64_t)passes << bit;
        }
        mask->words[word] = passed;
    }
}

static void keep_interval(Interval interval, const Block *block, const Kernels *kernels, Mask *mask)
{
    uint64_t low = (uint64_t)MAX(interval.low, block->extremes.min) - block->origin;
    uint64_t high = (uint64_t)MIN(interval.high, block->extremes.max) - block->origin;
    kernels->keep_between(block->codes, (uint32_t)low, (uint32_t)(high - low), mask->words);
}

/* It is right for every code but a blank's. */
static void keep_values(const ColumnTest *test, const Block *block, const Kernels *kernels, Mask *mask)
{
    Extremes extremes = block->extremes;
    const Interval *first = (const Interval *)test->intervals->data;
    const Interval *end = first + test->intervals->len;
    first += intervals_seek(first, test->intervals->len, extremes.min);
    size_t n = 0;
    while (n <= FEW_INTERVALS && first + n < end && first[n].low <= extremes.max)
        n++;
    if (n == 1) {
        keep_interval(*first, block, kernels, mask);
    } else if (n <= FEW_INTERVALS) {
        Mask passed = {0};
        for (size_t i = 0; i < n; i++) {
            Mask within = *mask;
            keep_interval(first[i], block, kernels, &within);
            mask_or(&passed, &within);
        }
        *mask = passed;
    } else if (test->bitmap && extremes.min >= test->covers.min && extremes.max <= test->covers.max) {
        kernels->keep_many(block->codes, test->bitmap,
                           (uint32_t)(block->origin - (uint64_t)test->covers.min + 1),
                           (uint32_t)((uint64_t)extremes.max - block->origin), mask->words);
    } else {
        keep_one_by_one(test, block, mask);
    }
}

/* Tests the block's stored codes, which need not be one to a row. */
static void keep_codes(const ColumnTest *test, const Block *block, const Kernels *kernels, Mask *mask)
{
    bool blank_passes = block->extremes.has_blank && column_test_holds(test, DATUM_BLANK);
    if (block->codes.bits <= 8) {
        uint32_t set[8] = {blank_passes};
        set_members(test, block->extremes, block->origin, set);
        kernels->keep_few(block->codes, set, mask->words);
        return;
    }
    if (!block->extremes.has_blank) {
        keep_values(test, block, kernels, mask);
        return;
    }
    Mask blanks = *mask;
    kernels->keep_between(block->codes, 0, 0, blanks.words);
    mask_and_not(mask, &blanks);
    keep_values(test, block, kernels, mask);
    if (blank_passes)
        mask_or(mask, &blanks);
}

static void keep_runs(const ColumnTest *test, const Block *block, const Kernels *kernels, Mask *mask)
{
    Mask passed;
    mask_fill(&passed, 0, block->count);
    keep_codes(test, block, kernels, &passed);
    size_t from = 0;
    MASK_EACH (run, passed.words) {
        mask_remove_range(mask, from, run ? block->ends[run - 1] : 0);
        from = block->ends[run];
    }
    mask_remove_range(mask, from, BLOCK_ROWS);
}

static void keep_sparse(const ColumnTest *test, const Block *block, const Kernels *kernels, Mask *mask)
{
    bool common_passes = column_test_holds(test, block_datum(block, block->common));
    Mask codes, rows;
    mask_fill(&codes, 0, block->count);
    keep_codes(test, block, kernels, &codes);
    kernels->spread(codes.words, block->exceptions->words, rows.words);
    for (size_t i = 0; i < MASK_WORDS; i++)
        mask->words[i] &= rows.words[i] | (common_passes ? ~block->exceptions->words[i] : 0);
}

void column_test_keep(const ColumnTest *test, const Block *block, const Kernels *kernels, Mask *mask)
{
    if (block->encoding == ENCODING_PACKED)
        keep_codes(test, block, kernels, mask);
    else if (block->encoding == ENCODING_RUNS)
        keep_runs(test, block, kernels, mask);
    else if (block->encoding == ENCODING_SPARSE)
        keep_sparse(test, block, kernels, mask);
    else
        keep_one_by_one(test, block, mask);
}
