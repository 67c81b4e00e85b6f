/* Some rows of one block, and reading their values whatever the block's encoding. */
#pragma once

#include "cube/store/strip.h"

typedef struct {
    const Kernels *kernels;
    Mask mask;
    size_t count;
    bool has_rows; /* whether `rows` has been worked out */
    uint16_t rows[BLOCK_ROOM];
} Selection;

/* Call after setting the mask. Returns the count. */
static inline size_t selection_begin(Selection *selection, const Kernels *kernels)
{
    selection->kernels = kernels;
    selection->has_rows = false;
    return selection->count = kernels->count(selection->mask.words);
}

/* Selects the first row of another selection, which has some. */
void selection_take_first(Selection *selection, const Selection *from);

const uint16_t *selection_rows(Selection *selection);

/* Each fills `out`, which has BLOCK_ROOM, with an entry for each selected row. Codes are not for a wide
 * block. */
void selection_codes(Selection *selection, const Block *block, uint32_t *out);
void selection_data(Selection *selection, const Block *block, Datum *out);
/* A field's data, given its column's block. */
void selection_field(Selection *selection, const Field *field, const Block *block, Datum *out);

/* Decodes the rows of one block of a strip, of which there are `n`. */
void strip_decode(const Strip *strip, size_t index, size_t n, const Kernels *kernels, Datum *out);

/* Gives `out[i] = value` for i below n, and may write up to seven more. */
static inline void fill_codes(uint32_t *out, uint32_t value, size_t n)
{
    for (size_t i = 0; i < n; i += 8)
        for (size_t k = 0; k < 8; k++)
            out[i + k] = value;
}
