#include "loans/arrears.h"

#include "base/memory.h"
#include "cube/join/key_numbers.h"
#include "loans/history.h"
#include "model/episode.h"

/* What a contract's latest event left the user seeing. */
typedef enum {
    SEEN_NOTHING, /* no row, or no days past due */
    SEEN_CURRENT, /* or closed */
    SEEN_LATE,
} Seen;

typedef struct {
    Seen seen;
    bool in_episode, was_late, is_relapse;
    Date began, last_late; /* of the latest episode */
} Course;

typedef struct {
    const Book *book;
    Filter *is_late, *was_late; /* the second is by `ever_late`, or NULL */
    History *history;
    KeyNumbers keys;
    Mask *chosen;       /* for each block of the report's rows */
    size_t *starts;     /* and the place of its first Arrear */
    uint32_t *places;   /* by key: the place of its Arrear, plus one */
    uint8_t *has_place; /* by key: a far smaller array to miss in */
    Arrear *arrears;
    Course *courses;
    Date since, eve; /* `eve` is the loaded date before the report's */
} Search;

/* `eve` is the loaded date before the event's, through which the last event held. */
static void course_pause(Course *course, Date eve, Seen seen)
{
    if (course->seen == SEEN_LATE)
        course->last_late = eve;
    course->in_episode &= seen != SEEN_CURRENT;
    course->seen = seen;
}

static void course_late(Course *course, Date eve, Date date, Datum dpd)
{
    bool was_unseen = course->seen == SEEN_NOTHING;
    Date due = missed_due_date(date, dpd);
    course_pause(course, eve, SEEN_LATE);
    if (course->in_episode && episode_goes_on(course->last_late, due))
        return;
    course->is_relapse = course->was_late;
    course->in_episode = course->was_late = true;
    course->began = was_unseen ? due + 1 : date;
}

static void choose_rows(void *data, const Tile *tile)
{
    const Search *search = data;
    Mask open;
    if (book_open_rows(search->book, tile, search->is_late, &open))
        tile_filter(tile, &open, search->book->slice, &search->chosen[tile->number]);
}

static void list_rows(void *data, const Tile *tile)
{
    const Search *search = data;
    Selection selection;
    Datum balances[BLOCK_ROOM];
    const uint16_t *rows = tile_select(tile, &search->chosen[tile->number], &selection);
    if (!selection.count)
        return;
    tile_read(tile, &selection, search->book->parts[LOAN_BALANCE], balances);
    g_autofree uint32_t *keys = key_numbers_of(&search->keys, tile->part, tile->block, &selection);
    for (size_t i = 0, place = search->starts[tile->number]; i < selection.count; i++, place++) {
        search->arrears[place] =
            (Arrear){(uint32_t)tile->slot + rows[i], CHANGE_NONE, balances[i], DATUM_BLANK};
        search->places[keys[i]] = (uint32_t)place + 1;
        search->has_place[keys[i]] = true;
    }
}

/* Selects those of some rows whose keys are sought, and gives their places for the caller to free. */
static uint32_t *select_sought(const Search *search, const Tile *tile, const Mask *among,
                               Selection *selection)
{
    const uint16_t *rows = tile_select(tile, among, selection);
    if (!selection->count)
        return NULL;
    uint32_t *found = key_numbers_of(&search->keys, tile->part, tile->block, selection);
    Mask sought = {0};
    for (size_t i = 0, n = 0; i < selection->count; i++) {
        if (!search->has_place[found[i]])
            continue;
        mask_add(&sought, rows[i]);
        found[n++] = search->places[found[i]] - 1;
    }
    tile_select(tile, &sought, selection);
    return found;
}

static void follow_events(void *data, const Tile *tile)
{
    const Replay *replay = data;
    const Search *search = replay->data;
    const Book *book = search->book;
    Selection selection;
    g_autofree uint32_t *places = select_sought(search, tile, &tile->present, &selection);
    if (!selection.count)
        return;
    Datum dpd[BLOCK_ROOM];
    Mask visible = {0}, closed = {0}, was_late = {0};
    tile_read(tile, &selection, book->parts[LOAN_DPD], dpd);
    if (replay->kind != EVENT_LEFT)
        tile_filter(tile, &selection.mask, search->history->visible, &visible);
    if (book->closed)
        tile_filter(tile, &visible, book->closed, &closed);
    if (search->was_late)
        tile_filter(tile, &visible, search->was_late, &was_late);
    const Date *dates = search->history->dates;
    Date date = dates[replay->date], eve = dates[MAX(replay->date, 1) - 1];
    for (size_t i = 0; i < selection.count; i++) {
        Course *course = &search->courses[places[i]];
        size_t row = selection.rows[i];
        if (!mask_has(&visible, row) || (dpd[i] == DATUM_BLANK && !mask_has(&closed, row))) {
            course_pause(course, eve, SEEN_NOTHING);
        } else if (dpd[i] <= 0 || mask_has(&closed, row)) {
            course_pause(course, eve, SEEN_CURRENT);
            course->was_late |= mask_has(&was_late, row);
        } else {
            course_late(course, eve, date, dpd[i]);
        }
    }
}

static void read_opening(void *data, const Tile *tile)
{
    const Search *search = data;
    Selection selection;
    Mask open;
    Datum buckets[BLOCK_ROOM];
    if (!book_open_rows(search->book, tile, NULL, &open))
        return;
    g_autofree uint32_t *places = select_sought(search, tile, &open, &selection);
    if (selection.count)
        tile_read(tile, &selection, search->book->parts[LOAN_BUCKET], buckets);
    for (size_t i = 0; i < selection.count; i++)
        search->arrears[places[i]].opening = buckets[i];
}

static void judge_rows(void *data, const Tile *tile)
{
    const Search *search = data;
    const Book *book = search->book;
    Selection selection;
    Datum dpd[BLOCK_ROOM];
    tile_select(tile, &search->chosen[tile->number], &selection);
    if (selection.count)
        tile_read(tile, &selection, book->parts[LOAN_DPD], dpd);
    for (size_t i = 0, place = search->starts[tile->number]; i < selection.count; i++, place++) {
        Arrear *arrear = &search->arrears[place];
        Course *course = &search->courses[place];
        course_late(course, search->eve, book->to, dpd[i]);
        if (course->began > search->since)
            arrear->change = course->is_relapse ? CHANGE_RELAPSED : CHANGE_FELL_LATE;
        else if (arrear->opening != DATUM_BLANK && datum_of_field(book->parts[LOAN_BUCKET], dpd[i]) >
                                                       MAX(arrear->opening, book_current_bucket(book)))
            arrear->change = CHANGE_WORSE;
    }
}

static void search_clear(Search *search)
{
    g_clear_pointer(&search->is_late, filter_free);
    g_clear_pointer(&search->was_late, filter_free);
    g_clear_pointer(&search->history, history_free);
    key_numbers_clear(&search->keys);
    void *arrays[] = {search->chosen, search->starts, search->places, search->has_place, search->courses};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* Lists the contracts to follow, or gives NULL if the budget stops. */
static GArray *list_late(Search *search, const Roster *rows)
{
    search->chosen = g_new0(Mask, roster_blocks(rows) + 1);
    search->starts = g_new(size_t, roster_blocks(rows) + 1);
    roster_walk(rows, choose_rows, search);
    size_t count = 0;
    for (size_t block = 0; block < roster_blocks(rows); block++) {
        search->starts[block] = count;
        count += rows->cube->kernels->count(search->chosen[block].words);
    }
    key_numbers_init(&search->keys, rows);
    if (!charge_add(&search->keys.charge,
                    search->keys.count * (sizeof(uint32_t) + 1) + count * sizeof(Course)) ||
        !budget_charge(rows->cube->budget, count * sizeof(Arrear)))
        return NULL;
    search->places = LARGE_NEW(uint32_t, search->keys.count);
    search->has_place = LARGE_NEW(uint8_t, search->keys.count);
    search->courses = LARGE_NEW(Course, count + 1);
    GArray *arrears = g_array_sized_new(FALSE, FALSE, sizeof(Arrear), (guint)count + 1);
    search->arrears = (Arrear *)g_array_set_size(arrears, (guint)count)->data;
    roster_walk(rows, list_rows, search);
    return arrears;
}

/* The report's own date is read from its rows and not from its events, since only there do rights that depend
 * on the borrower's other contracts show all that they should. */
GArray *arrears_find(const Book *book, const Roster *rows, Date since, GError **error)
{
    const Field *ever_late = book->parts[LOAN_EVER_LATE];
    g_auto(Search) search = {book, .since = since};
    g_autoptr(Roster) opening = book_rows(book, since, error);
    if (!opening || !(search.history = history_open(book, DATE_MIN - 1, book->to - 1, error)) ||
        !(search.is_late = book_filter_above(book, book->parts[LOAN_DPD], 0, error)) ||
        (ever_late && !(search.was_late = book_filter_above(book, ever_late, 0, error))))
        return NULL;
    search.eve = search.history->dates[search.history->n_dates - 1];
    g_autoptr(GArray) arrears = list_late(&search, rows);
    if (arrears && arrears->len) {
        history_replay(search.history, follow_events, &search);
        roster_walk(opening, read_opening, &search);
        roster_walk(rows, judge_rows, &search);
    }
    return budget_check(book->cube->budget, error) ? g_steal_pointer(&arrears) : NULL;
}
