#include "cube/store/selection.h"

/* Below this many rows, fetching each costs less than unpacking them all. */
enum {
    FEW_ROWS = 512
};

void selection_take_first(Selection *selection, const Selection *from)
{
    size_t word = 0;
    while (!from->mask.words[word])
        word++;
    selection->kernels = from->kernels;
    selection->count = 1;
    selection->has_rows = true;
    selection->rows[0] = (uint16_t)(word * 64 + (size_t)__builtin_ctzll(from->mask.words[word]));
    selection->mask = (Mask){0};
    mask_add(&selection->mask, selection->rows[0]);
}

const uint16_t *selection_rows(Selection *selection)
{
    if (!selection->has_rows)
        selection->kernels->positions(selection->mask.words, selection->count, selection->rows);
    selection->has_rows = true;
    return selection->rows;
}

static void packed_codes(Selection *selection, Packed codes, uint32_t *out)
{
    size_t n = selection->count;
    if (n == BLOCK_ROWS) {
        selection->kernels->unpack(codes, n, out);
    } else if (n >= FEW_ROWS) {
        selection->kernels->take(codes, selection->mask.words, out);
    } else if (codes.bits == 32) {
        const uint16_t *rows = selection_rows(selection);
        for (size_t i = 0; i < n; i++)
            memcpy(&out[i], codes.data + rows[i] * sizeof *out, sizeof *out);
    } else {
        const uint16_t *rows = selection_rows(selection);
        for (size_t i = 0; i < n; i++)
            out[i] = (uint32_t)packed_get(codes, rows[i]);
    }
}

static void run_codes(const Selection *selection, const Block *block, uint32_t *out)
{
    uint32_t counts[BLOCK_ROOM];
    selection->kernels->count_spans(selection->mask.words, block->ends, block->count, counts);
    for (size_t run = 0; run < block->count; out += counts[run++])
        fill_codes(out, (uint32_t)packed_get(block->codes, run), counts[run]);
}

static void sparse_codes(const Selection *selection, const Block *block, uint32_t *out)
{
    if (selection->count == 1 && selection->has_rows && !mask_has(block->exceptions, selection->rows[0])) {
        *out = block->common;
        return;
    }
    const Kernels *kernels = selection->kernels;
    Mask chosen;
    uint32_t codes[BLOCK_ROOM];
    kernels->squeeze(selection->mask.words, block->exceptions->words, chosen.words);
    size_t n = kernels->count(chosen.words);
    kernels->take(block->codes, chosen.words, n == selection->count ? out : codes);
    if (n == selection->count)
        return;
    uint16_t places[BLOCK_ROOM];
    kernels->squeeze(block->exceptions->words, selection->mask.words, chosen.words);
    kernels->positions(chosen.words, n, places);
    fill_codes(out, block->common, selection->count);
    for (size_t i = 0; i < n; i++)
        out[places[i]] = codes[i];
}

void selection_codes(Selection *selection, const Block *block, uint32_t *out)
{
    switch (block->encoding) {
    case ENCODING_PACKED:
        packed_codes(selection, block->codes, out);
        break;
    case ENCODING_RUNS:
        run_codes(selection, block, out);
        break;
    case ENCODING_SPARSE:
        sparse_codes(selection, block, out);
        break;
    default:
        fill_codes(out, 0, selection->count);
    }
}

void selection_data(Selection *selection, const Block *block, Datum *out)
{
    const Block local = *block; /* which `out` is then known not to overlap */
    size_t n = selection->count;
    if (local.encoding == ENCODING_WIDE) {
        const uint16_t *rows = selection_rows(selection);
        for (size_t i = 0; i < n; i++)
            out[i] = block_datum(&local, packed_get(local.codes, rows[i]));
        return;
    }
    uint32_t codes[BLOCK_ROOM];
    selection_codes(selection, &local, codes);
    /* NOLINTBEGIN(clang-analyzer-core.*): it loses track of how many codes were written */
    if (local.extremes.has_blank) {
        for (size_t i = 0; i < n; i++)
            out[i] = block_datum(&local, codes[i]);
    } else {
        for (size_t i = 0; i < n; i++)
            out[i] = (Datum)(local.origin + codes[i]);
    }
    /* NOLINTEND(clang-analyzer-core.*) */
}

void selection_field(Selection *selection, const Field *field, const Block *block, Datum *out)
{
    selection_data(selection, block, out);
    if (field->kind != FIELD_COLUMN)
        for (size_t i = 0; i < selection->count; i++)
            out[i] = datum_of_field(field, out[i]);
}

void strip_decode(const Strip *strip, size_t index, size_t n, const Kernels *kernels, Datum *out)
{
    Selection selection;
    Block block = strip_block(strip, index);
    mask_fill(&selection.mask, 0, n);
    selection_begin(&selection, kernels);
    selection_data(&selection, &block, out);
}
