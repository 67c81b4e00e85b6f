#include "cube/scan/tallier.h"

enum {
    SPAN_ROWS = 192,        /* with fewer rows in a block, spans cost more than they save */
    NEAR_BYTES = 256 << 10, /* about what stays in a core's own cache */
};

static Lane *lane_at(const TallyPlan *plan, size_t index)
{
    return &g_array_index(plan->lanes, Lane, index);
}

static bool is_sum(const Tally *tally)
{
    return tally->kind == TALLY_SUM || tally->kind == TALLY_WIDE_SUM || tally->kind == TALLY_REAL_SUM;
}

static void find_partner(TallyPlan *plan, const Lane *lane, size_t index)
{
    const Tally *tally = tallies_at(plan->tallies, index);
    for (guint i = 0; i < lane->tallies->len; i++) {
        size_t partner = g_array_index(lane->tallies, size_t, i);
        const Tally *other = tallies_at(plan->tallies, partner);
        if (is_sum(tally) && other->kind == TALLY_VALUES && other->field->column == tally->field->column) {
            plan->partners[index] = partner;
            plan->partners[partner] = index;
        }
    }
}

static bool add_to_lane(TallyPlan *plan, size_t index, GError **error)
{
    const Condition *where = tallies_at(plan->tallies, index)->where;
    for (guint i = 0; i < plan->lanes->len; i++) {
        if (lane_at(plan, i)->where == where) {
            find_partner(plan, lane_at(plan, i), index);
            g_array_append_val(lane_at(plan, i)->tallies, index);
            return true;
        }
    }
    Lane lane = {where ? filter_new(plan->cube, where, error) : NULL, where, NULL};
    if (where && !lane.filter)
        return false;
    lane.tallies = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(size_t)), &index, 1);
    g_array_append_val(plan->lanes, lane);
    return true;
}

static bool reads_ranks(const Tally *tally)
{
    return (tally->kind == TALLY_MIN || tally->kind == TALLY_MAX) && tally->field->type.kind == TYPE_TEXT &&
           !tally->by_code;
}

TallyPlan *tally_plan_new(const Cube *cube, const GPtrArray *fields, const Tallies *tallies, GError **error)
{
    g_autoptr(TallyPlan) plan = g_new(TallyPlan, 1);
    *plan = (TallyPlan){.cube = cube, .tallies = tallies, .lanes = g_array_new(FALSE, FALSE, sizeof(Lane))};
    plan->partners = g_new0(size_t, tallies->tallies->len);
    plan->numberings = g_new0(Numbering, tallies->tallies->len);
    axes_init(&plan->axes, cube, fields);
    for (guint i = 0; i < tallies->tallies->len; i++) {
        const Tally *tally = tallies_at(tallies, i);
        if (tally->kind == TALLY_DISTINCT)
            numbering_init(&plan->numberings[i], cube, tally->field);
        if ((reads_ranks(tally) || tally->by_code) &&
            !dictionary_verify(cube->dictionaries[tally->field->column->index], error))
            return NULL;
        if (!add_to_lane(plan, i, error))
            return NULL;
    }
    return g_steal_pointer(&plan);
}

void tally_plan_free(TallyPlan *plan)
{
    for (guint i = 0; i < plan->lanes->len; i++) {
        g_clear_pointer(&lane_at(plan, i)->filter, filter_free);
        g_array_unref(lane_at(plan, i)->tallies);
    }
    for (guint i = 0; i < plan->tallies->tallies->len; i++)
        if (plan->numberings[i].bound)
            numbering_clear(&plan->numberings[i]);
    g_array_unref(plan->lanes);
    g_free(plan->partners);
    g_free(plan->numberings);
    axes_clear(&plan->axes);
    g_free(plan);
}

/* NULL when counting rows. */
static Strip *strip_of(const Tally *tally, const Piece *piece)
{
    if (piece->is_aggregate)
        return part_find(piece->part, tally->id);
    return tally->kind == TALLY_ROWS ? NULL : piece->part->columns[tally->field->column->index];
}

void tally_plan_needs(const TallyPlan *plan, const Piece *piece, GPtrArray *strips)
{
    for (size_t i = 0; i < plan->axes.count; i++)
        strips_need(strips, piece->part->columns[plan->axes.axes[i].field->column->index]);
    for (guint i = 0; i < plan->tallies->tallies->len; i++)
        strips_need(strips, strip_of(tallies_at(plan->tallies, i), piece));
    for (guint i = 1; !piece->is_aggregate && i < plan->lanes->len; i++)
        filter_needs(lane_at(plan, i)->filter, piece->part, strips);
}

Tallier *tallier_new(const TallyPlan *plan, size_t rows)
{
    Tallier *tallier = g_new(Tallier, 1);
    tallier->plan = plan;
    group_table_init(&tallier->table, &plan->axes, plan->tallies, rows);
    tallier->spaces = g_new(IdSpace, plan->tallies->tallies->len);
    for (guint i = 0; i < plan->tallies->tallies->len; i++)
        tallier->spaces[i] = id_space_of(plan->cube->kernels, plan->numberings[i].bound, plan->cube->budget);
    tallier->lane_masks = g_new(Mask, plan->lanes->len);
    tallier->lane_has_rows = g_new(bool, plan->lanes->len);
    return tallier;
}

void tallier_free(Tallier *tallier)
{
    for (guint i = 0; i < tallier->plan->tallies->tallies->len; i++)
        id_space_clear(&tallier->spaces[i]);
    group_table_clear(&tallier->table);
    g_free(tallier->spaces);
    g_free(tallier->lane_masks);
    g_free(tallier->lane_has_rows);
    g_free(tallier);
}

/* Returns false for a tally that its partner feeds. An aggregate holds finished figures, so its counts are
 * summed. */
static bool intake_of(Tallier *tallier, size_t index, const Piece *piece, size_t block, Block *data,
                      Intake *intake)
{
    const TallyPlan *plan = tallier->plan;
    const Tally *tally = tallies_at(plan->tallies, index);
    const Strip *strip = strip_of(tally, piece);
    uint64_t *table = tallier->table.words;
    *intake = (Intake){.kind = tally->kind, .words = table + tally->word, .block = strip ? data : NULL};
    if (!strip)
        return true;
    *data = strip_block(strip, block);
    intake->is_far = tallier->table.room * plan->tallies->words * sizeof *table > NEAR_BYTES;
    if (reads_ranks(tally))
        intake->ranks = dictionary_ranks(plan->cube->dictionaries[tally->field->column->index]);
    if (piece->is_aggregate) {
        if (tally->kind == TALLY_ROWS || tally->kind == TALLY_VALUES || tally->kind == TALLY_DISTINCT)
            intake->kind = TALLY_SUM;
        return true;
    }
    if (plan->partners[index])
        intake->values = table + tallies_at(plan->tallies, plan->partners[index])->word;
    intake->field = tally->field->kind == FIELD_COLUMN || tally->kind == TALLY_VALUES ? NULL : tally->field;
    intake->numbering = &plan->numberings[index];
    intake->space = &tallier->spaces[index];

    return tally->kind != TALLY_VALUES || !intake->values;
}

/* The rows among `rows` that a lane reads: `rows` itself, `some`, or NULL for none. */
static Selection *lane_rows(Tallier *tallier, size_t lane, const Piece *piece)
{
    if (!lane || piece->is_aggregate)
        return &tallier->rows;
    if (!tallier->lane_has_rows[lane])
        return NULL;
    tallier->some.mask = tallier->rows.mask;
    mask_and(&tallier->some.mask, &tallier->lane_masks[lane]);
    return selection_begin(&tallier->some, tallier->rows.kernels) ? &tallier->some : NULL;
}

static void feed_lane(Tallier *tallier, const Lane *lane, const Piece *piece, size_t block,
                      Selection *selection, const uint32_t *places)
{
    uint64_t *rows = NULL; /* a count of rows waits for the next sum */
    for (guint i = 0; i < lane->tallies->len; i++) {
        Block data;
        Intake intake;
        if (!intake_of(tallier, g_array_index(lane->tallies, size_t, i), piece, block, &data, &intake))
            continue;
        if (!intake.block) {
            rows = intake.words;
            continue;
        }
        intake.rows = intake.kind == TALLY_SUM ? g_steal_pointer(&rows) : NULL;
        feed_rows(&intake, selection, places);
    }
    if (rows)
        feed_rows(&(Intake){.kind = TALLY_ROWS, .words = rows}, selection, places);
}

static void tally_rows(Tallier *tallier, const Piece *piece, size_t block)
{
    const Kernels *kernels = tallier->rows.kernels;
    const uint32_t *places = group_table_places(&tallier->table, piece->part, block, &tallier->rows);
    for (guint lane = 0; places && lane < tallier->plan->lanes->len; lane++) {
        Selection *selection = lane_rows(tallier, lane, piece);
        uint32_t some_places[BLOCK_ROOM];
        if (selection == &tallier->some) {
            Mask among;
            kernels->squeeze(selection->mask.words, tallier->rows.mask.words, among.words);
            kernels->take((Packed){(const uint8_t *)places, 32}, among.words, some_places);
        }
        if (selection)
            feed_lane(tallier, lane_at(tallier->plan, lane), piece, block, selection,
                      selection == &tallier->some ? some_places : places);
    }
}

/* Marks the first row of the mask at or after each start. Adding the starts to the gaps between the mask's
 * rows carries each along its gap and onto the next row. */
static void first_rows(const Mask *mask, const Mask *starts, Mask *firsts)
{
    unsigned __int128 sum = 0;
    for (size_t i = 0; i < MASK_WORDS; i++) {
        uint64_t gaps = ~mask->words[i];
        sum = (sum >> 64) + gaps + (starts->words[i] & gaps);
        firsts->words[i] = ((uint64_t)sum | starts->words[i]) & ~gaps;
    }
}

static void find_spans(Tallier *tallier, const Piece *piece, size_t block, const SpanLayout *layout)
{
    Selection *firsts = &tallier->some;
    Spans *spans = &tallier->spans;
    if (layout->has_starts) {
        first_rows(&tallier->rows.mask, &layout->starts, &firsts->mask);
        spans->n = selection_begin(firsts, tallier->rows.kernels);
        memcpy(spans->ends, selection_rows(firsts) + 1, (spans->n - 1) * sizeof *spans->ends);
    } else {
        selection_take_first(firsts, &tallier->rows);
        spans->n = 1;
    }
    spans->ends[spans->n - 1] = BLOCK_ROWS;
    spans->places = group_table_places(&tallier->table, piece->part, block, firsts);
}

static void tally_spans(Tallier *tallier, const Piece *piece, size_t block, const SpanLayout *layout)
{
    Spans *spans = &tallier->spans;
    find_spans(tallier, piece, block, layout);
    for (guint l = 0; spans->places && l < tallier->plan->lanes->len; l++) {
        const Lane *lane = lane_at(tallier->plan, l);
        Selection *selection = lane_rows(tallier, l, piece);
        if (!selection)
            continue;
        spans->counts[0] = (uint32_t)selection->count;
        if (spans->n > 1)
            selection->kernels->count_spans(selection->mask.words, spans->ends, spans->n, spans->counts);
        for (guint i = 0; i < lane->tallies->len; i++) {
            Block data;
            Intake intake;
            if (intake_of(tallier, g_array_index(lane->tallies, size_t, i), piece, block, &data, &intake))
                feed_spans(&intake, selection, spans);
        }
    }
}

void tallier_add(Tallier *tallier, const Piece *piece, size_t block, const Mask *mask)
{
    const TallyPlan *plan = tallier->plan;
    const Kernels *kernels = plan->cube->kernels;
    for (guint lane = 1; !piece->is_aggregate && lane < plan->lanes->len; lane++) {
        tallier->lane_masks[lane] = *mask;
        tallier->lane_has_rows[lane] =
            filter_keep(lane_at(plan, lane)->filter, piece->part, block, kernels, &tallier->lane_masks[lane]);
    }
    SpanLayout layout;
    tallier->rows.mask = *mask;
    size_t count = selection_begin(&tallier->rows, kernels);
    if (!axes_spans(&plan->axes, piece->part, block, &layout) || count < SPAN_ROWS) {
        tally_rows(tallier, piece, block);
        return;
    }
    if (!layout.has_exceptions) {
        tally_spans(tallier, piece, block, &layout);
        return;
    }
    mask_and_not(&tallier->rows.mask, &layout.exceptions);
    if (selection_begin(&tallier->rows, kernels))
        tally_spans(tallier, piece, block, &layout);
    tallier->rows.mask = *mask;
    mask_and(&tallier->rows.mask, &layout.exceptions);
    if (selection_begin(&tallier->rows, kernels))
        tally_rows(tallier, piece, block);
}

void tallier_count_distinct(Tallier *tallier, Groups *groups, size_t from, size_t to)
{
    const Tallies *tallies = tallier->plan->tallies;
    for (guint t = 0; t < tallies->tallies->len; t++) {
        for (size_t i = from; tallies_at(tallies, t)->kind == TALLY_DISTINCT && i < to; i++) {
            uint64_t *words = groups->words + i * tallies->words + tallies_at(tallies, t)->word;
            if (budget_goes_on(tallies->cube->budget))
                *words += id_set_finish(*id_set_at(words), &tallier->spaces[t]);
            else
                id_set_free(*id_set_at(words));
        }
    }
}

void tallier_forget_sets(Tallier *tallier)
{
    for (guint t = 0; tallier->plan->tallies->has_distinct && t < tallier->plan->tallies->tallies->len; t++)
        id_space_reset(&tallier->spaces[t]);
}
