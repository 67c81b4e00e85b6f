#include "loans/kinds.h"
#include "loans/lending.h"
#include "loans/lines.h"
#include "loans/poisson.h"
#include "loans/settings.h"
#include "model/node.h"

#include <math.h>

#define FUNNEL_POINTS 60

typedef struct {
    Value member;
    Sum sums[N_LENT];
} Lender;

static double expected_of(const Lender *lender)
{
    return (double)lender->sums[LENT_EXPECTED].amount / EXPECTED_UNIT;
}

static Value bound_of(const Lender *lender, double (*bound)(double, double))
{
    return value_of_real(bound((double)lender->sums[LENT_LATE].count, Z_95) / expected_of(lender));
}

/* Issuers and holders may come from two columns, so they meet by their values. `places` finds each by its
 * spelling. */
static void add_lenders(GArray *lenders, GHashTable *places, const Book *book, const Lenders *from)
{
    for (uint32_t number = 0; number < from->numbers.count && budget_allows_step(book->cube->budget, number);
         number++) {
        const Sum *sums = from->sums.cells + (size_t)number * N_LENT;
        if (!sums[LENT_ISSUED].count && !sums[LENT_HELD].count)
            continue;
        Datum datum;
        key_numbers_decode(&from->numbers, number, &datum);
        Value member = book_value(book, from->field, datum);
        GString *spelling = g_string_new(member.state == VALUE_SET ? "=" : "");
        value_append(spelling, from->field->type, &member);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, spelling->str));
        if (!place && budget_charge(book->cube->budget, 2 * sizeof(Lender)))
            place = g_array_append_vals(lenders, &(Lender){.member = member}, 1)->len;
        g_hash_table_replace(places, g_string_free(spelling, FALSE), GUINT_TO_POINTER(place));
        for (Lent sum = 0; place && sum < N_LENT; sum++)
            sum_merge(&g_array_index(lenders, Lender, place - 1).sums[sum], sums[sum]);
    }
}

typedef struct {
    const Lender *lender;
    Value low;
} Ranked;

static int compare_ranked(const void *a, const void *b, void *by)
{
    const Ranked *x = a, *y = b;
    if (x->low.state != y->low.state)
        return x->low.state == VALUE_SET ? -1 : 1;
    if (x->low.state == VALUE_SET && x->low.real != y->low.real)
        return x->low.real > y->low.real ? -1 : 1;
    return value_compare(((const Field *)by)->type, &x->lender->member, &y->lender->member);
}

static Lines start_lines(const Book *book, LoanReport *report, bool is_total)
{
    const Field *balance = book->parts[LOAN_BALANCE];
    TableColumn columns[] = {column_of_field("member", is_total ? NULL : book->by),
                             column_of("issued", TYPE_INTEGER),
                             column_of_sums("amount", amount_issued(book)),
                             column_of("late", TYPE_INTEGER),
                             column_of_shares("late_share"),
                             column_of_reals("expected"),
                             column_of_shares("expected_share"),
                             column_of_reals("ratio"),
                             column_of_reals("ratio_low"),
                             column_of_reals("ratio_high"),
                             column_of("verdict", TYPE_TEXT),
                             column_of("old_enough", TYPE_INTEGER),
                             column_of("early", TYPE_INTEGER),
                             column_of_shares("early_share"),
                             column_of("outstanding", TYPE_INTEGER),
                             column_of_sums("balance", balance),
                             column_of_shares("par"),
                             column_of("held", TYPE_INTEGER),
                             column_of_sums("held_balance", balance),
                             column_of_shares("held_par"),
                             column_of(is_total ? "left_out" : NULL, TYPE_INTEGER)};
    return lines_start(report, is_total ? "total" : "members", columns, G_N_ELEMENTS(columns),
                       book->cube->budget);
}

static Value verdict_of(Value low, Value high)
{
    if (low.state != VALUE_SET || high.state != VALUE_SET || (low.real <= 1 && high.real >= 1))
        return VALUE_NONE;
    return VALUE_TEXT(low.real > 1 ? "worse" : "better");
}

static void add_line(const Lines *lines, const Lender *lender)
{
    const Sum *sums = lender->sums;
    int64_t issued = sums[LENT_ISSUED].count, late = sums[LENT_LATE].count;
    double expected = expected_of(lender);
    Value low = bound_of(lender, poisson_low), high = bound_of(lender, poisson_high);
    lines_add(lines, (Value[]){lender->member,
                               VALUE_NUMBER(issued),
                               VALUE_NUMBER(sums[LENT_ISSUED].amount),
                               VALUE_NUMBER(late),
                               share_of(late, issued),
                               VALUE_REAL(expected),
                               value_of_real(expected / (double)issued),
                               value_of_real((double)late / expected),
                               low,
                               high,
                               verdict_of(low, high),
                               VALUE_NUMBER(sums[LENT_OLD_ENOUGH].count),
                               VALUE_NUMBER(sums[LENT_EARLY].count),
                               share_of(sums[LENT_EARLY].count, sums[LENT_OLD_ENOUGH].count),
                               VALUE_NUMBER(sums[LENT_OUTSTANDING].count),
                               VALUE_NUMBER(sums[LENT_OUTSTANDING].amount),
                               share_of(sums[LENT_PAR].amount, sums[LENT_OUTSTANDING].amount),
                               VALUE_NUMBER(sums[LENT_HELD].count),
                               VALUE_NUMBER(sums[LENT_HELD].amount),
                               share_of(sums[LENT_HELD_PAR].amount, sums[LENT_HELD].amount),
                               VALUE_NUMBER(sums[LENT_LEFT_OUT].count)});
}

/* The points lie evenly on a logarithmic scale, over the members' expected counts. */
static void write_funnel(const Book *book, const GArray *lenders, LoanReport *report)
{
    TableColumn columns[] = {column_of_reals("expected"), column_of_reals("low95"), column_of_reals("high95"),
                             column_of_reals("low998"), column_of_reals("high998")};
    Lines lines = lines_start(report, "funnel", columns, G_N_ELEMENTS(columns), book->cube->budget);
    double least = INFINITY, most = 0;
    for (guint i = 0; i < lenders->len; i++) {
        double expected = expected_of(&g_array_index(lenders, Lender, i));
        least = expected > 0 ? MIN(least, expected) : least;
        most = MAX(most, expected);
    }
    for (int i = 0; most > 0 && i < FUNNEL_POINTS; i++) {
        double mean = least / 1.1 * pow(most / least * 1.21, (double)i / (FUNNEL_POINTS - 1));
        lines_add(&lines,
                  (Value[]){VALUE_REAL(mean), VALUE_REAL(poisson_count_at(poisson_high, Z_95, mean) / mean),
                            VALUE_REAL(poisson_count_at(poisson_low, Z_95, mean) / mean),
                            VALUE_REAL(poisson_count_at(poisson_high, Z_998, mean) / mean),
                            VALUE_REAL(poisson_count_at(poisson_low, Z_998, mean) / mean)});
    }
}

static void write_notes(const Lending *lending, int64_t left_out, LoanReport *report)
{
    const Book *book = lending->lateness->book;
    const char *are = left_out == 1 ? "contract is" : "contracts are";
    if (left_out && lending->first_ranked == DATE_MIN)
        loan_report_note(report,
                         "%" G_GINT64_FORMAT " %s left out of the ranking, for lack of a date of issue.",
                         left_out, are);
    else if (left_out)
        loan_report_note(
            report,
            "%" G_GINT64_FORMAT
            " %s left out of the ranking: issued before %s, the first loaded date, or on no known date.",
            left_out, are, date_text(lending->first_ranked).text);
    loan_report_note(report,
                     "With no schedule of payments, early default is lateness on a sum that fell due within "
                     "%d days of issue.",
                     EARLY_DAYS);
    if (!book->parts[LOAN_PRODUCT])
        loan_report_note(report, "Expected figures allow for the month of issue, but not for the product.");
    lateness_note(lending->lateness, report);
}

static void write_tables(const Lending *lending, LoanReport *report)
{
    const Book *book = lending->lateness->book;
    g_autoptr(GArray) lenders = g_array_new(FALSE, FALSE, sizeof(Lender));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_lenders(lenders, places, book, &lending->issuers);
    add_lenders(lenders, places, book, &lending->holders);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(Ranked));
    Lender total = {0};
    for (guint i = 0; i < lenders->len; i++) {
        const Lender *lender = &g_array_index(lenders, Lender, i);
        g_array_append_vals(order, &(Ranked){lender, bound_of(lender, poisson_low)}, 1);
        for (Lent sum = 0; sum < N_LENT; sum++)
            sum_merge(&total.sums[sum], lender->sums[sum]);
    }
    total.sums[LENT_LEFT_OUT] = lending->issuers.sums.cells[LENT_LEFT_OUT];
    g_array_sort_with_data(order, compare_ranked, (void *)book->by);
    Lines members = start_lines(book, report, false), totals = start_lines(book, report, true);
    for (guint i = 0; i < order->len; i++)
        add_line(&members, g_array_index(order, Ranked, i).lender);
    add_line(&totals, &total);
    write_funnel(book, lenders, report);
    write_notes(lending, total.sums[LENT_LEFT_OUT].count, report);
}

/* Split by the currency, each member has one, and only the total has several. */
static void withhold_mixed(const Lending *lending, LoanReport *report)
{
    const Book *book = lending->lateness->book;
    if (currencies_differ(lending->issued.seen))
        currencies_withhold_tables(report, book->issue_per, book->by == book->issue_per, WORDS("amount"));
    if (currencies_differ(lending->outstanding.seen))
        currencies_withhold_tables(report, book->per, 0, WORDS("balance", "par"));
    if (currencies_differ(lending->held.seen))
        currencies_withhold_tables(report, book->per, book->by == book->per,
                                   WORDS("held_balance", "held_par"));
}

static bool find_figure(Lending *lending, GError **error)
{
    int sum;
    g_autoptr(Drill) drill = drill_read(lending->lateness->book, WORDS("column", "member"), error);
    return drill &&
           drill_choice(drill, "column",
                        WORDS("issued", "late", "old_enough", "early", "left_out", "outstanding", "par",
                              "held", "held_par"),
                        true, &sum, error) &&
           lending_mark(lending, (Lent)sum, drill, error);
}

bool report_managers(const Survey *survey, LoanReport *report, GError **error)
{
    const CubeModel *cube = survey->rights->cube;
    const Field *manager = cube->loans ? cube->loans->fields[LOAN_MANAGER] : NULL;
    Judging judging = {.late = 90, .par = 30};
    BookUse use = {PARTS(LOAN_DPD, LOAN_BALANCE, LOAN_OPENED),
                   PARTS(LOAN_PRINCIPAL, LOAN_PRODUCT, LOAN_ISSUED_BY, LOAN_EVER_LATE),
                   manager ? manager->name : NULL, period_of_issue(cube, FIELD_MONTH),
                   .reads_first_rows = true};
    const LoanPart *with_manager = PARTS(LOAN_DPD, LOAN_BALANCE, LOAN_OPENED, LOAN_MANAGER);
    if (!setting_name(survey, report, "by", &use.by, error) ||
        !setting_count(survey, report, "late", SETTING_MAX_DAYS, &judging.late, error) ||
        !setting_count(survey, report, "par", SETTING_MAX_DAYS, &judging.par, error))
        return false;
    if (!use.by)
        use.needed = with_manager;
    g_autoptr(Book) book = book_open(survey, &use, report, error);
    if (!book || !setting_first_day(survey, report, error))
        return false;
    judging.from = report->from;
    g_autoptr(Lending) lending = lending_new(book, judging, error);
    if (!lending)
        return false;
    if (survey->behind)
        return find_figure(lending, error);
    if (!lending_count(lending, error))
        return false;
    write_tables(lending, report);
    withhold_mixed(lending, report);
    return true;
}
