/* The kernels for AVX2 with BMI2, eight codes at a time. Only this file is compiled for those instructions.
 */
#include "cube/kernels/counting.h"

#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline))

static inline uint64_t extract_bits(uint64_t bits, uint64_t where)
{
    return _pext_u64(bits, where);
}

static inline uint64_t deposit_bits(uint64_t bits, uint64_t where)
{
    return _pdep_u64(bits, where);
}

static inline size_t lowest_bit(uint64_t bits)
{
    return _tzcnt_u64(bits);
}

INLINE __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

INLINE __m256i splat(uint32_t value)
{
    return _mm256_set1_epi32((int)value);
}

INLINE __m256i lane_numbers(void)
{
    return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
}

/* Eight codes fill `bits` whole bytes, so one shuffle and one shift serve every group of eight. */
typedef struct {
    const uint8_t *data;
    size_t bits, upper; /* the byte in a group at which the upper four codes are loaded */
    __m256i shuffle, shift, keep;
} Reader;

INLINE Reader reader_of(Packed codes)
{
    Reader reader = {.data = codes.data, .bits = codes.bits, .upper = codes.bits / 2};
    int skip = (int)reader.upper * 8;
    __m256i first_bit = _mm256_sub_epi32(_mm256_mullo_epi32(lane_numbers(), splat(codes.bits)),
                                         _mm256_setr_epi32(0, 0, 0, 0, skip, skip, skip, skip));
    reader.shuffle = _mm256_add_epi32(_mm256_mullo_epi32(_mm256_srli_epi32(first_bit, 3), splat(0x01010101)),
                                      splat(0x03020100));
    reader.shift = _mm256_and_si256(first_bit, splat(7));
    reader.keep = splat((uint32_t)((UINT64_C(1) << codes.bits) - 1));
    return reader;
}

/* `whole` says that the codes have 32 bits. It is a constant wherever this is inlined. */
INLINE __m256i read_group(const Reader *reader, size_t group, bool whole)
{
    if (whole)
        return load(reader->data + group * 32);
    const uint8_t *at = reader->data + group * reader->bits;
    __m256i bytes = _mm256_loadu2_m128i((const __m128i *)(at + reader->upper), (const __m128i *)at);
    return _mm256_and_si256(_mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, reader->shuffle), reader->shift),
                            reader->keep);
}

/* Asks for the codes of a word that comes some 2 KB later. The processor would not look past a page by
 * itself. */
INLINE void read_ahead(const Reader *reader, size_t word, bool whole)
{
    const uint8_t *at = reader->data + word * 8 * (whole ? 32 : reader->bits) + 2048;
    __builtin_prefetch(at);
    __builtin_prefetch(at + 64);
    __builtin_prefetch(at + 128);
    if (whole)
        __builtin_prefetch(at + 192);
}

/* Calls `function` with a reader, in one copy for 32-bit codes and one for the rest. */
#define WITH_READER(function, codes, ...)                                                                    \
    ((codes).bits == 32 ? function(reader_of(codes), true, __VA_ARGS__)                                      \
                        : function(reader_of(codes), false, __VA_ARGS__))

INLINE void unpack_with(Reader reader, bool whole, size_t n, uint32_t *out)
{
    for (size_t group = 0; group * 8 < n; group++)
        _mm256_storeu_si256((__m256i *)(out + group * 8), read_group(&reader, group, whole));
}

static void unpack(Packed codes, size_t n, uint32_t *out)
{
    WITH_READER(unpack_with, codes, n, out);
}

/* For each byte of a mask, the numbers of its set bits, one to a byte, lowest first. */
#define SET_BIT(m, b) ((uint64_t)(((m) >> (b)&1) * (b)) << 8 * __builtin_popcount((m) & ((1 << (b)) - 1)))
#define SET_BITS(m)                                                                                          \
    (SET_BIT(m, 1) | SET_BIT(m, 2) | SET_BIT(m, 3) | SET_BIT(m, 4) | SET_BIT(m, 5) | SET_BIT(m, 6) |         \
     SET_BIT(m, 7))
#define SET_BITS_4(m) SET_BITS(m), SET_BITS((m) + 1), SET_BITS((m) + 2), SET_BITS((m) + 3)
#define SET_BITS_16(m) SET_BITS_4(m), SET_BITS_4((m) + 4), SET_BITS_4((m) + 8), SET_BITS_4((m) + 12)
#define SET_BITS_64(m) SET_BITS_16(m), SET_BITS_16((m) + 16), SET_BITS_16((m) + 32), SET_BITS_16((m) + 48)
static const uint64_t set_bits[256] = {SET_BITS_64(0), SET_BITS_64(64), SET_BITS_64(128), SET_BITS_64(192)};

INLINE size_t take_with(Reader reader, bool whole, const uint64_t *mask, uint32_t *out)
{
    size_t n = 0;
    for (size_t word = 0; word < MASK_WORDS; word++) {
        uint64_t bits = mask[word];
        if (!bits)
            continue;
        read_ahead(&reader, word, whole);
#pragma GCC unroll 8
        for (size_t k = 0; k < 8; k++, bits >>= 8) {
            __m256i lanes = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&set_bits[bits & 255]));
            _mm256_storeu_si256((__m256i *)(out + n),
                                _mm256_permutevar8x32_epi32(read_group(&reader, word * 8 + k, whole), lanes));
            n += (size_t)__builtin_popcountll(bits & 255);
        }
    }
    return n;
}

static size_t take(Packed codes, const uint64_t *mask, uint32_t *out)
{
    return WITH_READER(take_with, codes, mask, out);
}

/* A test gives lanes whose top bit says that the code passes. */
typedef struct {
    __m256i a, b;
    const uint32_t *set;
} Operands;
typedef __m256i LaneTest(__m256i codes, const Operands *operands);

INLINE void keep_with(Reader reader, bool whole, LaneTest *test, Operands operands, uint64_t *mask)
{
    for (size_t word = 0; word < MASK_WORDS; word++) {
        if (!mask[word])
            continue;
        read_ahead(&reader, word, whole);
        uint64_t passed = 0;
#pragma GCC unroll 2
        for (size_t half = 0; half < 2; half++) {
            __m256i lanes[4];
#pragma GCC unroll 4
            for (size_t k = 0; k < 4; k++)
                lanes[k] = test(read_group(&reader, word * 8 + half * 4 + k, whole), &operands);
            /* Saturation keeps the signs, and the permutation undoes the way that packing interleaves. */
            __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(lanes[0], lanes[1]),
                                               _mm256_packs_epi32(lanes[2], lanes[3]));
            bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
            passed |= (uint64_t)(uint32_t)_mm256_movemask_epi8(bytes) << (half * 32);
        }
        mask[word] &= passed;
    }
}

INLINE __m256i is_between(__m256i codes, const Operands *operands)
{
    __m256i above_low = _mm256_sub_epi32(codes, operands->a);
    return _mm256_cmpeq_epi32(_mm256_min_epu32(above_low, operands->b), above_low);
}

static void keep_between(Packed codes, uint32_t low, uint32_t span, uint64_t *mask)
{
    WITH_READER(keep_with, codes, is_between, (Operands){.a = splat(low), .b = splat(span)}, mask);
}

INLINE __m256i bit_to_top(__m256i words, __m256i bits)
{
    return _mm256_sllv_epi32(words, _mm256_andnot_si256(bits, splat(31)));
}

INLINE __m256i is_among_few(__m256i codes, const Operands *operands)
{
    return bit_to_top(_mm256_permutevar8x32_epi32(operands->a, _mm256_srli_epi32(codes, 5)), codes);
}

static void keep_few(Packed codes, const uint32_t set[8], uint64_t *mask)
{
    keep_with(reader_of(codes), false, is_among_few, (Operands){.a = load(set)}, mask);
}

INLINE __m256i is_among_many(__m256i codes, const Operands *operands)
{
    __m256i bits = _mm256_add_epi32(_mm256_min_epu32(codes, operands->b), operands->a);
    return bit_to_top(_mm256_i32gather_epi32((const int *)operands->set, _mm256_srli_epi32(bits, 5), 4),
                      bits);
}

static void keep_many(Packed codes, const uint32_t *set, uint32_t delta, uint32_t top, uint64_t *mask)
{
    WITH_READER(keep_with, codes, is_among_many, (Operands){splat(delta), splat(top), set}, mask);
}

INLINE uint64_t add_lanes(__m256i lanes)
{
    __m128i pair = _mm_add_epi64(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
    return (uint64_t)_mm_cvtsi128_si64(pair) + (uint64_t)_mm_extract_epi64(pair, 1);
}

/* Each 64-bit lane of `pairs` sums two codes as if they were one number; `uppers` sums the upper codes alone,
 * which is enough to take them apart again. */
typedef struct {
    __m256i pairs, uppers;
} Sums;

INLINE void sums_add(Sums *sums, __m256i codes)
{
    sums->pairs = _mm256_add_epi64(sums->pairs, codes);
    sums->uppers = _mm256_add_epi64(sums->uppers, _mm256_srli_epi64(codes, 32));
}

INLINE void sum_word(const Reader *reader, bool whole, size_t word, uint64_t bits, Sums *sums)
{
    if (!bits)
        return;
    read_ahead(reader, word, whole);
    __m256i narrow = _mm256_setzero_si256(); /* eight codes of 25 bits cannot overflow a lane */
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; half++) {
        __m256i tops = _mm256_sllv_epi32(splat((uint32_t)(bits >> (half * 32))),
                                         _mm256_sub_epi32(splat(7), lane_numbers()));
#pragma GCC unroll 4
        for (size_t k = 4; k-- > 0; tops = _mm256_slli_epi32(tops, 8)) {
            __m256i codes = _mm256_and_si256(read_group(reader, word * 8 + half * 4 + k, whole),
                                             _mm256_srai_epi32(tops, 31));
            if (whole)
                sums_add(sums, codes);
            else
                narrow = _mm256_add_epi32(narrow, codes);
        }
    }
    if (!whole)
        sums_add(sums, narrow);
}

INLINE void sum_spans_with(Reader reader, bool whole, const uint64_t *mask, const uint16_t *ends, size_t n,
                           uint64_t *out)
{
    for (size_t i = 0, from = 0; i < n; from = ends[i++]) {
        Sums sums = {_mm256_setzero_si256(), _mm256_setzero_si256()};
        uint64_t within = bits_from(from);
        for (size_t word = from / 64; word * 64 < ends[i]; word++, within = UINT64_MAX) {
            within &= word * 64 + 64 > ends[i] ? bits_before(ends[i]) : UINT64_MAX;
            sum_word(&reader, whole, word, mask[word] & within, &sums);
        }
        __m256i lowers = _mm256_sub_epi64(sums.pairs, _mm256_slli_epi64(sums.uppers, 32));
        out[i] = add_lanes(_mm256_add_epi64(lowers, sums.uppers));
    }
}

static void sum_spans(Packed codes, const uint64_t *mask, const uint16_t *ends, size_t n, uint64_t *sums)
{
    WITH_READER(sum_spans_with, codes, mask, ends, n, sums);
}

static void rank(uint32_t *codes, size_t n, const uint32_t *bounds, size_t n_bounds)
{
    for (size_t i = 0; i < n; i += 32) {
        __m256i lanes[4], reached[4];
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++) {
            lanes[k] = _mm256_xor_si256(load(codes + i + k * 8), splat(1U << 31));
            reached[k] = splat((uint32_t)n_bounds);
        }
        for (size_t b = 0; b < n_bounds; b++) {
            __m256i bound = splat(bounds[b] ^ 1U << 31);
#pragma GCC unroll 4
            for (size_t k = 0; k < 4; k++)
                reached[k] = _mm256_add_epi32(reached[k], _mm256_cmpgt_epi32(bound, lanes[k]));
        }
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++)
            _mm256_storeu_si256((__m256i *)(codes + i + k * 8), reached[k]);
    }
}

static void add_digits(const uint32_t *codes, size_t n, DigitRule rule, uint32_t *groups)
{
    __m256i delta = splat(rule.delta), stride = splat(rule.stride);
    __m256i delta_of_zero = rule.keep_zero ? delta : _mm256_setzero_si256();
    for (size_t i = 0; i < n; i += 8) {
        __m256i digits = load(codes + i);
        __m256i undone = _mm256_and_si256(_mm256_cmpeq_epi32(digits, _mm256_setzero_si256()), delta_of_zero);
        digits = _mm256_sub_epi32(_mm256_add_epi32(digits, delta), undone);
        if (rule.table) {
            /* What lies past the last code is not a place in the table. */
            __m256i real = _mm256_cmpgt_epi32(splat((uint32_t)(n - i)), lane_numbers());
            digits = _mm256_i32gather_epi32((const int *)rule.table, _mm256_and_si256(digits, real), 4);
        }
        _mm256_storeu_si256((__m256i *)(groups + i),
                            _mm256_add_epi32(load(groups + i), _mm256_mullo_epi32(digits, stride)));
    }
}

const Kernels avx2_kernels = {
    .name = "avx2",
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
