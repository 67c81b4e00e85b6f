#include "loans/drill.h"
#include "loans/kinds.h"
#include "loans/lateness.h"
#include "loans/lines.h"
#include "loans/settings.h"
#include "loans/sums.h"
#include "model/node.h"
#include "query/request_json.h"

/* A contract that has been late. */
typedef struct {
    uint32_t group;
    int32_t age;
    Datum amount;
} Lapse;

/* A cohort, or one member's share of it. */
typedef struct {
    uint32_t number;
    Datum period, datum; /* the latter is the member's */
    Value member;
    int first_age, last_age;
} Group;

typedef struct {
    Lateness *lateness;
    const Field *period;
    Date from;
    int *months; /* of each of the history's dates */
    KeyNumbers groups;
    Sums sizes;
    GPtrArray *lapses; /* for each worker, a GArray of Lapse */
    Mask *marks;       /* in marking, of those late by `marked_age`, or of all if that is below 0 */
    int marked_age;
    Currencies *currencies; /* of the amounts issued */
} Vintage;

static int month_of(Date date)
{
    Civil civil = date_to_civil(date);
    return civil.year * 12 + civil.month - 1;
}

static int months_in(const Field *period)
{
    return period->kind == FIELD_QUARTER ? 3 : 1;
}

static Date start_of(const Field *period, Datum cohort)
{
    int month = (int)cohort * months_in(period);
    return date_from_civil((Civil){month / 12, month % 12 + 1, 1});
}

static void walk_firsts(void *data, const Tile *tile)
{
    const Vintage *vintage = data;
    const Lateness *lateness = vintage->lateness;
    Selection selection;
    Mask chosen;
    Datum opened[BLOCK_ROOM], amounts[BLOCK_ROOM];
    if (!tile_filter(tile, &lateness->firsts[tile->number], lateness->book->slice, &chosen))
        return;
    currencies_add(vintage->currencies, tile, &chosen);
    const uint16_t *rows = tile_select(tile, &chosen, &selection);
    lateness_read_opened(lateness, tile, &selection, opened);
    tile_read(tile, &selection, amount_issued(lateness->book), amounts);
    g_autofree uint32_t *keys = key_numbers_of(&lateness->keys, tile->part, tile->block, &selection);
    g_autofree uint32_t *groups = key_numbers_of(&vintage->groups, tile->part, tile->block, &selection);
    Sum *sizes = sums_of(&vintage->sizes, tile->worker);
    for (size_t i = 0; i < selection.count; i++) {
        if (opened[i] < vintage->from)
            continue;
        int date = lateness_date(lateness, keys[i]);
        int age = date < 0 ? INT_MAX : vintage->months[date] - month_of((Date)opened[i]);
        sum_add(&sizes[groups[i]], amounts[i]);
        if (vintage->marks && (vintage->marked_age < 0 || age <= vintage->marked_age))
            mask_add(&vintage->marks[tile->number], rows[i]);
        else if (!vintage->marks && date >= 0)
            g_array_append_vals(vintage->lapses->pdata[tile->worker], &(Lapse){groups[i], age, amounts[i]},
                                1);
    }
}

static int compare_groups(const void *a, const void *b, void *by)
{
    const Group *x = a, *y = b;
    if (x->period != y->period || !by)
        return (x->period > y->period) - (x->period < y->period);
    return value_compare(((const Field *)by)->type, &x->member, &y->member);
}

static GArray *groups_of(const Vintage *vintage, const Sum *sizes)
{
    const Book *book = vintage->lateness->book;
    int first = month_of(survey_first_date(book->survey)), length = months_in(vintage->period);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));
    for (uint32_t number = 0; number < vintage->groups.count; number++) {
        if (!sizes[number].count)
            continue;
        Datum data[2] = {0};
        key_numbers_decode(&vintage->groups, number, data);
        int start = (int)data[0] * length;
        Group group = {number,
                       data[0],
                       data[1],
                       book->by ? book_value(book, book->by, data[1]) : VALUE_NONE,
                       MAX(first - start, 0),
                       month_of(book->to) - (start + length - 1)};
        g_array_append_val(groups, group);
    }
    g_array_sort_with_data(groups, compare_groups, (void *)book->by);
    return groups;
}

/* A member, and its contracts in all the cohorts. */
typedef struct {
    Value value;
    Datum datum;
    int64_t count;
} Member;

static int compare_members(const void *a, const void *b, void *by)
{
    const Member *x = *(Member *const *)a, *y = *(Member *const *)b;
    if (x->count != y->count)
        return x->count > y->count ? -1 : 1;
    return value_compare(((const Field *)by)->type, &x->value, &y->value);
}

/* Keeps the groups of the members with the most contracts. */
static void keep_largest(GArray *groups, const Sum *sizes, const Field *by, size_t limit, LoanReport *report)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        Member *member = g_hash_table_lookup(kept, &group->datum);
        if (!member) {
            member = g_memdup2(&(Member){group->member, group->datum, 0}, sizeof *member);
            g_ptr_array_add(members, member);
            g_hash_table_insert(kept, &member->datum, member);
        }
        member->count += sizes[group->number].count;
    }
    if (members->len <= limit)
        return;
    g_ptr_array_sort_with_data(members, compare_members, (void *)by);
    for (size_t i = limit; i < members->len; i++)
        g_hash_table_remove(kept, &((const Member *)members->pdata[i])->datum);
    guint count = 0;
    for (guint i = 0; i < groups->len; i++)
        if (g_hash_table_contains(kept, &g_array_index(groups, Group, i).datum))
            g_array_index(groups, Group, count++) = g_array_index(groups, Group, i);
    g_array_set_size(groups, count);
    loan_report_note(report,
                     "This shows the %zu of %u members with the most contracts. Filter to see others.", limit,
                     members->len);
}

/* Counts each lapse at its group's first age that shows it. `starts` says where each group's ages lie. */
static bool count_lapses(const Vintage *vintage, const GArray *groups, Sums *ages, size_t *starts,
                         GError **error)
{
    const Cube *cube = vintage->lateness->book->cube;
    g_autofree const Group **by_number = g_new0(const Group *, vintage->groups.count);
    size_t count = 0;
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = by_number[g_array_index(groups, Group, i).number] =
            &g_array_index(groups, Group, i);
        starts[i] = count;
        count += (size_t)MAX(group->last_age - group->first_age + 1, 0);
    }
    if (!budget_check_cells(cube->budget, count * 8, error) || !sums_init(ages, cube, count, error))
        return false;
    for (guint worker = 0; worker < vintage->lapses->len; worker++) {
        const GArray *lapses = vintage->lapses->pdata[worker];
        for (guint i = 0; i < lapses->len; i++) {
            const Lapse *lapse = &g_array_index(lapses, Lapse, i);
            const Group *group = by_number[lapse->group];
            if (!group)
                continue;
            int age = MAX(lapse->age, group->first_age);
            if (age <= group->last_age)
                sum_add(&ages->cells[starts[group - (const Group *)groups->data] +
                                     (size_t)(age - group->first_age)],
                        lapse->amount);
        }
    }
    return true;
}

static bool write_curves(const Vintage *vintage, const GArray *groups, const Sum *sizes, LoanReport *report,
                         GError **error)
{
    const Book *book = vintage->lateness->book;
    g_auto(Sums) ages = {0};
    g_autofree size_t *starts = g_new(size_t, groups->len + 1);
    if (!count_lapses(vintage, groups, &ages, starts, error))
        return false;
    TableColumn columns[] = {column_of_field("cohort", vintage->period),
                             column_of_field("member", book->by),
                             column_of("age", TYPE_INTEGER),
                             column_of("late_contracts", TYPE_INTEGER),
                             column_of_sums("late_amount", amount_issued(book)),
                             column_of_shares("by_count"),
                             column_of_shares("by_amount"),
                             column_of("open", TYPE_BOOLEAN)};
    Lines lines = lines_start(report, "curves", columns, G_N_ELEMENTS(columns), book->cube->budget);
    bool is_mid_month = month_of(book->to + 1) == month_of(book->to);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        Sum late = {0}, size = sizes[group->number];
        for (int age = group->first_age; age <= group->last_age; age++) {
            sum_merge(&late, ages.cells[starts[i] + (size_t)(age - group->first_age)]);
            lines_add(&lines, (Value[]){VALUE_NUMBER(group->period), group->member, VALUE_NUMBER(age),
                                        VALUE_NUMBER(late.count), VALUE_NUMBER(late.amount),
                                        share_of(late.count, size.count), share_of(late.amount, size.amount),
                                        VALUE_NUMBER(is_mid_month && age == group->last_age)});
        }
    }
    return true;
}

static void write_cohorts(const Vintage *vintage, const GArray *groups, const Sum *sizes, LoanReport *report)
{
    const Book *book = vintage->lateness->book;
    TableColumn columns[] = {column_of_field("cohort", vintage->period), column_of_field("member", book->by),
                             column_of("contracts", TYPE_INTEGER),
                             column_of_sums("amount", amount_issued(book)),
                             column_of("complete", TYPE_BOOLEAN)};
    Lines lines = lines_start(report, "cohorts", columns, G_N_ELEMENTS(columns), book->cube->budget);
    Date first = survey_first_date(book->survey);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        lines_add(&lines, (Value[]){VALUE_NUMBER(group->period), group->member,
                                    VALUE_NUMBER(sizes[group->number].count),
                                    VALUE_NUMBER(sizes[group->number].amount),
                                    VALUE_NUMBER(start_of(vintage->period, group->period) >= first)});
    }
    if (groups->len && start_of(vintage->period, g_array_index(groups, Group, 0).period) < first)
        loan_report_note(report,
                         "Cohorts that start before %s, the first loaded date, are incomplete: the contracts "
                         "that had closed by then are missing.",
                         date_text(first).text);
}

static bool find_figure(Vintage *vintage, GError **error)
{
    const Book *book = vintage->lateness->book;
    size_t age = SIZE_MAX;
    g_autoptr(Drill) drill = drill_read(book, WORDS("cohort", "member", "age"), error);
    if (!drill || !drill_check_first_rows(drill, error) ||
        !request_count(drill->json, "age", 12 * 9999, &age, error) ||
        !drill_narrow(drill, "cohort", vintage->period, error) ||
        !drill_narrow(drill, "member", book->by, error))
        return false;
    drill_start(drill, vintage->lateness->entered);
    vintage->marks = drill->marks;
    vintage->marked_age = age == SIZE_MAX ? -1 : (int)age;
    roster_walk(drill->roster, walk_firsts, vintage);
    return drill_finish(drill, book->to, error);
}

static void vintage_clear(Vintage *vintage)
{
    g_clear_pointer(&vintage->lapses, g_ptr_array_unref);
    sums_clear(&vintage->sizes);
    key_numbers_clear(&vintage->groups);
    g_free(vintage->months);
    g_clear_pointer(&vintage->lateness, lateness_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vintage, vintage_clear)

static bool vintage_init(Vintage *vintage, const Book *book, size_t days, GError **error)
{
    vintage->lateness = lateness_fold(book, days, false, error);
    if (!vintage->lateness)
        return false;
    const History *history = vintage->lateness->history;
    vintage->months = g_new(int, history->n_dates);
    for (size_t i = 0; i < history->n_dates; i++)
        vintage->months[i] = month_of(history->dates[i]);
    vintage->lapses = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (vintage->lapses->len < workers_count(book->cube->workers))
        g_ptr_array_add(vintage->lapses, g_array_new(FALSE, FALSE, sizeof(Lapse)));
    key_numbers_init_members(&vintage->groups, vintage->period, book->by, vintage->lateness->entered, NULL);
    return sums_init(&vintage->sizes, book->cube, vintage->groups.count, error);
}

bool report_vintage(const Survey *survey, LoanReport *report, GError **error)
{
    BookUse use = {PARTS(LOAN_DPD, LOAN_BALANCE, LOAN_OPENED), PARTS(LOAN_PRINCIPAL, LOAN_EVER_LATE),
                   .reads_first_rows = true, .reads_only_events = true};
    size_t days = 30, limit = SIZE_MAX;
    int is_quarterly;
    if (!setting_count(survey, report, "late", SETTING_MAX_DAYS, &days, error) ||
        !setting_choice(survey, report, "period", WORDS("month", "quarter"), &is_quarterly, error) ||
        !request_count(survey->request, "limit", UINT32_MAX, &limit, error) ||
        !setting_name(survey, report, "by", &use.by, error))
        return false;
    use.other = period_of_issue(survey->rights->cube, is_quarterly ? FIELD_QUARTER : FIELD_MONTH);
    g_autoptr(Book) book = book_open(survey, &use, report, error);
    if (!book || !setting_first_day(survey, report, error))
        return false;
    report->from = start_of(use.other, month_of(report->from) / months_in(use.other));
    Currencies currencies = currencies_of(book->by == book->issue_per ? NULL : book->issue_per);
    g_auto(Vintage) vintage = {.period = use.other, .from = report->from, .currencies = &currencies};
    if (!vintage_init(&vintage, book, days, error))
        return false;
    if (survey->behind)
        return find_figure(&vintage, error);
    roster_walk(vintage.lateness->entered, walk_firsts, &vintage);
    if (!budget_check(survey->budget, error))
        return false;
    const Sum *sizes = sums_gather(&vintage.sizes);
    g_autoptr(GArray) groups = groups_of(&vintage, sizes);
    if (book->by)
        keep_largest(groups, sizes, book->by, limit, report);
    if (!write_curves(&vintage, groups, sizes, report, error))
        return false;
    write_cohorts(&vintage, groups, sizes, report);
    if (currencies_differ(currencies.seen))
        currencies_withhold_tables(report, currencies.per, 0, WORDS("amount", "late_amount", "by_amount"));
    lateness_note(vintage.lateness, report);
    return true;
}
