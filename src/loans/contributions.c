#include "loans/contributions.h"

#include "cube/join/key_numbers.h"
#include "loans/lines.h"
#include "loans/sums.h"

#include <math.h>

/* What a member, or several, hold on each date: all of it, and what is late. */
typedef struct {
    Sum all[2], late[2];
} Holding;

enum {
    SUMS_PER_MEMBER = sizeof(Holding) / sizeof(Sum)
};

typedef struct {
    const Movement *movement;
    const Explaining *explaining;
    KeyNumbers members;
    Sums sums;
    int side;
    Holding total;
} Contributions;

static void count_rows(const Contributions *contributions, const Tile *tile, const Mask *rows,
                       uint32_t offset)
{
    Selection selection;
    selection.mask = *rows;
    Datum balances[BLOCK_ROOM];
    size_t n = selection_begin(&selection, tile->cube->kernels);
    if (!n)
        return;
    const Book *book = contributions->movement->book;
    Extremes members = strip_extremes(tile->part->columns[book->by->column->index], tile->block);
    if (members.min == members.max && !members.has_blank) {
        Selection first;
        selection_take_first(&first, &selection);
        g_autofree uint32_t *member =
            key_numbers_of(&contributions->members, tile->part, tile->block, &first);
        sum_merge(&sums_of(&contributions->sums, tile->worker)[*member * SUMS_PER_MEMBER + offset],
                  (Sum){tile_sum(tile, rows, book->parts[LOAN_BALANCE]), (int64_t)n});
        return;
    }
    g_autofree uint32_t *cells = key_numbers_of(&contributions->members, tile->part, tile->block, &selection);
    for (size_t i = 0; i < n; i++)
        cells[i] = cells[i] * SUMS_PER_MEMBER + offset;
    tile_read(tile, &selection, book->parts[LOAN_BALANCE], balances);
    sums_add(&contributions->sums, tile->worker, cells, balances, n);
}

static void count_tile(void *data, const Tile *tile)
{
    const Contributions *contributions = data;
    uint32_t side = (uint32_t)contributions->side;
    const Mask *inside = &contributions->movement->on[side].inside[tile->number];
    Mask late;
    tile_filter(tile, inside, contributions->explaining->is_late, &late);
    count_rows(contributions, tile, inside, side);
    count_rows(contributions, tile, &late, 2 + side);
}

static void holding_merge(Holding *holding, const Holding *other)
{
    for (int side = OPENING; side <= CLOSING; side++) {
        sum_merge(&holding->all[side], other->all[side]);
        sum_merge(&holding->late[side], other->late[side]);
    }
}

static Int128 change_of(const Holding *holding)
{
    return holding->all[CLOSING].amount - holding->all[OPENING].amount;
}

static Value par_effect_of(const Holding *holding, const Holding *total)
{
    double par = (double)total->late[OPENING].amount / (double)total->all[OPENING].amount, excess[2];
    for (int side = OPENING; side <= CLOSING; side++)
        excess[side] = ((double)holding->late[side].amount - par * (double)holding->all[side].amount) /
                       (double)total->all[side].amount;
    return value_of_real(excess[CLOSING] - excess[OPENING]);
}

typedef struct {
    const Contributions *contributions;
    GArray *numbers; /* of the members that hold anything */
} Ranking;

static const Holding *holding_of(const Ranking *ranking, size_t item)
{
    return (const Holding *)ranking->contributions->sums.cells +
           g_array_index(ranking->numbers, uint32_t, item);
}

static Datum member_of(const Ranking *ranking, size_t item)
{
    Datum member;
    key_numbers_decode(&ranking->contributions->members, g_array_index(ranking->numbers, uint32_t, item),
                       &member);
    return member;
}

static double weight_of(const Contributions *contributions, const Holding *holding)
{
    if (!contributions->explaining->explains_par)
        return fabs((double)change_of(holding));
    Value effect = par_effect_of(holding, &contributions->total);
    return effect.state == VALUE_SET ? fabs(effect.real) : 0;
}

static void rank_keys(void *data, size_t level, SortEntry *entries, size_t n)
{
    const Ranking *ranking = data;
    const Book *book = ranking->contributions->movement->book;
    for (SortEntry *entry = entries; entry < entries + n; entry++)
        entry->key = level ? (uint64_t)member_of(ranking, entry->item)
                           : datum_sort_key(datum_of_real(weight_of(ranking->contributions,
                                                                    holding_of(ranking, entry->item))),
                                            true);
    if (level)
        cube_order(book->cube, book->by, false, entries, n);
}

static Lines start_lines(const Book *book, LoanReport *report, const char *name, TableColumn first)
{
    const Field *balance = book->parts[LOAN_BALANCE];
    TableColumn columns[] = {first,
                             column_of_sums("opening", balance),
                             column_of_sums("closing", balance),
                             column_of_sums("change", balance),
                             column_of_shares("opening_par"),
                             column_of_shares("closing_par"),
                             column_of_shares("par_effect")};
    return lines_start(report, name, columns, G_N_ELEMENTS(columns), book->cube->budget);
}

static void add_line(const Lines *lines, Value first, const Holding *holding, const Holding *total)
{
    lines_add(lines, (Value[]){first, VALUE_NUMBER(holding->all[OPENING].amount),
                               VALUE_NUMBER(holding->all[CLOSING].amount), VALUE_NUMBER(change_of(holding)),
                               share_of(holding->late[OPENING].amount, holding->all[OPENING].amount),
                               share_of(holding->late[CLOSING].amount, holding->all[CLOSING].amount),
                               par_effect_of(holding, total)});
}

static void write_tables(Contributions *contributions, LoanReport *report)
{
    const Book *book = contributions->movement->book;
    const Holding *holdings = (const Holding *)sums_gather(&contributions->sums),
                  *total = &contributions->total;
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t number = 0; number < contributions->members.count; number++) {
        if (holdings[number].all[OPENING].count || holdings[number].all[CLOSING].count)
            g_array_append_val(numbers, number);
        holding_merge(&contributions->total, &holdings[number]);
    }
    Ranking ranking = {contributions, numbers};
    size_t shown = MIN(contributions->explaining->limit, numbers->len);
    g_autofree SortEntry *order =
        sort_window(numbers->len, 0, shown, 2, rank_keys, &ranking, &contributions->sums.charge);
    if (!budget_goes_on(book->cube->budget))
        return;
    Lines members = start_lines(book, report, "members", column_of_field("member", book->by));
    g_array_index(report->tables, ReportTable, report->tables->len - 1).count = numbers->len;
    Holding others = {0};
    for (size_t i = 0; i < numbers->len; i++) {
        if (i < shown)
            add_line(&members, book_value(book, book->by, member_of(&ranking, order[i].item)),
                     holding_of(&ranking, order[i].item), total);
        else
            holding_merge(&others, holding_of(&ranking, order[i].item));
    }
    Lines summary = start_lines(book, report, "summary", column_of("line", TYPE_TEXT));
    if (shown < numbers->len)
        add_line(&summary, VALUE_TEXT("others"), &others, total);
    add_line(&summary, VALUE_TEXT("total"), total, total);
}

bool contributions_write(const Movement *movement, const Explaining *explaining, LoanReport *report,
                         GError **error)
{
    const Book *book = movement->book;
    Contributions contributions = {movement, .explaining = explaining};
    key_numbers_init_members(&contributions.members, book->by, NULL, movement->on[OPENING].rows,
                             movement->on[CLOSING].rows);
    bool has_room =
        sums_init(&contributions.sums, book->cube, contributions.members.count * SUMS_PER_MEMBER, error);
    for (; has_room && contributions.side <= CLOSING; contributions.side++)
        roster_walk(movement->on[contributions.side].rows, count_tile, &contributions);
    if (budget_goes_on(book->cube->budget))
        write_tables(&contributions, report);
    sums_clear(&contributions.sums);
    key_numbers_clear(&contributions.members);
    return has_room && budget_check(book->cube->budget, error);
}
