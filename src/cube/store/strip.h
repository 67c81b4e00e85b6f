/* A strip is one column of some rows, in blocks of BLOCK_ROWS that are each encoded in their own way.
 *
 * A block holds codes: a datum minus the block's origin. If the block has blanks, they are code 0 and the
 * origin lies one below the least datum; otherwise it is the least datum. */
#pragma once

#include "cube/kernels/mask.h"
#include "cube/store/datum.h"
#include "cube/store/stored_file.h"

typedef enum {
    ENCODING_CONSTANT, /* no data: every code is 0 */
    ENCODING_PACKED,   /* a code for each row */
    ENCODING_RUNS,     /* the row at which each run ends, in 16 bits; then a code for each run */
    ENCODING_SPARSE, /* a mask of the exceptions; the other rows' code, in 64 bits; a code for each exception
                      */
    ENCODING_WIDE,   /* as packed, with more than 32 bits to a code, which the kernels do not take */
} Encoding;

/* A strip starts with one of these for each block. */
typedef struct {
    Datum min, max;
    uint64_t offset; /* of the data, within the strip */
    uint16_t count;  /* of rows, runs or exceptions */
    uint8_t encoding, bits, has_blank;
    uint8_t unused[3];
} BlockHeader;

typedef struct {
    Region region;
    Extremes extremes;
    uint64_t id;
    size_t rows;
} Strip;

/* Must pass before its blocks are read: its checksum holds, and each block lies within it. */
bool strip_verify(Strip *strip, GError **error);

typedef struct {
    Encoding encoding;
    Extremes extremes;
    uint64_t origin;
    size_t count;
    Packed codes;
    const uint16_t *ends;   /* of runs */
    const Mask *exceptions; /* and */
    uint32_t common;        /* of a sparse block */
} Block;

static inline size_t blocks_of(size_t rows)
{
    return (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
}

/* How many of some rows lie in one of their blocks. */
static inline size_t rows_in_block(size_t rows, size_t block)
{
    return MIN(BLOCK_ROWS, rows - block * BLOCK_ROWS);
}

static inline Extremes strip_extremes(const Strip *strip, size_t index)
{
    const BlockHeader *header = (const BlockHeader *)strip->region.data + index;
    return (Extremes){header->min, header->max, header->has_blank};
}

static inline Block strip_block(const Strip *strip, size_t index)
{
    const BlockHeader *header = (const BlockHeader *)strip->region.data + index;
    Block block = {
        .encoding = header->encoding,
        .extremes = strip_extremes(strip, index),
        .origin = (uint64_t)header->min - header->has_blank,
        .count = header->count,
        .codes = {strip->region.data + header->offset, header->bits},
    };
    if (block.encoding == ENCODING_RUNS) {
        block.ends = (const uint16_t *)block.codes.data;
        block.codes.data += block.count * sizeof *block.ends;
    } else if (block.encoding == ENCODING_SPARSE) {
        block.exceptions = (const Mask *)block.codes.data;
        block.common = *(const uint32_t *)(block.exceptions + 1);
        block.codes.data += sizeof(Mask) + sizeof(uint64_t);
    }
    return block;
}

static inline Datum block_datum(const Block *block, uint64_t code)
{
    return block->extremes.has_blank && !code ? DATUM_BLANK : (Datum)(block->origin + code);
}

/* One row's datum. A scan reads many at a time, through a Selection. */
Datum strip_get(const Strip *strip, size_t row, const Kernels *kernels);

/* Encodes a strip, block after block. */
typedef struct {
    uint8_t *data;
    size_t size, room;
    size_t blocks; /* added so far */
    bool plain;    /* whether to do without runs and exceptions */
    Extremes extremes;
} StripEncoder;

void strip_encoder_init(StripEncoder *encoder, size_t rows);
void strip_encoder_clear(StripEncoder *encoder);
/* Every block but the last has BLOCK_ROWS rows. */
void strip_encoder_add(StripEncoder *encoder, const Datum *data, size_t n);
