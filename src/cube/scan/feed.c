#include "cube/scan/feed.h"

void numbering_init(Numbering *numbering, const Cube *cube, const Field *field)
{
    Extremes extremes = cube->extremes[field->column->index];
    *numbering = (Numbering){.first = extremes.min, .bound = extremes_span(extremes) + 1};
    g_mutex_init(&numbering->lock);
    if (field->kind != FIELD_COLUMN) {
        numbering->first = 0;
        numbering->bound = field->kind == FIELD_BAND ? field->n_bounds + 1 : 10000 * 12;
    } else if (field->type.kind != TYPE_TEXT && extremes_span(extremes) >= MIN(64 * cube->rows, 1U << 30)) {
        numbering->bound = cube->rows + 1;
        numbering->seen = key_table_new(2, 0);
    }
}

void numbering_clear(Numbering *numbering)
{
    g_clear_pointer(&numbering->seen, key_table_free);
    g_mutex_clear(&numbering->lock);
}

static bool has_codes(const Intake *intake)
{
    return intake->block->encoding != ENCODING_WIDE && !intake->field;
}

static void read_data(const Intake *intake, Selection *selection, Datum *data)
{
    if (intake->field)
        selection_field(selection, intake->field, intake->block, data);
    else
        selection_data(selection, intake->block, data);
}

static void feed_distinct(const Intake *intake, Selection *selection, const uint32_t *places)
{
    Numbering *numbering = intake->numbering;
    size_t n = selection->count;
    uint32_t ids[2 * BLOCK_ROOM];
    if (has_codes(intake) && !numbering->seen) {
        uint32_t delta = (uint32_t)(intake->block->origin - (uint64_t)numbering->first);
        uint32_t least = intake->block->extremes.has_blank;
        selection_codes(selection, intake->block, ids);
        for (size_t i = 0; i < n; i++)
            if (ids[i] >= least)
                id_set_add(id_set_at(intake->words + places[i]), intake->space, ids[i] + delta);
        return;
    }
    Datum data[BLOCK_ROOM];
    read_data(intake, selection, data);
    for (size_t i = 0; i < n; i++)
        key_put_wide(ids, BLOCK_ROOM, i, (Datum)((uint64_t)data[i] - (uint64_t)numbering->first));
    if (numbering->seen) {
        g_mutex_lock(&numbering->lock);
        key_table_add(numbering->seen, ids, BLOCK_ROOM, n, ids);
        g_mutex_unlock(&numbering->lock);
    }
    for (size_t i = 0; i < n; i++)
        if (data[i] != DATUM_BLANK)
            id_set_add(id_set_at(intake->words + places[i]), intake->space, ids[i]);
}

static void feed_extreme(const Intake *intake, const Datum *data, size_t n, const uint32_t *places)
{
    uint64_t *words = intake->words;
    bool greatest = intake->kind == TALLY_MAX;
    for (size_t i = 0; i < n; i++) {
        Datum datum = intake->ranks && data[i] != DATUM_BLANK ? intake->ranks[data[i]] : data[i];
        uint64_t key = ~datum_sort_key(datum, greatest);
        if (key > words[places[i]])
            words[places[i]] = key;
    }
}

static void feed_data(const Intake *intake, Selection *selection, const uint32_t *places)
{
    uint64_t *words = intake->words;
    size_t n = selection->count;
    Datum data[BLOCK_ROOM];
    read_data(intake, selection, data);
    if (intake->kind == TALLY_MIN || intake->kind == TALLY_MAX) {
        feed_extreme(intake, data, n, places);
    } else if (intake->kind == TALLY_SUM) {
        for (size_t i = 0; i < n; i++)
            words[places[i]] += data[i] == DATUM_BLANK ? 0 : (uint64_t)data[i];
    } else if (intake->kind == TALLY_WIDE_SUM) {
        for (size_t i = 0; i < n; i++)
            wide_add(words + places[i], data[i] == DATUM_BLANK ? 0 : data[i]);
    } else {
        for (size_t i = 0; i < n; i++)
            real_add(words + places[i], datum_to_real(data[i] == DATUM_BLANK ? 0 : data[i]));
    }
}

void feed_sum_and_count(const Intake *intake, uint64_t *counts, Selection *selection, const uint32_t *places)
{
    uint64_t *words = intake->words, origin = intake->block->origin;
    uint64_t of_zero = intake->block->extremes.has_blank ? 0 : origin;
    size_t n = selection->count;
    uint32_t codes[BLOCK_ROOM];
    selection_codes(selection, intake->block, codes);
    for (size_t i = 0; i < n; i++) {
        words[places[i]] += codes[i] ? origin + codes[i] : of_zero;
        if (counts)
            counts[places[i]]++;
    }
}

void feed_rows(const Intake *intake, Selection *selection, const uint32_t *places)
{
    if (!intake->block) {
        uint64_t *words = intake->words;
        for (size_t i = 0, n = selection->count; i < n; i++)
            words[places[i]]++;
    } else if (intake->kind == TALLY_SUM && has_codes(intake)) {
        feed_sum_and_count(intake, NULL, selection, places);
    } else if (intake->kind == TALLY_DISTINCT) {
        feed_distinct(intake, selection, places);
    } else {
        feed_data(intake, selection, places);
    }
}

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
    for (size_t i = 0; i < spans->n; i++) {
        if (intake->kind == TALLY_SUM)
            intake->words[spans->places[i]] += sums[i] + block->origin * values[i];
        else
            wide_add(intake->words + spans->places[i], sums[i] + (Int128)(Datum)block->origin * values[i]);
    }
}

void feed_spans(const Intake *intake, Selection *selection, const Spans *spans)
{
    const Block *block = intake->block;
    if (!block) {
        for (size_t i = 0; i < spans->n; i++)
            intake->words[spans->places[i]] += spans->counts[i];
    } else if ((intake->kind == TALLY_SUM || intake->kind == TALLY_WIDE_SUM) && has_codes(intake) &&
               block->encoding != ENCODING_RUNS) {
        sum_spans(intake, selection, spans);
    } else {
        uint32_t places[BLOCK_ROOM];
        for (size_t i = 0, at = 0; i < spans->n; at += spans->counts[i++])
            fill_codes(places + at, spans->places[i], spans->counts[i]);
        feed_rows(intake, selection, places);
    }
}
