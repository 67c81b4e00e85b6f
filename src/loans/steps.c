#include "loans/steps.h"

#include "base/memory.h"

/* The differences between a block's balances add up in 64 bits if none is larger than this. */
#define MODEST (INT64_C(1) << 49)

static const Field *balance_of(const Steps *steps)
{
    return steps->movement->book->parts[LOAN_BALANCE];
}

static void note(const Steps *steps, const Tile *tile, size_t cell, size_t row, Int128 amount)
{
    if (steps->wanted && steps->wanted[cell])
        mask_add(&steps->marks[tile->number], row);
    sum_merge(&sums_of(&steps->sums, tile->worker)[cell], (Sum){amount, 1});
}

static void note_inside(const Steps *steps, const Tile *tile, Step step, const Mask *inside)
{
    if (steps->wanted && steps->wanted[step])
        steps->marks[tile->number] = *inside;
    sum_merge(
        &sums_of(&steps->sums, tile->worker)[step],
        (Sum){tile_sum(tile, inside, balance_of(steps)), (int64_t)tile->cube->kernels->count(inside->words)});
}

/* Gives the balances of all of a block's rows, by row. */
static void read_balances(const Steps *steps, const Tile *tile, Datum *restrict out)
{
    const Strip *strip = tile->part->columns[balance_of(steps)->column->index];
    size_t n = tile_rows(tile);
    strip_decode(strip, tile->block, n, tile->cube->kernels, out);
    memset(out + n, 0, (BLOCK_ROWS - n) * sizeof *out);
    if (strip_extremes(strip, tile->block).has_blank)
        for (size_t i = 0; i < n; i++)
            out[i] = out[i] == DATUM_BLANK ? 0 : out[i];
}

static void walk_opening(void *data, const Tile *tile)
{
    const Steps *steps = data;
    const Snapshot *on = steps->movement->on;
    Mask stayers, leavers = on[OPENING].inside[tile->number];
    if (!movement_stayers(steps->movement, OPENING, tile, &stayers))
        return;
    Datum *balances = steps->opening + tile->slot;
    read_balances(steps, tile, balances);
    note_inside(steps, tile, STEP_OPENING, &leavers);
    mask_and_not(&leavers, &stayers);
    MASK_EACH (row, leavers.words) {
        bool is_exit = is_out_of_book(on[CLOSING].standings[on[OPENING].partners[tile->slot + row]]);
        note(steps, tile,
             is_exit ? N_STEPS + movement_reason(steps->movement, tile->slot + row) : STEP_TRANSFERS_OUT, row,
             -balances[row]);
    }
}

/* The opening balance of such a contract cannot be set against its closing one. */
static bool changed_currency(const Movement *movement, uint32_t opening_slot, size_t closing_slot)
{
    const Field *per = movement->book->per;
    return per && roster_get(movement->on[OPENING].rows, opening_slot, per) !=
                      roster_get(movement->on[CLOSING].rows, closing_slot, per);
}

static void note_arrival(const Steps *steps, const Tile *tile, size_t row, Datum now)
{
    const Snapshot *on = steps->movement->on;
    uint32_t partner = on[CLOSING].partners[tile->slot + row];
    uint8_t standing = on[OPENING].standings[partner];
    if (standing == STANDING_OUTSIDE && changed_currency(steps->movement, partner, tile->slot + row))
        standing = STANDING_HIDDEN;
    if (standing <= STANDING_HIDDEN) {
        note(steps, tile, standing == STANDING_HIDDEN ? STEP_TRANSFERS_IN : STEP_NEW, row, now);
        return;
    }
    Datum before = standing == STANDING_INSIDE ? steps->opening[partner]
                                               : roster_get(on[OPENING].rows, partner, balance_of(steps));
    before = before == DATUM_BLANK ? 0 : before;
    if (standing == STANDING_OUTSIDE)
        note(steps, tile, STEP_TRANSFERS_IN, row, before);
    if (now != before)
        note(steps, tile, now > before ? STEP_INCREASES : STEP_DECREASES, row, (Int128)now - before);
}

/* What note_arrival does for the rows that were inside before, which are nearly all, without its branches. */
static void count_stayers(const Steps *steps, const Tile *tile, const Mask *stayers, const Datum *now)
{
    const uint32_t *partners = steps->movement->on[CLOSING].partners + tile->slot;
    const Datum *opening = steps->opening;
    int64_t net = 0, fallen = 0, n_changed = 0, n_fallen = 0;
    MASK_EACH (row, stayers->words) {
        int64_t change = now[row] - opening[partners[row]], has_fallen = change >> 63;
        net += change;
        fallen += change & has_fallen;
        n_changed += change != 0;
        n_fallen -= has_fallen;
    }
    Sum *sums = sums_of(&steps->sums, tile->worker);
    sum_merge(&sums[STEP_INCREASES], (Sum){net - fallen, n_changed - n_fallen});
    sum_merge(&sums[STEP_DECREASES], (Sum){fallen, n_fallen});
}

static void walk_closing(void *data, const Tile *tile)
{
    const Steps *steps = data;
    Mask stayers, others = steps->movement->on[CLOSING].inside[tile->number];
    if (!movement_stayers(steps->movement, CLOSING, tile, &stayers))
        return;
    Datum balances[BLOCK_ROOM];
    read_balances(steps, tile, balances);
    note_inside(steps, tile, STEP_CLOSING, &others);
    Extremes extremes = tile->cube->extremes[balance_of(steps)->column->index];
    if (!steps->wanted && extremes.min >= -MODEST && extremes.max <= MODEST) {
        count_stayers(steps, tile, &stayers, balances);
        mask_and_not(&others, &stayers);
    }
    MASK_EACH (row, others.words)
        note_arrival(steps, tile, row, balances[row]);
}

bool steps_init(Steps *steps, const Book *book, Date from, Date to, GError **error)
{
    Movement *movement = steps->movement = movement_new(book, from, to, true, error);
    if (!movement || !sums_init(&steps->sums, book->cube, N_STEPS + movement->reasons->len, error))
        return false;
    size_t slots = roster_slots(movement->on[OPENING].rows);
    if (charge_add(&movement->charge, slots * sizeof(Datum)))
        steps->opening = LARGE_UNSET(Datum, slots);
    return budget_check(book->cube->budget, error);
}

void steps_clear(Steps *steps)
{
    sums_clear(&steps->sums);
    g_free(steps->opening);
    g_clear_pointer(&steps->movement, movement_free);
}

const Sum *steps_count(Steps *steps)
{
    roster_walk(steps->movement->on[OPENING].rows, walk_opening, steps);
    roster_walk(steps->movement->on[CLOSING].rows, walk_closing, steps);
    return sums_gather(&steps->sums);
}

void steps_mark(Steps *steps, int side, const bool *wanted, Mask *marks)
{
    if (side == CLOSING)
        roster_walk(steps->movement->on[OPENING].rows, walk_opening, steps);
    steps->wanted = wanted;
    steps->marks = marks;
    roster_walk(steps->movement->on[side].rows, side == OPENING ? walk_opening : walk_closing, steps);
}
