#include "cube/store/strip.h"

static uint64_t code_at(const Block *block, uint16_t row, const Kernels *kernels)
{
    uint32_t index = row;
    if (block->encoding == ENCODING_RUNS) {
        for (index = 0; block->ends[index] <= row;)
            index++;
    } else if (block->encoding == ENCODING_SPARSE) {
        if (!mask_has(block->exceptions, row))
            return block->common;
        kernels->count_spans(block->exceptions->words, &row, 1, &index);
    }
    return packed_get(block->codes, index);
}

Datum strip_get(const Strip *strip, size_t row, const Kernels *kernels)
{
    Block block = strip_block(strip, row / BLOCK_ROWS);
    return block_datum(&block, code_at(&block, row % BLOCK_ROWS, kernels));
}

void strip_encoder_init(StripEncoder *encoder, size_t rows)
{
    size_t headers = blocks_of(rows) * sizeof(BlockHeader);
    *encoder = (StripEncoder){g_malloc0(headers), headers, headers, 0, false, EXTREMES_NONE};
}

void strip_encoder_clear(StripEncoder *encoder)
{
    g_clear_pointer(&encoder->data, g_free);
}

/* Rounded up to a width that can be read with one load. */
static unsigned bits_for(uint64_t top)
{
    unsigned bits = top ? 64 - (unsigned)__builtin_clzll(top) : 0;
    return bits > 56 ? 64 : bits > 25 && bits < 32 ? 32 : bits;
}

static size_t packed_size(size_t n, unsigned bits)
{
    return (n * bits + 63) / 64 * 8;
}

static bool runs_cover(const Block *block, size_t rows)
{
    for (size_t run = 0; run < block->count; run++)
        if (block->ends[run] <= (run ? block->ends[run - 1] : 0))
            return false;
    return block->count && block->ends[block->count - 1] == rows;
}

static bool is_well_formed(const Strip *strip, size_t index, const Kernels *kernels)
{
    const BlockHeader *header = (const BlockHeader *)strip->region.data + index;
    size_t rows = rows_in_block(strip->rows, index), size = strip->region.extent.size;
    size_t before_codes = header->encoding == ENCODING_RUNS     ? header->count * sizeof(uint16_t)
                          : header->encoding == ENCODING_SPARSE ? sizeof(Mask) + sizeof(uint64_t)
                                                                : 0;
    unsigned bits = header->bits;
    if (header->encoding > ENCODING_WIDE || header->has_blank > 1 || bits > 64 ||
        bits != bits_for(bits ? UINT64_MAX >> (64 - bits) : 0) ||
        (bits == 0) != (header->encoding == ENCODING_CONSTANT) ||
        (bits > 32) != (header->encoding == ENCODING_WIDE) || header->offset % 32 || header->offset > size ||
        before_codes + packed_size(header->count, bits) > size - header->offset)
        return false;
    Block block = strip_block(strip, index);
    if (block.encoding == ENCODING_SPARSE)
        return kernels->count(block.exceptions->words) == block.count;
    return block.encoding == ENCODING_RUNS ? runs_cover(&block, rows) : block.count == rows;
}

static bool has_sound_blocks(const void *owner)
{
    const Strip *strip = owner;
    const Kernels *kernels = kernels_choose();
    for (size_t block = 0; block < blocks_of(strip->rows); block++)
        if (!is_well_formed(strip, block, kernels))
            return false;
    return true;
}

bool strip_verify(Strip *strip, GError **error)
{
    return region_verify(&strip->region, has_sound_blocks, strip, error);
}

static uint8_t *pack(uint8_t *out, const uint64_t *codes, size_t n, unsigned bits)
{
    uint64_t pending = 0;
    unsigned filled = 0;
    for (size_t i = 0; i < n; i++) {
        pending |= codes[i] << filled;
        filled += bits;
        if (filled >= 64) {
            out = mempcpy(out, &pending, sizeof pending);
            filled -= 64;
            pending = filled ? codes[i] >> (bits - filled) : 0;
        }
    }
    return filled ? mempcpy(out, &pending, sizeof pending) : out;
}

/* The code that more than half of the rows have, if there is one. */
static uint64_t majority(const uint64_t *codes, size_t n)
{
    uint64_t leader = 0;
    long lead = 0;
    for (size_t i = 0; i < n; i++) {
        leader = lead ? leader : codes[i];
        lead += codes[i] == leader ? 1 : -1;
    }
    return leader;
}

/* Runs and exceptions let a scan treat many rows as one, so they win even where they save little room. */
static Encoding choose(const uint64_t *codes, size_t n, unsigned bits, uint64_t *common)
{
    if (bits == 0)
        return ENCODING_CONSTANT;
    if (bits > 32)
        return ENCODING_WIDE;
    *common = majority(codes, n);
    size_t runs = 1, exceptions = codes[0] != *common;
    for (size_t i = 1; i < n; i++) {
        runs += codes[i] != codes[i - 1];
        exceptions += codes[i] != *common;
    }
    size_t as_packed = packed_size(n, bits);
    size_t as_runs = runs * sizeof(uint16_t) + packed_size(runs, bits);
    size_t as_sparse = sizeof(Mask) + packed_size(exceptions, bits);
    if (runs <= n / 64 || (runs <= n / 8 && as_runs < MIN(as_packed, as_sparse)))
        return ENCODING_RUNS;
    return exceptions <= n / 4 && as_sparse < as_packed ? ENCODING_SPARSE : ENCODING_PACKED;
}

/* These two write what comes before the codes, and leave in `codes` only those that are stored. */
static uint8_t *put_runs(uint8_t *out, uint64_t *codes, size_t *n)
{
    uint16_t *ends = (uint16_t *)out;
    size_t runs = 0;
    for (size_t i = 0; i < *n; i++) {
        if (i + 1 == *n || codes[i + 1] != codes[i]) {
            ends[runs] = (uint16_t)(i + 1);
            codes[runs++] = codes[i];
        }
    }
    *n = runs;
    return (uint8_t *)(ends + runs);
}

static uint8_t *put_exceptions(uint8_t *out, uint64_t *codes, size_t *n, uint64_t common)
{
    Mask mask = {0};
    size_t exceptions = 0;
    for (size_t i = 0; i < *n; i++) {
        if (codes[i] != common) {
            mask_add(&mask, i);
            codes[exceptions++] = codes[i];
        }
    }
    *n = exceptions;
    return mempcpy(mempcpy(out, &mask, sizeof mask), &common, sizeof common);
}

void strip_encoder_add(StripEncoder *encoder, const Datum *data, size_t n)
{
    Extremes extremes = extremes_of(data, n);
    extremes_add(&encoder->extremes, extremes);
    uint64_t origin = (uint64_t)extremes.min - extremes.has_blank;
    uint64_t codes[BLOCK_ROWS];
    for (size_t i = 0; i < n; i++)
        codes[i] = data[i] == DATUM_BLANK ? 0 : (uint64_t)data[i] - origin;
    unsigned bits = extremes.min > extremes.max ? 0 : bits_for((uint64_t)extremes.max - origin);
    uint64_t common = 0;
    Encoding encoding =
        encoder->plain && bits && bits <= 32 ? ENCODING_PACKED : choose(codes, n, bits, &common);

    if (encoder->room - encoder->size < 2 * sizeof codes) {
        encoder->room = 2 * encoder->room + 2 * sizeof codes;
        encoder->data = g_realloc(encoder->data, encoder->room);
    }
    uint8_t *start = encoder->data + encoder->size;
    uint8_t *out = start;
    if (encoding == ENCODING_RUNS)
        out = put_runs(out, codes, &n);
    else if (encoding == ENCODING_SPARSE)
        out = put_exceptions(out, codes, &n, common);
    out = pack(out, codes, n, bits);
    while ((out - start) % 32)
        *out++ = 0;

    ((BlockHeader *)encoder->data)[encoder->blocks++] =
        (BlockHeader){extremes.min, extremes.max,  encoder->size,      (uint16_t)n,
                      encoding,     (uint8_t)bits, extremes.has_blank, {0}};
    encoder->size += (size_t)(out - start);
}
