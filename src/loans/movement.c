#include "loans/movement.h"

#include "base/memory.h"
#include "loans/exits.h"
#include "loans/lines.h"

typedef struct {
    const Book *book;
    Snapshot *snapshot;
} Placing;

static void fill_standing(uint8_t *standings, const Mask *mask, Standing standing)
{
    for (size_t word = 0; word < MASK_WORDS; word++) {
        if (mask->words[word] == UINT64_MAX) {
            memset(standings + word * 64, standing, 64);
            continue;
        }
        for (uint64_t rest = mask->words[word]; rest; rest &= rest - 1)
            standings[word * 64 + (unsigned)__builtin_ctzll(rest)] = (uint8_t)standing;
    }
}

/* Gaps are nobody's partners, so they may take any standing. Testing them too keeps most words whole. */
static void place(void *data, const Tile *tile)
{
    const Placing *placing = data;
    const Book *book = placing->book;
    uint8_t *standings = placing->snapshot->standings + tile->slot;
    Mask all, visible, closed, *inside = &placing->snapshot->inside[tile->number];
    mask_fill(&all, 0, tile_rows(tile));
    memset(standings, STANDING_HIDDEN, BLOCK_ROWS);
    if (!tile_filter(tile, &all, book->visible, &visible))
        return;
    if (book->closed && tile_filter(tile, &visible, book->closed, &closed)) {
        fill_standing(standings, &closed, STANDING_CLOSED);
        mask_and_not(&visible, &closed);
    }
    tile_filter(tile, &visible, book->slice, inside);
    mask_and_not(&visible, inside);
    fill_standing(standings, &visible, STANDING_OUTSIDE);
    fill_standing(standings, inside, STANDING_INSIDE);
    mask_and(inside, &tile->present);
    currencies_add(&placing->snapshot->currencies, tile, inside);
}

static bool take_snapshot(Movement *movement, Snapshot *snapshot, Date date, GError **error)
{
    snapshot->date = date;
    snapshot->currencies = currencies_of(movement->book->per);
    snapshot->rows = book_rows(movement->book, date, error);
    if (!snapshot->rows)
        return false;
    if (!charge_add(&movement->charge, roster_slots(snapshot->rows) * 9 / 8))
        return budget_check(movement->charge.budget, error);
    snapshot->standings = LARGE_UNSET(uint8_t, roster_slots(snapshot->rows));
    snapshot->standings[0] = STANDING_ABSENT;
    snapshot->inside = g_new0(Mask, roster_blocks(snapshot->rows) + 1);
    roster_walk(snapshot->rows, place, &(Placing){movement->book, snapshot});
    return true;
}

Movement *movement_new(const Book *book, Date from, Date to, bool with_reasons, GError **error)
{
    g_autoptr(Movement) movement = g_new(Movement, 1);
    *movement = (Movement){book, .reasons = g_array_new(FALSE, FALSE, sizeof(Datum)),
                           .charge.budget = book->cube->budget};
    g_array_append_vals(movement->reasons, &(Datum){DATUM_BLANK}, 1);
    Snapshot *on = movement->on;
    if (!take_snapshot(movement, &on[OPENING], from, error) ||
        !take_snapshot(movement, &on[CLOSING], to, error) ||
        !pairing_init(&movement->pairing, (Roster *[]){on[OPENING].rows, on[CLOSING].rows},
                      (const Mask *[]){on[OPENING].inside, on[CLOSING].inside}, error))
        return NULL;
    on[OPENING].partners = movement->pairing.partners[OPENING];
    on[CLOSING].partners = movement->pairing.partners[CLOSING];
    if (with_reasons && book->parts[LOAN_EXIT_REASON] && !exits_find_reasons(movement, error))
        return NULL;
    return g_steal_pointer(&movement);
}

void movement_free(Movement *movement)
{
    for (Snapshot *snapshot = movement->on; snapshot <= &movement->on[CLOSING]; snapshot++) {
        g_clear_pointer(&snapshot->rows, roster_free);
        g_free(snapshot->standings);
        g_free(snapshot->inside);
    }
    pairing_clear(&movement->pairing);
    g_array_unref(movement->reasons);
    g_free(movement->reason_of);
    charge_clear(&movement->charge);
    g_free(movement);
}

bool movement_is_mixed(const Movement *movement)
{
    Extremes seen = movement->on[OPENING].currencies.seen;
    extremes_add(&seen, movement->on[CLOSING].currencies.seen);
    return currencies_differ(seen);
}

bool movement_stayers(const Movement *movement, int side, const Tile *tile, Mask *mask)
{
    *mask = movement->on[side].inside[tile->number];
    if (!mask_any(mask))
        return false;
    const uint32_t *restrict partners = movement->on[side].partners + tile->slot;
    const uint8_t *restrict standings = movement->on[!side].standings;
    uint8_t other[BLOCK_ROOM];
#pragma GCC unroll 4
    for (size_t row = 0; row < BLOCK_ROWS; row++)
        other[row] = standings[partners[row]];
    tile->cube->kernels->keep_between((Packed){other, 8}, STANDING_INSIDE, 0, mask->words);
    return true;
}

void movement_strangers(const Movement *movement, int side, const Tile *tile, Mask *mask)
{
    const Snapshot *own = &movement->on[side];
    *mask = own->inside[tile->number];
    if (!mask_any(mask))
        return;
    if (!movement->book->closed) {
        pairing_keep_unpaired(own->partners, tile, mask);
        return;
    }
    const uint8_t *standings = movement->on[!side].standings;
    MASK_EACH (row, own->inside[tile->number].words)
        if (!is_out_of_book(standings[own->partners[tile->slot + row]]))
            mask_remove_range(mask, row, row + 1);
}

static int compare_reasons(const void *a, const void *b, void *data)
{
    const Movement *movement = data;
    Value x = movement_reason_value(movement, *(const uint32_t *)a),
          y = movement_reason_value(movement, *(const uint32_t *)b);
    return value_compare(movement_reason_column(movement->book).type, &x, &y);
}

GArray *movement_reason_order(const Movement *movement)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t number = 0; number < movement->reasons->len; number++)
        g_array_append_val(order, number);
    g_array_sort_with_data(order, compare_reasons, (void *)movement);
    return order;
}

TableColumn movement_reason_column(const Book *book)
{
    const Field *field = book->parts[LOAN_EXIT_REASON];
    return field ? column_of_field("reason", field) : column_of("reason", TYPE_TEXT);
}
