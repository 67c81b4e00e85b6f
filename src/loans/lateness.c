/* Between a key's events its days past due rise with the calendar. So each event tells on which date the key
 * will pass the limit, and that stands unless another event comes first. */
#include "loans/lateness.h"

#include "base/memory.h"
#include "model/episode.h"

typedef struct {
    Lateness *lateness;
    int32_t days;
    const Filter *was_late; /* by `ever_late`, or NULL */
    /* For each day from the first date through the last, and one more: the place plus one of the first date
     * that is not before it, or 0. */
    uint16_t *next_date;
} Fold;

/* For each row, the state that it gives its key if nothing follows. */
static void foresee(const Fold *fold, const Replay *replay, const Tile *tile, const Datum *dpd, size_t n,
                    uint16_t *out)
{
    const History *history = fold->lateness->history;
    Date date = history->dates[replay->date];
    const uint16_t *next = fold->next_date + (date - history->dates[0]);
    int32_t beyond = history->dates[history->n_dates - 1] - date + 1;
    for (size_t i = 0; i < n; i++) {
        int32_t late = days_late(dpd[i]), wait = late ? fold->days + 1 - late : beyond;
        out[i] = next[CLAMP(wait, 0, beyond)];
    }
    Mask was_late;
    if (fold->was_late && tile_filter(tile, &tile->present, fold->was_late, &was_late))
        MASK_EACH (row, was_late.words)
            out[row] = *next;
}

static void note_dues(const Lateness *lateness, Date date, const Mask *seen, const Datum *dpd,
                      const uint32_t *keys)
{
    MASK_EACH (row, seen->words)
        if (dpd[row] > 0)
            lateness->earliest[keys[row]] =
                MAX(lateness->earliest[keys[row]], DATE_MAX + 1 - missed_due_date(date, dpd[row]));
}

/* Events have no gaps, so a row's place in the selection is its place in the block. */
static void fold_tile(void *data, const Tile *tile)
{
    const Replay *replay = data;
    const Fold *fold = replay->data;
    const Lateness *lateness = fold->lateness;
    Selection all;
    Mask seen = {0}, unseen = all.mask = tile->present;
    Datum dpd[BLOCK_ROOM];
    uint16_t foreseen[BLOCK_ROWS];
    size_t n = selection_begin(&all, tile->cube->kernels);
    g_autofree uint32_t *keys = key_numbers_of(&lateness->keys, tile->part, tile->block, &all);
    if (replay->kind != EVENT_LEFT && tile_filter(tile, &tile->present, lateness->history->visible, &seen)) {
        tile_read(tile, &all, lateness->book->parts[LOAN_DPD], dpd);
        foresee(fold, replay, tile, dpd, n, foreseen);
        mask_and_not(&unseen, &seen);
        MASK_EACH (row, unseen.words)
            foreseen[row] = 0;
        if (lateness->earliest)
            note_dues(lateness, lateness->history->dates[replay->date], &seen, dpd, keys);
    } else {
        memset(foreseen, 0, sizeof foreseen);
    }
    uint16_t *restrict states = lateness->states, today = (uint16_t)replay->date;
    if (replay->kind == EVENT_ENTERED) {
        for (size_t i = 0; i < n; i++)
            if (states[keys[i]])
                mask_remove_range(&seen, i, i + 1);
        lateness->firsts[tile->number] = seen;
    }
    for (size_t i = 0; i < n; i++) {
        uint16_t state = states[keys[i]];
        bool has_passed = (uint16_t)((state & ~LATENESS_SEEN) - 1) < today;
        states[keys[i]] = has_passed ? state : foreseen[i] | LATENESS_SEEN;
    }
}

static uint16_t *next_dates_of(const History *history)
{
    Date first = history->dates[0];
    uint16_t *next = g_new0(uint16_t, (size_t)(history->dates[history->n_dates - 1] - first) + 2);
    for (size_t place = 0, day = 0; place < history->n_dates; place++)
        for (; first + (Date)day <= history->dates[place]; day++)
            next[day] = (uint16_t)(place + 1);
    return next;
}

static bool fold_events(Lateness *lateness, size_t days, bool wants_dues, GError **error)
{
    const Book *book = lateness->book;
    g_autoptr(Filter) was_late = NULL;
    if (lateness->ever_late &&
        !(was_late = book_filter_above(book, lateness->ever_late, (int64_t)days, error)))
        return false;
    key_numbers_init(&lateness->keys, lateness->entered);
    size_t n_keys = lateness->keys.count;
    if (charge_add(&lateness->keys.charge, n_keys * (sizeof(uint16_t) + wants_dues * sizeof(int32_t)))) {
        lateness->states = LARGE_NEW(uint16_t, n_keys);
        lateness->earliest = wants_dues ? LARGE_NEW(int32_t, n_keys) : NULL;
        lateness->firsts = g_new0(Mask, roster_blocks(lateness->entered) + 1);
        g_autofree uint16_t *next_date = next_dates_of(lateness->history);
        history_replay(lateness->history, fold_tile, &(Fold){lateness, (int32_t)days, was_late, next_date});
    }
    return budget_check(book->cube->budget, error);
}

Lateness *lateness_fold(const Book *book, size_t days, bool wants_dues, GError **error)
{
    g_autoptr(Lateness) lateness = g_new0(Lateness, 1);
    lateness->book = book;
    lateness->history = history_open(book, DATE_MIN - 1, book->to, error);
    if (!lateness->history)
        return NULL;
    if (lateness->history->n_dates >= LATENESS_SEEN) {
        error_set(error, DAYBOOK_ERROR_LIMIT, "this report takes at most %d dates", LATENESS_SEEN - 1);
        return NULL;
    }
    const Field *ever_late = book->parts[LOAN_EVER_LATE];
    lateness->ever_late = ever_late && (ever_late->type.kind != TYPE_BOOLEAN || !days) ? ever_late : NULL;
    lateness->entered = lateness->history->events[EVENT_ENTERED];
    return fold_events(lateness, days, wants_dues, error) ? g_steal_pointer(&lateness) : NULL;
}

void lateness_free(Lateness *lateness)
{
    g_free(lateness->firsts);
    g_free(lateness->states);
    g_free(lateness->earliest);
    key_numbers_clear(&lateness->keys);
    g_clear_pointer(&lateness->history, history_free);
    g_free(lateness);
}

void lateness_read_opened(const Lateness *lateness, const Tile *tile, Selection *selection, Datum *out)
{
    const Field *opened = lateness->book->parts[LOAN_OPENED];
    tile_read(tile, selection, opened, out);
    for (size_t i = 0; opened->type.kind == TYPE_TIMESTAMP && i < selection->count; i++)
        if (out[i] != DATUM_BLANK)
            out[i] = date_of_timestamp(out[i]);
}

const Field *period_of_issue(const CubeModel *cube, FieldKind kind)
{
    const Field *opened = cube->loans ? cube->loans->fields[LOAN_OPENED] : NULL;
    for (guint i = 0; opened && i < cube->fields->len; i++) {
        const Field *field = cube->fields->pdata[i];
        if (field->column == opened->column && field->kind == kind)
            return field;
    }
    return NULL;
}

void lateness_note(const Lateness *lateness, LoanReport *report)
{
    if (!lateness->book->parts[LOAN_PRINCIPAL])
        loan_report_note(report, "Each contract's first balance stands in for the amount issued.");
}
