#include "cube/scan/feed.h"

/* Sums the stored codes under a mask, and counts those among them that are not blanks. */
static void sum_codes(const Block *block, const Kernels *kernels, const Mask *mask, const uint16_t *ends,
                      size_t n, uint64_t *sums, uint32_t *values)
{
    kernels->sum_spans(block->codes, mask->words, ends, n, sums);
    if (block->extremes.has_blank) {
        Mask set = *mask;
        kernels->keep_between(block->codes, 1, UINT32_MAX - 1, set.words);
        kernels->count_spans(set.words, ends, n, values);
    }
}

static void sum_sparse(const Block *block, const Selection *selection, const Spans *spans, uint64_t *sums,
                       uint32_t *values)
{
    const Kernels *kernels = selection->kernels;
    uint32_t counts[BLOCK_ROOM];
    uint16_t ends[BLOCK_ROOM];
    kernels->count_spans(block->exceptions->words, spans->ends, spans->n, counts);
    for (size_t i = 0, end = 0; i < spans->n; i++)
        ends[i] = (uint16_t)(end += counts[i]);
    Mask chosen;
    kernels->squeeze(selection->mask.words, block->exceptions->words, chosen.words);
    kernels->count_spans(chosen.words, ends, spans->n, counts);
    sum_codes(block, kernels, &chosen, ends, spans->n, sums, values);
    for (size_t i = 0; i < spans->n; i++) {
        uint32_t common = spans->counts[i] - counts[i];
        sums[i] += (uint64_t)common * block->common;
        if (block->extremes.has_blank && block->common)
            values[i] += common;
    }
}

static void add_counts(uint64_t *words, const Spans *spans, const uint32_t *counts)
{
    for (size_t i = 0; words && i < spans->n; i++)
        words[spans->places[i]] += counts[i];
}

static void sum_spans(const Intake *intake, const Selection *selection, const Spans *spans)
{
    const Block *block = intake->block;
    uint64_t sums[BLOCK_ROOM];
    uint32_t not_blank[BLOCK_ROOM];
    if (block->encoding == ENCODING_PACKED)
        sum_codes(block, selection->kernels, &selection->mask, spans->ends, spans->n, sums, not_blank);
    else if (block->encoding == ENCODING_SPARSE)
        sum_sparse(block, selection, spans, sums, not_blank);
    else if (block->extremes.has_blank)
        return;
    else
        memset(sums, 0, spans->n * sizeof *sums);
    const uint32_t *values = block->extremes.has_blank ? not_blank : spans->counts;
    add_counts(intake->kind == TALLY_VALUES ? intake->words : intake->values, spans, values);
    for (size_t i = 0; intake->kind != TALLY_VALUES && i < spans->n; i++) {
        if (intake->kind == TALLY_SUM)
            intake->words[spans->places[i]] += sums[i] + block->origin * values[i];
        else
            wide_add(intake->words + spans->places[i], sums[i] + (Int128)(Datum)block->origin * values[i]);
    }
}

static void add_extreme(const Intake *intake, const Kernels *kernels, const uint32_t *codes, size_t n,
                        uint64_t *word)
{
    /* For the least code, a blank is first wrapped around to the greatest, and then all are inverted. */
    uint32_t least = intake->block->extremes.has_blank, code;
    if (intake->kind == TALLY_MAX)
        code = kernels->greatest(codes, n, 0, 0);
    else
        code = ~kernels->greatest(codes, n, least, UINT32_MAX) + least;
    *word = MAX(*word, intake_extreme(intake, block_datum(intake->block, code)));
}

static void take_spans(const Intake *intake, Selection *selection, const Spans *spans)
{
    uint32_t all[BLOCK_ROOM];
    selection_codes(selection, intake->block, all);
    const uint32_t *codes = all;
    for (size_t i = 0; i < spans->n; codes += spans->counts[i++]) {
        uint64_t *words = intake->words + spans->places[i];
        if (!spans->counts[i])
            continue;
        if (intake->kind == TALLY_DISTINCT)
            id_set_add_codes(id_set_at(words), intake->space, codes, spans->counts[i],
                             intake->block->extremes.has_blank, intake_id_delta(intake));
        else
            add_extreme(intake, selection->kernels, codes, spans->counts[i], words);
    }
}

void feed_spans(const Intake *intake, Selection *selection, const Spans *spans)
{
    const Block *block = intake->block;
    TallyKind kind = intake->kind;
    bool is_additive = kind == TALLY_SUM || kind == TALLY_WIDE_SUM || kind == TALLY_VALUES;
    if (!block || (kind == TALLY_VALUES && !block->extremes.has_blank)) {
        add_counts(intake->words, spans, spans->counts);
    } else if (!intake_has_codes(intake) || (is_additive && block->encoding == ENCODING_RUNS)) {
        uint32_t places[BLOCK_ROOM];
        for (size_t i = 0, at = 0; i < spans->n; at += spans->counts[i++])
            fill_codes(places + at, spans->places[i], spans->counts[i]);
        feed_rows(intake, selection, places);
    } else if (is_additive) {
        sum_spans(intake, selection, spans);
    } else {
        take_spans(intake, selection, spans);
    }
}
