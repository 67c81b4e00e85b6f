#include "init/measures.h"

#include "init/column_types.h"
#include "init/hierarchies.h"
#include "init/name_hints.h"

enum {
    MOST_CURRENCIES = 60,
    FEW_VALUES = 12, /* an integer with no more, and no telling name, is a grade or a code */
};

typedef bool ColumnTest(const SampleColumn *column);

static bool is_text(const SampleColumn *column)
{
    return column->type.kind == TYPE_TEXT && column_count(column) > 0;
}

static bool is_integer(const SampleColumn *column)
{
    return column->type.kind == TYPE_INTEGER;
}

static bool is_date(const SampleColumn *column)
{
    return column->type.kind == TYPE_DATE;
}

static bool is_whole_balance(const SampleColumn *column)
{
    return column->origin != FROM_LOOKUP && column_is_money(column) &&
           !name_hints(column->name, HINT_OVERDUE) && !name_hints(column->name, HINT_CONVERTED) &&
           !g_regex_match_simple("interest|fee|penalty|opening|previous|average|avg", column->name, 0, 0);
}

static bool is_payment(const SampleColumn *column)
{
    return column_is_money(column) && name_hints(column->name, HINT_PAID) &&
           !name_hints(column->name, HINT_RUNNING);
}

static bool is_party(const SampleColumn *column)
{
    return is_text(column) && (name_hints(column->name, HINT_ID) || !strchr(column->name, '_') ||
                               g_str_has_suffix(column->name, "_name"));
}

/* Of those that the hint and the test allow, an id, or else the one with the shortest name. NULL if there is
 * none. */
static const SampleColumn *find_column(const Proposal *proposal, NameHint hint, ColumnTest *test)
{
    const SampleColumn *best = NULL;
    for (guint i = 0; i < proposal->sample->columns->len; i++) {
        const SampleColumn *column = proposal->sample->columns->pdata[i];
        if (column == proposal->date || !name_hints(column->name, hint) || !test(column))
            continue;
        bool is_better = best && hint == HINT_PARTY && column_count(column) != column_count(best)
                             ? column_count(column) > column_count(best)
                             : !best || strlen(column->name) < strlen(best->name);
        best = is_better ? column : best;
    }
    return best;
}

static bool holds_currency_codes(const SampleColumn *column)
{
    static const char *const common[] = {"USD", "EUR", "GBP", "JPY", "CHF", "CNY",
                                         "RUB", "INR", "CAD", "AUD", NULL};
    bool has_common = false;
    for (guint code = 1; code < column->values->len; code++) {
        if (!g_regex_match_simple("^[A-Z]{3}$", column->values->pdata[code], 0, 0))
            return false;
        has_common |= g_strv_contains(common, column->values->pdata[code]);
    }
    return has_common;
}

static const SampleColumn *find_currency(const Proposal *proposal)
{
    const SampleColumn *by_values = NULL;
    for (guint i = 0; i < proposal->sample->columns->len; i++) {
        const SampleColumn *column = proposal->sample->columns->pdata[i];
        if ((!is_text(column) && !is_integer(column)) || column_count(column) > MOST_CURRENCIES)
            continue;
        if (name_hints(column->name, HINT_CURRENCY))
            return column;
        by_values = !by_values && holds_currency_codes(column) ? column : by_values;
    }
    return by_values;
}

/* A shop's area comes with each of its sales, and adds up to nothing. */
static bool is_attribute(const Proposal *proposal, const SampleColumn *column)
{
    if (column->origin == FROM_LOOKUP)
        return true;
    bool is_named = name_hints(column->name, HINT_FLOW) || name_hints(column->name, HINT_STATE);
    for (guint i = 0; i < proposal->sample->columns->len && proposal->kind == CUBE_EVENTS && !is_named; i++) {
        const SampleColumn *owner = proposal->sample->columns->pdata[i];
        if ((is_text(owner) || is_date(owner)) && column_determines(proposal->sample, owner, column))
            return true;
    }
    return false;
}

typedef struct {
    Proposal *proposal;
    const SampleColumn *currency;
    const SampleColumn *balance, *dpd; /* both, in a book of loans */
} Measuring;

/* What follows a measure of the column, for the caller to free. */
static char *per_currency(const Measuring *measuring, const SampleColumn *column)
{
    bool is_priced = column_is_money(column) || name_hints(column->name, HINT_MONEY);
    bool applies = measuring->currency && is_priced && !name_hints(column->name, HINT_CONVERTED);
    return applies ? g_strconcat(", per: ", measuring->currency->name, NULL) : g_strdup("");
}

static void add_measure(Proposal *proposal, const char *wanted, const char *definition)
{
    g_autofree char *name = g_strdup(wanted);
    for (int number = 2; entries_have(proposal->measures, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%d", wanted, number);
    }
    entries_add(proposal->measures, name, "%s", definition);
}

static void measure_column(const Measuring *measuring, const SampleColumn *column)
{
    Proposal *proposal = measuring->proposal;
    const char *name = column->name;
    bool is_telling =
        name_hints(name, HINT_COUNT) || name_hints(name, HINT_MONEY) || name_hints(name, HINT_FLOW);
    if (!type_is_numeric(column->type) || column == measuring->currency || column == measuring->dpd ||
        (is_integer(column) && !is_telling &&
         (name_hints(name, HINT_CALENDAR) || column_count(column) <= FEW_VALUES)) ||
        is_attribute(proposal, column))
        return;
    g_autofree char *per = per_currency(measuring, column);
    bool is_averaged = name_hints(name, HINT_RATE);
    bool is_flow = proposal->kind == CUBE_SNAPSHOTS && is_payment(column);
    bool is_level = proposal->kind == CUBE_EVENTS && name_hints(name, HINT_BALANCE);
    if (is_level) {
        proposal_doubts(proposal, "%s has no measure, since a balance does not add up over events", name);
        return;
    }
    g_autofree char *average = g_strconcat("average_", name, NULL);
    g_autofree char *definition =
        g_strconcat(is_averaged ? "average: " : "sum: ", name, is_flow ? ", over_time: sum" : "",
                    is_averaged && !name_hints(name, HINT_MONEY) ? "" : per,
                    is_averaged ? ", format: \"0.00\"" : "", NULL);
    add_measure(proposal, is_averaged ? average : name, definition);
    if (is_flow)
        proposal_doubts(proposal,
                        "%s is taken for each date's own amount, and adds up over time; if it is a total so "
                        "far, remove its `over_time`",
                        name);
}

static void add_part(GString *loans, const char *part, const SampleColumn *column)
{
    if (column)
        g_string_append_printf(loans, "%s%s: %s", loans->len ? ", " : "", part, column->name);
}

static void add_arrears(const Measuring *measuring)
{
    static const int thresholds[] = {30, 90};
    Proposal *proposal = measuring->proposal;
    const char *balance = measuring->balance->name, *dpd = measuring->dpd->name;
    g_autofree char *per = per_currency(measuring, measuring->balance);
    for (size_t i = 0; i < G_N_ELEMENTS(thresholds); i++) {
        g_autofree char *late = g_strdup_printf("late%d", thresholds[i]);
        g_autofree char *par = g_strdup_printf("par%d", thresholds[i]);
        if (sample_find(proposal->sample, late) || sample_find(proposal->sample, par))
            continue;
        entries_add(proposal->measures, late, "sum: %s, where: {%s: {gt: %d}}%s, label: Over %d days late",
                    balance, dpd, thresholds[i], per, thresholds[i]);
        entries_add(proposal->measures, par, "formula: %s / %s, format: percent, label: PAR %d", late,
                    balance, thresholds[i]);
    }
}

static void add_loans(const Measuring *measuring, const SampleColumn *borrower)
{
    Proposal *proposal = measuring->proposal;
    g_autofree char *bucket = sample_free_name(
        proposal->sample, sample_find(proposal->sample, "bucket") ? "arrears_bucket" : "bucket");
    entries_add(proposal->bands, bucket,
                "of: %s, from: [0, 1, 31, 61, 91, 181], labels: [Current, 1-30, 31-60, 61-90, 91-180, 181+]",
                measuring->dpd->name);
    GString *loans = g_string_new(NULL);
    add_part(loans, "dpd", measuring->dpd);
    add_part(loans, "balance", measuring->balance);
    g_string_append_printf(loans, ", bucket: %s", bucket);
    add_part(loans, "borrower", borrower);
    add_part(loans, "overdue", find_column(proposal, HINT_OVERDUE, column_is_money));
    add_part(loans, "paid", find_column(proposal, HINT_PAID, is_payment));
    const SampleColumn *principal = find_column(proposal, HINT_PRINCIPAL, column_is_money);
    add_part(loans, "principal", principal == measuring->balance ? NULL : principal);
    add_part(loans, "opened", find_column(proposal, HINT_OPENED, is_date));
    add_part(loans, "product", find_column(proposal, HINT_PRODUCT, is_text));
    add_part(loans, "manager", find_column(proposal, HINT_MANAGER, is_text));
    proposal->loans = g_string_free(loans, false);
    proposal_decided(proposal,
                     "it is a book of loans, with %s for the days past due and %s for the balance; so it has "
                     "buckets, PAR and the loan reports",
                     measuring->dpd->name, measuring->balance->name);
}

static void tell_measures(const Measuring *measuring)
{
    const Proposal *proposal = measuring->proposal;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < proposal->measures->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               g_array_index(proposal->measures, Entry, i).name);
    proposal_decided(proposal, "the measures are %s", names->str);
    if (measuring->currency)
        proposal_decided(proposal, "%s is the currency, so amounts in different ones are never added",
                         measuring->currency->name);
}

void propose_measures(Proposal *proposal)
{
    Measuring measuring = {proposal, find_currency(proposal),
                           find_column(proposal, HINT_BALANCE, is_whole_balance),
                           find_column(proposal, HINT_DPD, is_integer)};
    if (proposal->kind != CUBE_SNAPSHOTS || !measuring.balance || !measuring.dpd)
        measuring.dpd = NULL;
    const SampleColumn *party = find_column(proposal, HINT_PARTY, is_party);
    const SampleColumn *first = proposal->kind == CUBE_SNAPSHOTS ? measuring.balance : NULL;
    /* The web app opens on the first measures. */
    if (first)
        measure_column(&measuring, first);
    if (measuring.dpd) {
        add_measure(proposal, "contracts", "count: rows");
        add_arrears(&measuring);
    }
    for (guint i = 0; i < proposal->sample->columns->len; i++)
        if (proposal->sample->columns->pdata[i] != first)
            measure_column(&measuring, proposal->sample->columns->pdata[i]);
    if (!measuring.dpd)
        add_measure(proposal, "count", "count: rows");
    if (party) {
        g_autofree char *name = g_strdup_printf("%.*ss", (int)strcspn(party->name, "_"), party->name);
        g_autofree char *definition = g_strconcat("distinct: ", party->name, NULL);
        add_measure(proposal, name, definition);
    }
    if (measuring.dpd)
        add_loans(&measuring, party);
    tell_measures(&measuring);
}
