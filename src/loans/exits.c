#include "loans/exits.h"

#include "base/memory.h"
#include "cube/join/key_numbers.h"
#include "loans/history.h"

typedef struct {
    Movement *movement;
    const Field *field;
    const History *history;
    KeyNumbers keys;    /* of the rows that left */
    KeyNumbers reasons; /* in those and in the closing rows */
    uint32_t *by_key;   /* a reason's number plus one, or 0 */
    uint32_t *by_slot;  /* the same, for the closing rows */
} Search;

static void note_last_rows(void *data, const Tile *tile)
{
    const Search *search = data;
    Selection selection;
    Mask visible;
    const uint16_t *rows = tile_select(tile, &tile->present, &selection);
    tile_filter(tile, &tile->present, search->history->visible, &visible);
    g_autofree uint32_t *keys = key_numbers_of(&search->keys, tile->part, tile->block, &selection);
    g_autofree uint32_t *reasons = key_numbers_of(&search->reasons, tile->part, tile->block, &selection);
    for (size_t i = 0; i < selection.count; i++)
        search->by_key[keys[i]] = mask_has(&visible, rows[i]) ? reasons[i] + 1 : 0;
}

static void note_closed_rows(void *data, const Tile *tile)
{
    const Search *search = data;
    Selection selection;
    Mask closed;
    if (!tile_filter(tile, &tile->present, search->movement->book->closed, &closed))
        return;
    const uint16_t *rows = tile_select(tile, &closed, &selection);
    g_autofree uint32_t *reasons = key_numbers_of(&search->reasons, tile->part, tile->block, &selection);
    for (size_t i = 0; i < selection.count; i++)
        search->by_slot[tile->slot + rows[i]] = reasons[i] + 1;
}

static void give_reasons(void *data, const Tile *tile)
{
    const Search *search = data;
    const Snapshot *on = search->movement->on;
    Mask exits;
    movement_strangers(search->movement, OPENING, tile, &exits);
    Selection selection;
    const uint16_t *rows = tile_select(tile, &exits, &selection);
    if (!selection.count)
        return;
    g_autofree uint32_t *keys = key_numbers_of(&search->keys, tile->part, tile->block, &selection);
    for (size_t i = 0; i < selection.count; i++) {
        uint32_t partner = on[OPENING].partners[tile->slot + rows[i]];
        search->movement->reason_of[tile->slot + rows[i]] =
            partner ? search->by_slot[partner] : search->by_key[keys[i]];
    }
}

/* Numbers only the reasons that occur, since a report keeps sums for each. */
static void renumber(const Search *search)
{
    Movement *movement = search->movement;
    g_autofree uint32_t *numbers = LARGE_NEW(uint32_t, search->reasons.count + 1);
    for (size_t slot = 0; slot < roster_slots(movement->on[OPENING].rows); slot++) {
        uint32_t found = movement->reason_of[slot];
        if (found && !numbers[found]) {
            Datum reason;
            key_numbers_decode(&search->reasons, found - 1, &reason);
            if (reason != DATUM_BLANK) {
                numbers[found] = movement->reasons->len;
                g_array_append_val(movement->reasons, reason);
            }
        }
        if (found)
            movement->reason_of[slot] = numbers[found];
    }
}

static void search_rows(Search *search)
{
    Movement *movement = search->movement;
    const Roster *left = search->history->events[EVENT_LEFT], *opening = movement->on[OPENING].rows,
                 *closing = movement->on[CLOSING].rows;
    size_t places = search->keys.count + search->reasons.count + roster_slots(closing);
    if (!charge_add(&search->keys.charge, places * sizeof(uint32_t)) ||
        !charge_add(&movement->charge, roster_slots(opening) * sizeof(uint32_t)))
        return;
    g_autofree uint32_t *by_key = search->by_key = LARGE_NEW(uint32_t, search->keys.count);
    g_autofree uint32_t *by_slot = search->by_slot = LARGE_NEW(uint32_t, roster_slots(closing));
    movement->reason_of = LARGE_NEW(uint32_t, roster_slots(opening));
    for (size_t date = 0; date < search->history->n_dates; date++)
        roster_walk_part(left, date, note_last_rows, search);
    if (movement->book->closed)
        roster_walk(closing, note_closed_rows, search);
    roster_walk(opening, give_reasons, search);
    if (budget_goes_on(movement->charge.budget))
        renumber(search);
}

bool exits_find_reasons(Movement *movement, GError **error)
{
    const Book *book = movement->book;
    g_autoptr(History) history =
        history_open(book, movement->on[OPENING].date, movement->on[CLOSING].date, error);
    if (!history)
        return false;
    Search search = {movement, book->parts[LOAN_EXIT_REASON], .history = history};

    key_numbers_init(&search.keys, history->events[EVENT_LEFT]);
    key_numbers_init_members(&search.reasons, search.field, NULL, history->events[EVENT_LEFT],
                             movement->on[CLOSING].rows);
    if (budget_goes_on(book->cube->budget))
        search_rows(&search);
    key_numbers_clear(&search.keys);
    key_numbers_clear(&search.reasons);
    return budget_check(book->cube->budget, error);
}
