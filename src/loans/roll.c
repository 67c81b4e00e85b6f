#include "loans/kinds.h"
#include "loans/lines.h"
#include "loans/matrix.h"
#include "loans/settings.h"
#include "model/node.h"

#define MOST_MONTHS 120

typedef enum {
    OUTCOME_CURED,
    OUTCOME_BETTER,
    OUTCOME_SAME,
    OUTCOME_WORSE,
    OUTCOME_UNKNOWN,
    OUTCOME_MOVED,
    OUTCOME_EXIT,
    OUTCOME_NEW,
    N_OUTCOMES,
} Outcome;

static const char *const outcome_names[] = {"cured", "better", "same", "worse", "unknown",
                                            "moved", "exit",   "new",  NULL};

static Outcome outcome_of(const Matrix *matrix, size_t opening, size_t fate)
{
    if (fate >= matrix->n_digits)
        return fate == matrix->n_digits ? OUTCOME_MOVED : OUTCOME_EXIT;
    if (!opening || !fate)
        return OUTCOME_UNKNOWN;
    size_t current = matrix->current, before = MAX(opening, current), after = MAX(fate, current);
    if (after >= before)
        return after == before ? OUTCOME_SAME : OUTCOME_WORSE;
    return after == current ? OUTCOME_CURED : OUTCOME_BETTER;
}

/* Blanks come last. */
static size_t digit_at(const Matrix *matrix, size_t place)
{
    return (place + 1) % matrix->n_digits;
}

/* The buckets, then the exits in the order of their reasons, then moved. */
static size_t fate_at(const Matrix *matrix, const GArray *reasons, size_t place)
{
    size_t n = matrix->n_digits;
    if (place < n)
        return digit_at(matrix, place);
    return place < n + reasons->len ? n + 1 + g_array_index(reasons, uint32_t, place - n) : n;
}

static Value bucket_of(const Matrix *matrix, size_t fate)
{
    return fate && fate < matrix->n_digits ? VALUE_NUMBER(fate - 1) : VALUE_NONE;
}

static Value reason_of(const Matrix *matrix, size_t fate)
{
    return fate > matrix->n_digits ? movement_reason_value(matrix->movement, fate - matrix->n_digits - 1)
                                   : VALUE_NONE;
}

static Sum row_total(const Matrix *matrix, const Sum *row)
{
    Sum total = {0};
    for (size_t fate = 0; fate < matrix->n_fates; fate++)
        sum_merge(&total, row[fate]);
    return total;
}

static void write_matrix(const Matrix *matrix, const Sum *sums, LoanReport *report)
{
    const Book *book = matrix->movement->book;
    const Field *bucket = book->parts[LOAN_BUCKET];
    TableColumn columns[] = {
        column_of_field("opening", bucket),   column_of("outcome", TYPE_TEXT),
        column_of_field("closing", bucket),   movement_reason_column(book),
        column_of("contracts", TYPE_INTEGER), column_of_sums("balance", book->parts[LOAN_BALANCE]),
        column_of_shares("by_count"),         column_of_shares("by_balance")};
    Lines lines = lines_start(report, "matrix", columns, G_N_ELEMENTS(columns), book->cube->budget);
    g_autoptr(GArray) reasons = movement_reason_order(matrix->movement);
    size_t n = matrix->n_digits;
    for (size_t row = 0; row < n; row++) {
        size_t opening = digit_at(matrix, row);
        Sum total = row_total(matrix, sums + opening * matrix->n_fates);
        for (size_t place = 0; total.count && place < matrix->n_fates; place++) {
            size_t fate = fate_at(matrix, reasons, place);
            Sum sum = sums[opening * matrix->n_fates + fate];
            if (sum.count)
                lines_add(&lines,
                          (Value[]){bucket_of(matrix, opening),
                                    VALUE_TEXT(outcome_names[outcome_of(matrix, opening, fate)]),
                                    bucket_of(matrix, fate), reason_of(matrix, fate), VALUE_NUMBER(sum.count),
                                    VALUE_NUMBER(sum.amount), share_of(sum.count, total.count),
                                    share_of(sum.amount, total.amount)});
        }
    }
}

static void add_total(const Lines *lines, const char *line, Value closing, Value reason, Sum sum, Sum all)
{
    lines_add(lines,
              (Value[]){VALUE_TEXT(line), closing, reason, VALUE_NUMBER(sum.count), VALUE_NUMBER(sum.amount),
                        share_of(sum.count, all.count), share_of(sum.amount, all.amount)});
}

/* Every band has a line, so that a reader can lay out the matrix. */
static Lines write_totals(const Matrix *matrix, const Sum *sums, LoanReport *report)
{
    const Book *book = matrix->movement->book;
    TableColumn columns[] = {column_of("line", TYPE_TEXT),
                             column_of_field("closing", book->parts[LOAN_BUCKET]),
                             movement_reason_column(book),
                             column_of("contracts", TYPE_INTEGER),
                             column_of_sums("balance", book->parts[LOAN_BALANCE]),
                             column_of_shares("by_count"),
                             column_of_shares("by_balance")};
    Lines lines = lines_start(report, "totals", columns, G_N_ELEMENTS(columns), book->cube->budget);
    size_t n = matrix->n_digits;
    g_autofree Sum *totals = g_new0(Sum, matrix->n_fates);
    for (size_t cell = 0; cell < n * matrix->n_fates; cell++)
        sum_merge(&totals[cell % matrix->n_fates], sums[cell]);
    Sum all = row_total(matrix, totals);
    g_autoptr(GArray) reasons = movement_reason_order(matrix->movement);
    for (size_t place = 0; place < matrix->n_fates; place++) {
        size_t fate = fate_at(matrix, reasons, place);
        const char *line = fate < n ? "bucket" : fate == n ? "moved" : "exit";
        if (totals[fate].count || (fate && fate < n))
            add_total(&lines, line, bucket_of(matrix, fate), reason_of(matrix, fate), totals[fate], all);
    }
    add_total(&lines, "total", VALUE_NONE, VALUE_NONE, all, all);
    return lines;
}

static Lines start_rates(const Book *book, LoanReport *report, bool is_monthly)
{
    TableColumn columns[] = {column_of(is_monthly ? "from" : NULL, TYPE_DATE),
                             column_of(is_monthly ? "to" : NULL, TYPE_DATE),
                             column_of_field("opening", book->parts[LOAN_BUCKET]),
                             column_of("contracts", TYPE_INTEGER),
                             column_of_sums("balance", book->parts[LOAN_BALANCE]),
                             column_of_shares("cure_by_count"),
                             column_of_shares("cure_by_balance"),
                             column_of_shares("forward_by_count"),
                             column_of_shares("forward_by_balance"),
                             column_of_shares("exit_by_count"),
                             column_of_shares("exit_by_balance")};
    return lines_start(report, is_monthly ? "months" : "rates", columns, G_N_ELEMENTS(columns),
                       book->cube->budget);
}

#define AMOUNTS WORDS("balance", "by_balance", "cure_by_balance", "forward_by_balance", "exit_by_balance")

static void write_rates(const Matrix *matrix, const Sum *sums, const Lines *lines)
{
    const Snapshot *on = matrix->movement->on;
    for (size_t row = 0; row < matrix->n_digits; row++) {
        size_t opening = digit_at(matrix, row);
        Sum by[N_OUTCOMES] = {0}, all = row_total(matrix, sums + opening * matrix->n_fates);
        for (size_t fate = 0; fate < matrix->n_fates; fate++)
            sum_merge(&by[outcome_of(matrix, opening, fate)], sums[opening * matrix->n_fates + fate]);
        Sum curable = opening > matrix->current ? all : (Sum){0}, known = opening ? all : (Sum){0};
        if (all.count)
            lines_add(lines,
                      (Value[]){VALUE_NUMBER(on[OPENING].date), VALUE_NUMBER(on[CLOSING].date),
                                bucket_of(matrix, opening), VALUE_NUMBER(all.count), VALUE_NUMBER(all.amount),
                                share_of(by[OUTCOME_CURED].count, curable.count),
                                share_of(by[OUTCOME_CURED].amount, curable.amount),
                                share_of(by[OUTCOME_WORSE].count, known.count),
                                share_of(by[OUTCOME_WORSE].amount, known.amount),
                                share_of(by[OUTCOME_EXIT].count, all.count),
                                share_of(by[OUTCOME_EXIT].amount, all.amount)});
    }
}

static bool write_new(Matrix *matrix, const Lines *totals, LoanReport *report, GError **error)
{
    const Book *book = matrix->movement->book;
    const Sum *sums = matrix_count_new(matrix, error);
    if (!sums)
        return false;
    TableColumn columns[] = {column_of_field("closing", book->parts[LOAN_BUCKET]),
                             column_of("contracts", TYPE_INTEGER),
                             column_of_sums("balance", book->parts[LOAN_BALANCE])};
    Lines lines = lines_start(report, "new", columns, G_N_ELEMENTS(columns), book->cube->budget);
    Sum all = {0};
    for (size_t place = 0; place < matrix->n_digits; place++) {
        Sum sum = sums[digit_at(matrix, place)];
        sum_merge(&all, sum);
        if (sum.count)
            lines_add(&lines, (Value[]){bucket_of(matrix, digit_at(matrix, place)), VALUE_NUMBER(sum.count),
                                        VALUE_NUMBER(sum.amount)});
    }
    add_total(totals, "new", VALUE_NONE, VALUE_NONE, all, (Sum){0});
    return true;
}

static bool write_period(const Book *book, LoanReport *report, GError **error)
{
    g_autoptr(Matrix) matrix = matrix_new(book, report->from, report->to, true, error);
    const Sum *sums = matrix ? matrix_count(matrix, error) : NULL;
    if (!sums)
        return false;
    write_matrix(matrix, sums, report);
    Lines rates = start_rates(book, report, false);
    write_rates(matrix, sums, &rates);
    Lines totals = write_totals(matrix, sums, report);
    if (!write_new(matrix, &totals, report, error))
        return false;
    if (movement_is_mixed(matrix->movement))
        currencies_withhold_tables(report, book->per, 0, AMOUNTS);
    return true;
}

typedef struct {
    Date from, to;
} Month;

/* Oldest first. */
static GArray *months_before(const GArray *loaded, Date last, size_t most)
{
    OtherDate step = {.is_step = true, .months = -1, .loaded = (GArray *)loaded};
    GArray *months = g_array_new(FALSE, FALSE, sizeof(Month));
    for (guint left = dates_through(loaded, last); left > 0 && months->len < most; left--) {
        Month month = {.to = g_array_index(loaded, Date, left - 1)};
        if (!other_date_from(&step, month.to, &month.from))
            continue;
        g_array_prepend_val(months, month);
        left = dates_through(loaded, month.from) + 1;
    }
    return months;
}

static bool write_months(const Book *book, size_t count, LoanReport *report, GError **error)
{
    Lines lines = start_rates(book, report, true);
    g_autoptr(GArray) months = months_before(book->survey->loaded, book->to, count);
    for (guint i = 0; i < months->len; i++) {
        Month month = g_array_index(months, Month, i);
        g_autoptr(Matrix) matrix = matrix_new(book, month.from, month.to, false, error);
        const Sum *sums = matrix ? matrix_count(matrix, error) : NULL;
        if (!sums)
            return false;
        size_t first = lines.table->n_rows;
        write_rates(matrix, sums, &lines);
        if (currencies_differ(matrix->movement->on[OPENING].currencies.seen))
            currencies_withhold(report, book->per, lines.table, first, AMOUNTS);
    }
    return true;
}

static bool mark_cells(Matrix *matrix, Drill *drill, int outcome, GError **error)
{
    const Field *const *parts = matrix->movement->book->parts;
    g_autoptr(Condition) closing = drill_test(drill, "closing", parts[LOAN_BUCKET], error);
    g_autoptr(Condition) reason =
        closing ? drill_test(drill, "reason", parts[LOAN_EXIT_REASON], error) : NULL;
    if (!reason || !drill_narrow(drill, "opening", parts[LOAN_BUCKET], error))
        return false;
    g_autofree bool *wanted = g_new(bool, matrix->n_digits * matrix->n_fates);
    for (size_t opening = 0; opening < matrix->n_digits; opening++)
        for (size_t fate = 0; fate < matrix->n_fates; fate++)
            wanted[opening * matrix->n_fates + fate] =
                (outcome < 0 || outcome_of(matrix, opening, fate) == (Outcome)outcome) &&
                drill_test_holds(closing, bucket_of(matrix, fate)) &&
                drill_test_holds(reason, reason_of(matrix, fate));
    matrix_mark(matrix, wanted, drill);
    return true;
}

static bool find_figure(const Book *book, const LoanReport *report, GError **error)
{
    int outcome;
    g_autoptr(Drill) drill = drill_read(book, WORDS("opening", "outcome", "closing", "reason"), error);
    if (!drill || !drill_choice(drill, "outcome", outcome_names, false, &outcome, error))
        return false;
    g_autoptr(Matrix) matrix = matrix_new(book, report->from, report->to, true, error);
    if (!matrix)
        return false;
    if (outcome != OUTCOME_NEW)
        return mark_cells(matrix, drill, outcome, error) && drill_finish(drill, report->from, error);
    matrix_mark_new(matrix, drill);
    return drill_narrow(drill, "closing", book->parts[LOAN_BUCKET], error) &&
           drill_finish(drill, report->to, error);
}

bool report_roll(const Survey *survey, LoanReport *report, GError **error)
{
    BookUse use = {PARTS(LOAN_DPD, LOAN_BALANCE, LOAN_BUCKET), .optional = PARTS(LOAN_EXIT_REASON)};
    size_t months = 12;
    g_autoptr(Book) book = book_open(survey, &use, report, error);
    if (!book || !setting_earlier_date(survey, report, FROM_MONTH_BEFORE, error) ||
        !setting_count(survey, report, "months", MOST_MONTHS, &months, error))
        return false;
    if (survey->behind)
        return find_figure(book, report, error);
    return write_period(book, report, error) && write_months(book, months, report, error);
}
