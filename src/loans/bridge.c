#include "base/memory.h"
#include "loans/contributions.h"
#include "loans/drill.h"
#include "loans/kinds.h"
#include "loans/lines.h"
#include "loans/settings.h"
#include "loans/sums.h"
#include "model/node.h"
#include "query/request_json.h"

#define MOST_MEMBERS 100000

/* The sums of exits follow the others, one for each reason. */
typedef enum {
    STEP_OPENING,
    STEP_NEW,
    STEP_TRANSFERS_IN,
    STEP_INCREASES,
    STEP_DECREASES,
    STEP_EXITS,
    STEP_TRANSFERS_OUT,
    STEP_CLOSING,
    N_STEPS,
} Step;

static const char *const step_names[] = {"opening", "new",           "transfers_in", "increases", "decreases",
                                         "exits",   "transfers_out", "closing",      NULL};

typedef struct {
    Movement *movement;
    Datum *opening; /* the balances by opening slot, with 0 for a blank */
    Sums sums;
    const bool *wanted; /* in marking, for each of the sums */
    Mask *marks;
} Bridge;

/* One tile's sums, or its marks. */
typedef struct {
    Sum steps[N_STEPS];
    Sum *exits;
    const bool *wanted;
    Mask *marks;
} Tally;

static inline void note(Tally *tally, size_t cell, size_t row, Int128 amount)
{
    if (tally->wanted && tally->wanted[cell])
        mask_add(tally->marks, row);
    sum_merge(cell < N_STEPS ? &tally->steps[cell] : &tally->exits[cell - N_STEPS], (Sum){amount, 1});
}

static Tally tally_start(const Bridge *bridge, const Tile *tile)
{
    return (Tally){.exits = sums_of(&bridge->sums, tile->worker) + N_STEPS,
                   .wanted = bridge->wanted,
                   .marks = bridge->marks ? &bridge->marks[tile->number] : NULL};
}

static void tally_finish(const Tally *tally, const Bridge *bridge, const Tile *tile)
{
    for (Step step = 0; step < N_STEPS; step++)
        sum_merge(&sums_of(&bridge->sums, tile->worker)[step], tally->steps[step]);
}

/* Gives the balances of all of a block's rows, by row. */
static void read_balances(const Bridge *bridge, const Tile *tile, Datum *out)
{
    const Strip *strip = tile->part->columns[bridge->movement->book->parts[LOAN_BALANCE]->column->index];
    size_t n = tile_rows(tile);
    strip_decode(strip, tile->block, n, tile->cube->kernels, out);
    for (size_t i = 0; strip_extremes(strip, tile->block).has_blank && i < n; i++)
        out[i] = out[i] == DATUM_BLANK ? 0 : out[i];
}

static void keep_opening(void *data, const Tile *tile)
{
    const Bridge *bridge = data;
    if (filter_verdict(bridge->movement->book->visible, tile->part, tile->block) != VERDICT_NONE)
        read_balances(bridge, tile, bridge->opening + tile->slot);
}

static void walk_opening(void *data, const Tile *tile)
{
    const Bridge *bridge = data;
    const Snapshot *on = bridge->movement->on;
    const Datum *balances = bridge->opening + tile->slot;
    const uint32_t *partners = on[OPENING].partners + tile->slot;
    const uint8_t *standings = on[CLOSING].standings;
    Tally tally = tally_start(bridge, tile);
    MASK_EACH (row, on[OPENING].inside[tile->number].words) {
        uint8_t standing = standings[partners[row]];
        note(&tally, STEP_OPENING, row, balances[row]);
        if (is_out_of_book(standing))
            note(&tally, N_STEPS + movement_reason(bridge->movement, tile->slot + row), row, -balances[row]);
        else if (standing != STANDING_INSIDE)
            note(&tally, STEP_TRANSFERS_OUT, row, -balances[row]);
    }
    tally_finish(&tally, bridge, tile);
}

static void walk_closing(void *data, const Tile *tile)
{
    const Bridge *bridge = data;
    const Snapshot *on = bridge->movement->on;
    if (!mask_any(&on[CLOSING].inside[tile->number]))
        return;
    Datum balances[BLOCK_ROOM];
    read_balances(bridge, tile, balances);
    const uint32_t *partners = on[CLOSING].partners + tile->slot;
    const uint8_t *standings = on[OPENING].standings;
    Tally tally = tally_start(bridge, tile);
    MASK_EACH (row, on[CLOSING].inside[tile->number].words) {
        uint8_t standing = standings[partners[row]];
        Datum now = balances[row];
        note(&tally, STEP_CLOSING, row, now);
        if (standing <= STANDING_HIDDEN) {
            note(&tally, standing == STANDING_HIDDEN ? STEP_TRANSFERS_IN : STEP_NEW, row, now);
            continue;
        }
        Datum before = bridge->opening[partners[row]];
        if (standing == STANDING_OUTSIDE)
            note(&tally, STEP_TRANSFERS_IN, row, before);
        if (now != before)
            note(&tally, now > before ? STEP_INCREASES : STEP_DECREASES, row, (Int128)now - before);
    }
    tally_finish(&tally, bridge, tile);
}

static void bridge_clear(Bridge *bridge)
{
    sums_clear(&bridge->sums);
    g_free(bridge->opening);
    g_clear_pointer(&bridge->movement, movement_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bridge, bridge_clear)

static bool bridge_init(Bridge *bridge, const Book *book, const LoanReport *report, GError **error)
{
    Movement *movement = bridge->movement = movement_new(book, report->from, report->to, true, error);
    if (!movement || !sums_init(&bridge->sums, book->cube, N_STEPS + movement->reasons->len, error))
        return false;
    const Roster *rows = movement->on[OPENING].rows;
    if (charge_add(&movement->charge, roster_slots(rows) * sizeof(Datum))) {
        bridge->opening = LARGE_NEW(Datum, roster_slots(rows));
        roster_walk(rows, keep_opening, bridge);
    }
    return budget_check(book->cube->budget, error);
}

static void add_step(const Lines *lines, Step step, Value reason, Sum sum)
{
    lines_add(lines, (Value[]){VALUE_TEXT(step_names[step]), reason, VALUE_NUMBER(sum.count),
                               VALUE_NUMBER(sum.amount)});
}

static void add_exits(const Lines *lines, const Movement *movement, const Sum *exits)
{
    g_autoptr(GArray) order = movement_reason_order(movement);
    for (guint i = 0; i < order->len; i++) {
        uint32_t reason = g_array_index(order, uint32_t, i);
        if (exits[reason].count || order->len == 1)
            add_step(lines, STEP_EXITS, movement_reason_value(movement, reason), exits[reason]);
    }
}

static void write_steps(Bridge *bridge, LoanReport *report)
{
    const Movement *movement = bridge->movement;
    const Book *book = movement->book;
    roster_walk(movement->on[OPENING].rows, walk_opening, bridge);
    roster_walk(movement->on[CLOSING].rows, walk_closing, bridge);
    const Sum *sums = sums_gather(&bridge->sums);
    TableColumn columns[] = {column_of("step", TYPE_TEXT), movement_reason_column(book),
                             column_of("contracts", TYPE_INTEGER),
                             column_of_sums("amount", book->parts[LOAN_BALANCE])};
    Lines lines = lines_start(report, "steps", columns, G_N_ELEMENTS(columns), book->cube->budget);
    for (Step step = 0; step < N_STEPS; step++) {
        if (step == STEP_EXITS)
            add_exits(&lines, movement, sums + N_STEPS);
        else
            add_step(&lines, step, VALUE_NONE, sums[step]);
    }
}

static bool narrow_figure(Drill *drill, size_t par, GError **error)
{
    const Book *book = drill->book;
    bool is_late = false;
    if (!request_flag(drill->json, "late", &is_late, error))
        return false;
    Condition above = {CONDITION_GT, .field = book->parts[LOAN_DPD], .values = &VALUE_NUMBER(par),
                       .n_values = 1};
    if (is_late)
        g_ptr_array_add(drill->narrow->children, condition_copy(&above));
    return drill_narrow(drill, "member", book->by, error) && drill_narrow(drill, "except", book->by, error);
}

static bool find_figure(Bridge *bridge, size_t par, GError **error)
{
    const Movement *movement = bridge->movement;
    int step;
    g_autoptr(Drill) drill =
        drill_read(movement->book, WORDS("step", "reason", "member", "except", "late"), error);
    if (!drill || !drill_choice(drill, "step", step_names, true, &step, error) ||
        !narrow_figure(drill, par, error))
        return false;
    g_autoptr(Condition) reason = drill_test(drill, "reason", movement->book->parts[LOAN_EXIT_REASON], error);
    if (!reason)
        return false;
    g_autofree bool *wanted = g_new0(bool, bridge->sums.count);
    wanted[step] = true;
    for (guint i = 0; step == STEP_EXITS && i < movement->reasons->len; i++)
        wanted[N_STEPS + i] = drill_test_holds(reason, movement_reason_value(movement, i));
    bool is_opening = step == STEP_OPENING || step == STEP_EXITS || step == STEP_TRANSFERS_OUT;
    const Snapshot *snapshot = &movement->on[is_opening ? OPENING : CLOSING];
    drill_start(drill, snapshot->rows);
    bridge->wanted = wanted;
    bridge->marks = drill->marks;
    roster_walk(snapshot->rows, is_opening ? walk_opening : walk_closing, bridge);
    return drill_finish(drill, snapshot->date, error);
}

static const char *default_by(const Survey *survey)
{
    const CubeModel *shown = survey->rights->shown;
    for (guint i = 0; i < shown->hierarchies->len; i++) {
        const Field *top = ((const Hierarchy *)shown->hierarchies->pdata[i])->levels->pdata[0];
        if (top->column != survey->rights->cube->date)
            return top->name;
    }
    const Field *bucket = survey_part(survey, LOAN_BUCKET), *dpd = survey_part(survey, LOAN_DPD);
    return bucket ? bucket->name : dpd ? dpd->name : NULL;
}

bool report_bridge(const Survey *survey, LoanReport *report, GError **error)
{
    BookUse use = {PARTS(LOAN_DPD, LOAN_BALANCE), PARTS(LOAN_EXIT_REASON), .by = default_by(survey)};
    size_t par = 30, limit = 10;
    int explains_par;
    if (!setting_name(survey, report, "by", &use.by, error) ||
        !setting_choice(survey, report, "explain", WORDS("balance", "par"), &explains_par, error) ||
        !setting_count(survey, report, "par", SETTING_MAX_DAYS, &par, error) ||
        !setting_count(survey, report, "limit", MOST_MEMBERS, &limit, error))
        return false;
    g_autoptr(Book) book = book_open(survey, &use, report, error);
    g_auto(Bridge) bridge = {0};
    if (!book || !setting_earlier_date(survey, report, FROM_MONTH_BEFORE, error) ||
        !bridge_init(&bridge, book, report, error))
        return false;
    if (survey->behind)
        return find_figure(&bridge, par, error);
    write_steps(&bridge, report);
    g_autoptr(Filter) is_late = book_filter_above(book, book->parts[LOAN_DPD], (int64_t)par, error);
    return is_late &&
           contributions_write(bridge.movement, &(Explaining){is_late, explains_par, limit}, report, error);
}
