#include "loans/contributions.h"
#include "loans/drill.h"
#include "loans/kinds.h"
#include "loans/lines.h"
#include "loans/settings.h"
#include "loans/steps.h"
#include "model/names.h"
#include "model/node.h"
#include "query/request_json.h"

#define MOST_MEMBERS 100000

static const char *const step_names[] = {"opening", "new",           "transfers_in", "increases", "decreases",
                                         "exits",   "transfers_out", "closing",      NULL};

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

static void write_steps(Steps *steps, LoanReport *report)
{
    const Movement *movement = steps->movement;
    const Book *book = movement->book;
    const Sum *sums = steps_count(steps);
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

static bool find_figure(Steps *steps, size_t par, GError **error)
{
    const Movement *movement = steps->movement;
    int step;
    g_autoptr(Drill) drill =
        drill_read(movement->book, WORDS("step", "reason", "member", "except", "late"), error);
    if (!drill || !drill_choice(drill, "step", step_names, true, &step, error) ||
        !narrow_figure(drill, par, error))
        return false;
    g_autoptr(Condition) reason = drill_test(drill, "reason", movement->book->parts[LOAN_EXIT_REASON], error);
    if (!reason)
        return false;
    g_autofree bool *wanted = g_new0(bool, steps->sums.count);
    wanted[step] = true;
    for (guint i = 0; step == STEP_EXITS && i < movement->reasons->len; i++)
        wanted[N_STEPS + i] = drill_test_holds(reason, movement_reason_value(movement, i));
    bool is_opening = step == STEP_OPENING || step == STEP_EXITS || step == STEP_TRANSFERS_OUT;
    const Snapshot *snapshot = &movement->on[is_opening ? OPENING : CLOSING];
    drill_start(drill, snapshot->rows);
    steps_mark(steps, is_opening ? OPENING : CLOSING, wanted, drill->marks);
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
    g_auto(Steps) steps = {0};
    if (!book || !setting_earlier_date(survey, report, FROM_MONTH_BEFORE, error) ||
        !steps_init(&steps, book, report->from, report->to, error))
        return false;
    if (movement_is_mixed(steps.movement)) {
        error_set(error, DAYBOOK_ERROR_QUERY, "a bridge adds up balances, and these contracts differ in %s",
                  quoted(book->per->name).text);
        return error_hint(error, "filter by one value of %s", quoted(book->per->name).text);
    }
    if (survey->behind)
        return find_figure(&steps, par, error);
    write_steps(&steps, report);
    g_autoptr(Filter) is_late = book_filter_above(book, book->parts[LOAN_DPD], (int64_t)par, error);
    return is_late &&
           contributions_write(steps.movement, &(Explaining){is_late, explains_par, limit}, report, error);
}
