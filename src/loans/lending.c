#include "loans/lending.h"

#include "base/memory.h"

#include <math.h>

static bool lenders_init(Lenders *lenders, const Field *field, const Roster *rows, GError **error)
{
    lenders->field = field;
    key_numbers_init_members(&lenders->numbers, field, NULL, rows, NULL);
    return sums_init(&lenders->sums, rows->cube, lenders->numbers.count * N_LENT, error);
}

static void lenders_clear(Lenders *lenders)
{
    sums_clear(&lenders->sums);
    key_numbers_clear(&lenders->numbers);
}

Lending *lending_new(const Book *book, Judging judging, GError **error)
{
    g_autoptr(Lending) lending = g_new(Lending, 1);
    *lending = (Lending){lateness_fold(book, judging.late, true, error), .judging = judging,
                         .issued = currencies_of(book->issue_per), .outstanding = currencies_of(book->per),
                         .held = currencies_of(book->per)};
    const Lateness *lateness = lending->lateness;
    if (!lateness || !(lending->today = book_rows(book, book->to, error)) ||
        !(lending->past_par = book_filter_above(book, book->parts[LOAN_DPD], (int64_t)judging.par, error)))
        return NULL;
    const Field *issued_by =
        book->by == book->cube->model->loans->fields[LOAN_MANAGER] ? book->parts[LOAN_ISSUED_BY] : NULL;
    lending->first_ranked = issued_by && lateness->ever_late ? DATE_MIN : survey_first_date(book->survey);
    key_numbers_init_members(&lending->strata, period_of_issue(book->cube->model, FIELD_MONTH),
                             book->parts[LOAN_PRODUCT], lateness->entered, NULL);
    if (charge_add(&lending->strata.charge,
                   lateness->keys.count * sizeof(uint32_t) + lending->strata.count * sizeof(int64_t))) {
        lending->issuer_of = LARGE_NEW(uint32_t, lateness->keys.count);
        lending->rates = LARGE_NEW(int64_t, lending->strata.count);
    }
    bool is_ready =
        sums_init(&lending->benchmark, book->cube, lending->strata.count * 2, error) &&
        lenders_init(&lending->issuers, issued_by ? issued_by : book->by, lateness->entered, error) &&
        lenders_init(&lending->holders, book->by, lending->today, error);
    return is_ready ? g_steal_pointer(&lending) : NULL;
}

void lending_free(Lending *lending)
{
    lenders_clear(&lending->issuers);
    lenders_clear(&lending->holders);
    sums_clear(&lending->benchmark);
    key_numbers_clear(&lending->strata);
    g_free(lending->rates);
    g_free(lending->issuer_of);
    g_clear_pointer(&lending->past_par, filter_free);
    g_clear_pointer(&lending->today, roster_free);
    g_clear_pointer(&lending->lateness, lateness_free);
    g_free(lending);
}

/* Splits some first rows into the ranked ones, which it selects, and those left out. Contracts issued before
 * `from` are neither. */
static size_t select_ranked(const Lending *lending, const Tile *tile, const Mask *rows, Selection *ranked,
                            Mask *left_out)
{
    Datum opened[BLOCK_ROOM];
    Mask chosen = *left_out = (Mask){0};
    const uint16_t *places = tile_select(tile, rows, ranked);
    if (!ranked->count)
        return 0;
    lateness_read_opened(lending->lateness, tile, ranked, opened);
    for (size_t i = 0; i < ranked->count; i++)
        if (opened[i] == DATUM_BLANK || opened[i] >= lending->judging.from)
            mask_add(opened[i] >= lending->first_ranked ? &chosen : left_out, places[i]);
    tile_select(tile, &chosen, ranked);
    return ranked->count;
}

static void walk_benchmark(void *data, const Tile *tile)
{
    const Lending *lending = data;
    const Lateness *lateness = lending->lateness;
    Selection ranked;
    Mask left_out;
    if (!select_ranked(lending, tile, &lateness->firsts[tile->number], &ranked, &left_out))
        return;
    g_autofree uint32_t *keys = key_numbers_of(&lateness->keys, tile->part, tile->block, &ranked);
    g_autofree uint32_t *strata = key_numbers_of(&lending->strata, tile->part, tile->block, &ranked);
    Sum *sums = sums_of(&lending->benchmark, tile->worker);
    for (size_t i = 0; i < ranked.count; i++)
        sums[strata[i] * 2 + (lateness_date(lateness, keys[i]) >= 0)].count++;
}

static inline void note(const Lending *lending, const Tile *tile, size_t row, Sum *sums, Lent sum,
                        Datum amount)
{
    if (lending->marks && lending->marked == sum)
        mask_add(&lending->marks[tile->number], row);
    sum_add(&sums[sum], amount);
}

static void note_left_out(const Lending *lending, const Tile *tile, const Mask *left_out)
{
    /* Only their total is shown, so the first issuer's sums take them all. */
    sums_of(&lending->issuers.sums, tile->worker)[LENT_LEFT_OUT].count +=
        (int64_t)tile->cube->kernels->count(left_out->words);
    if (lending->marks && lending->marked == LENT_LEFT_OUT)
        lending->marks[tile->number] = *left_out;
}

static void walk_issued(void *data, const Tile *tile)
{
    Lending *lending = data;
    const Lateness *lateness = lending->lateness;
    const Book *book = lateness->book;
    Selection ranked;
    Mask chosen, left_out;
    Datum opened[BLOCK_ROOM], amounts[BLOCK_ROOM];
    tile_filter(tile, &lateness->firsts[tile->number], book->slice, &chosen);
    size_t n = select_ranked(lending, tile, &chosen, &ranked, &left_out);
    note_left_out(lending, tile, &left_out);
    if (!n)
        return;
    lateness_read_opened(lateness, tile, &ranked, opened);
    currencies_add(&lending->issued, tile, &ranked.mask);
    tile_read(tile, &ranked, amount_issued(book), amounts);
    g_autofree uint32_t *keys = key_numbers_of(&lateness->keys, tile->part, tile->block, &ranked);
    g_autofree uint32_t *strata = key_numbers_of(&lending->strata, tile->part, tile->block, &ranked);
    g_autofree uint32_t *issuers =
        key_numbers_of(&lending->issuers.numbers, tile->part, tile->block, &ranked);
    Date first = survey_first_date(book->survey);
    for (size_t i = 0; i < n; i++) {
        Sum *sums = sums_of(&lending->issuers.sums, tile->worker) + (size_t)issuers[i] * N_LENT;
        size_t row = ranked.rows[i];
        lending->issuer_of[keys[i]] = issuers[i] + 1;
        note(lending, tile, row, sums, LENT_ISSUED, amounts[i]);
        sum_add(&sums[LENT_EXPECTED], lending->rates[strata[i]]);
        if (lateness_date(lateness, keys[i]) >= 0)
            note(lending, tile, row, sums, LENT_LATE, 0);
        if (opened[i] < first || opened[i] + EARLY_DAYS >= book->to)
            continue;
        note(lending, tile, row, sums, LENT_OLD_ENOUGH, 0);
        if (lateness_earliest_due(lateness, keys[i]) <= opened[i] + EARLY_DAYS)
            note(lending, tile, row, sums, LENT_EARLY, 0);
    }
}

static void walk_today(void *data, const Tile *tile)
{
    Lending *lending = data;
    const Book *book = lending->lateness->book;
    Selection selection;
    Mask open, held, late, outstanding = {0};
    Datum balances[BLOCK_ROOM];
    if (!book_open_rows(book, tile, NULL, &open))
        return;
    tile_filter(tile, &open, book->slice, &held);
    tile_filter(tile, &open, lending->past_par, &late);
    const uint16_t *rows = tile_select(tile, &open, &selection);
    tile_read(tile, &selection, book->parts[LOAN_BALANCE], balances);
    g_autofree uint32_t *issuers =
        key_numbers_of(&lending->lateness->keys, tile->part, tile->block, &selection);
    g_autofree uint32_t *holders =
        key_numbers_of(&lending->holders.numbers, tile->part, tile->block, &selection);
    for (size_t i = 0; i < selection.count; i++)
        issuers[i] = lending->issuer_of[issuers[i]];
    for (size_t i = 0; i < selection.count; i++) {
        bool is_late = mask_has(&late, rows[i]);
        if (issuers[i]) {
            Sum *sums = sums_of(&lending->issuers.sums, tile->worker) + (size_t)(issuers[i] - 1) * N_LENT;
            mask_add(&outstanding, rows[i]);
            note(lending, tile, rows[i], sums, LENT_OUTSTANDING, balances[i]);
            if (is_late)
                note(lending, tile, rows[i], sums, LENT_PAR, balances[i]);
        }
        if (mask_has(&held, rows[i])) {
            Sum *sums = sums_of(&lending->holders.sums, tile->worker) + (size_t)holders[i] * N_LENT;
            note(lending, tile, rows[i], sums, LENT_HELD, balances[i]);
            if (is_late)
                note(lending, tile, rows[i], sums, LENT_HELD_PAR, balances[i]);
        }
    }
    currencies_add(&lending->outstanding, tile, &outstanding);
    currencies_add(&lending->held, tile, &held);
}

bool lending_count(Lending *lending, GError **error)
{
    roster_walk(lending->lateness->entered, walk_benchmark, lending);
    const Sum *sums = sums_gather(&lending->benchmark);
    for (size_t i = 0; i < lending->strata.count; i++)
        if (sums[i * 2 + 1].count)
            lending->rates[i] = llround(EXPECTED_UNIT * (double)sums[i * 2 + 1].count /
                                        (double)(sums[i * 2].count + sums[i * 2 + 1].count));
    roster_walk(lending->lateness->entered, walk_issued, lending);
    roster_walk(lending->today, walk_today, lending);
    sums_gather(&lending->issuers.sums);
    sums_gather(&lending->holders.sums);
    return budget_check(lending->today->cube->budget, error);
}

/* Makes the other issuers' contracts nobody's. */
static bool keep_issuer(Lending *lending, const Drill *drill, GError **error)
{
    const Lenders *issuers = &lending->issuers;
    g_autoptr(Condition) test = drill_test(drill, "member", issuers->field, error);
    if (!test)
        return false;
    const Sum *sums = sums_gather(&lending->issuers.sums);
    g_autofree bool *is_kept = g_new0(bool, issuers->numbers.count + 1);
    for (uint32_t number = 0; number < issuers->numbers.count; number++) {
        Datum member;
        if (!sums[(size_t)number * N_LENT + LENT_ISSUED].count)
            continue;
        key_numbers_decode(&issuers->numbers, number, &member);
        is_kept[number + 1] = drill_test_holds(test, book_value(drill->book, issuers->field, member));
    }
    for (size_t key = 0; key < lending->lateness->keys.count; key++)
        lending->issuer_of[key] *= is_kept[lending->issuer_of[key]];
    return true;
}

bool lending_mark(Lending *lending, Lent sum, Drill *drill, GError **error)
{
    bool counts_first_rows = sum <= LENT_LEFT_OUT, is_held = sum >= LENT_HELD;
    if (counts_first_rows && !drill_check_first_rows(drill, error))
        return false;
    if (!counts_first_rows && !is_held) {
        roster_walk(lending->lateness->entered, walk_issued, lending);
        if (!keep_issuer(lending, drill, error))
            return false;
    } else if (!drill_narrow(drill, "member", (is_held ? &lending->holders : &lending->issuers)->field,
                             error)) {
        return false;
    }
    drill_start(drill, counts_first_rows ? lending->lateness->entered : lending->today);
    lending->marked = sum;
    lending->marks = drill->marks;
    roster_walk(drill->roster, counts_first_rows ? walk_issued : walk_today, lending);
    return drill_finish(drill, drill->book->to, error);
}
