#include "cube/scan/feed.h"

void numbering_init(Numbering *numbering, const Cube *cube, const Field *field)
{
    Extremes extremes = cube->extremes[field->column->index];
    *numbering = (Numbering){
        .first = extremes.min, .bound = extremes_span(extremes) + 1, .charge.budget = cube->budget};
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
    charge_clear(&numbering->charge);
    g_mutex_clear(&numbering->lock);
}

enum {
    AHEAD = 24 /* rows, by which a group's words are asked for before they are needed */
};

static void count_rows(uint64_t *restrict words, const uint32_t *restrict places, size_t n)
{
    for (size_t i = 0; words && i < n; i++)
        words[places[i]]++;
}

static void add_distinct_data(const Intake *intake, const Datum *data, size_t n, const uint32_t *places)
{
    Numbering *numbering = intake->numbering;
    uint32_t ids[2 * BLOCK_ROOM];
    for (size_t i = 0; i < n; i++)
        key_put_wide(ids, BLOCK_ROOM, i, (Datum)((uint64_t)data[i] - (uint64_t)numbering->first));
    if (numbering->seen) {
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&numbering->lock);
        if (!charge_set(&numbering->charge, key_table_bytes(numbering->seen, n)))
            return;
        key_table_add(numbering->seen, ids, BLOCK_ROOM, n, ids);
    }
    for (size_t i = 0; i < n; i++)
        if (data[i] != DATUM_BLANK)
            id_set_add(id_set_at(intake->words + places[i]), intake->space, ids[i]);
}

static void add_extreme_data(const Intake *intake, const Datum *data, size_t n, const uint32_t *places)
{
    for (size_t i = 0; i < n; i++) {
        uint64_t key = intake_extreme(intake, intake->ranks && data[i] != DATUM_BLANK ? intake->ranks[data[i]]
                                                                                      : data[i]);
        if (key > intake->words[places[i]])
            intake->words[places[i]] = key;
    }
}

static void feed_data(const Intake *intake, Selection *selection, const uint32_t *places)
{
    uint64_t *words = intake->words, *values = intake->kind == TALLY_VALUES ? words : intake->values;
    size_t n = selection->count;
    Datum data[BLOCK_ROOM];
    if (intake->field)
        selection_field(selection, intake->field, intake->block, data);
    else
        selection_data(selection, intake->block, data);
    count_rows(intake->rows, places, n);
    for (size_t i = 0; values && i < n; i++)
        values[places[i]] += data[i] != DATUM_BLANK;
    if (intake->kind == TALLY_MIN || intake->kind == TALLY_MAX)
        add_extreme_data(intake, data, n, places);
    else if (intake->kind == TALLY_DISTINCT)
        add_distinct_data(intake, data, n, places);
    else if (intake->kind == TALLY_SUM)
        for (size_t i = 0; i < n; i++)
            words[places[i]] += data[i] == DATUM_BLANK ? 0 : (uint64_t)data[i];
    else if (intake->kind == TALLY_WIDE_SUM)
        for (size_t i = 0; i < n; i++)
            wide_add(words + places[i], data[i] == DATUM_BLANK ? 0 : data[i]);
    else if (intake->kind == TALLY_REAL_SUM)
        for (size_t i = 0; i < n; i++)
            real_add(words + places[i], datum_to_real(data[i] == DATUM_BLANK ? 0 : data[i]));
}

/* Its flags are constants wherever it is inlined, so that the loop has no branches. */
static inline __attribute__((always_inline)) void sum_loop(const Intake *intake,
                                                           const uint32_t *restrict codes, size_t n,
                                                           const uint32_t *restrict places, bool with_rows,
                                                           bool with_blanks, bool is_far)
{
    uint64_t *words = intake->words, *rows = intake->rows, *values = intake->values;
    uint64_t origin = intake->block->origin;
    uint32_t least = intake->block->extremes.has_blank;
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++) {
        size_t place = places[i];
        uint64_t is_set = !with_blanks || codes[i] >= least;
        if (is_far)
            __builtin_prefetch(words + places[MIN(i + AHEAD, n - 1)], 1);
        words[place] += codes[i] + (origin & -is_set);
        if (with_rows)
            rows[place]++;
        if (with_blanks)
            values[place] += is_set;
    }
}

static inline __attribute__((always_inline)) void sum_loops(const Intake *intake, const uint32_t *codes,
                                                            size_t n, const uint32_t *places, bool is_far)
{
    if (intake->rows && intake->values)
        sum_loop(intake, codes, n, places, true, true, is_far);
    else if (intake->values)
        sum_loop(intake, codes, n, places, false, true, is_far);
    else if (intake->rows)
        sum_loop(intake, codes, n, places, true, false, is_far);
    else
        sum_loop(intake, codes, n, places, false, false, is_far);
}

static void add_extreme_codes(const Intake *intake, const uint32_t *restrict codes, size_t n,
                              const uint32_t *restrict places)
{
    uint64_t *words = intake->words;
    uint32_t least = intake->block->extremes.has_blank;
    uint32_t flip = intake->kind == TALLY_MAX ? 0 : UINT32_MAX;
    /* A code less `least`, and inverted for a minimum, rises with the key. */
    uint64_t base = intake_extreme(intake, intake->block->extremes.min) - flip;
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++) {
        uint64_t key = base + ((codes[i] - least) ^ flip);
        if (G_UNLIKELY((key > words[places[i]]) & (codes[i] >= least)))
            words[places[i]] = key;
    }
}

static void add_other_codes(const Intake *intake, const uint32_t *restrict codes, size_t n,
                            const uint32_t *restrict places)
{
    uint64_t *words = intake->words;
    uint32_t least = intake->block->extremes.has_blank;
    if (intake->kind == TALLY_VALUES) {
        for (size_t i = 0; i < n; i++)
            words[places[i]] += codes[i] >= least;
    } else if (intake->kind == TALLY_DISTINCT) {
        uint32_t delta = intake_id_delta(intake);
        IdSpace *space = intake->space;
        for (size_t i = 0; i < n; i++)
            if (codes[i] >= least)
                id_set_add(id_set_at(words + places[i]), space, codes[i] + delta);
    } else {
        add_extreme_codes(intake, codes, n, places);
    }
}

void feed_rows(const Intake *intake, Selection *selection, const uint32_t *places)
{
    size_t n = selection->count;
    if (!intake->block) {
        count_rows(intake->words, places, n);
        return;
    }
    bool is_sum = intake->kind == TALLY_SUM;
    if (!intake_has_codes(intake) || intake->kind == TALLY_WIDE_SUM ||
        (is_sum && intake->block->extremes.has_blank && !intake->values)) {
        feed_data(intake, selection, places);
        return;
    }
    uint32_t codes[BLOCK_ROOM];
    selection_codes(selection, intake->block, codes);
    if (!is_sum)
        add_other_codes(intake, codes, n, places);
    else if (intake->is_far)
        sum_loops(intake, codes, n, places, true);
    else
        sum_loops(intake, codes, n, places, false);
}
