#include "query/grain.h"

#include "model/names.h"
#include "query/date_rules.h"
#include "query/summary_plan.h"

static Date date_at(const GArray *dates, guint index)
{
    return g_array_index(dates, Date, index);
}

static bool refuse_expired(const Query *query, const Coverage *coverage, const GArray *expired,
                           GError **error)
{
    DateText start = date_text(coverage->horizons.years);
    g_autofree char *cause =
        coverage->store == STORE_CURRENT
            ? g_strdup_printf("the dates before %s are archived, and have no summary", start.text)
            : g_strdup("this store has no summaries");
    g_autofree char *other_way = g_strdup_printf("start at %s", start.text);
    return coverage_refuse(coverage, query->cube, date_at(expired, 0), date_at(expired, expired->len - 1),
                           cause, other_way, error);
}

bool grain_choose_dates(Query *query, const Coverage *coverage, const Condition *tests, DateUse use,
                        GArray *allowed, GError **error)
{
    if (coverage->horizons.years == DATE_MIN)
        return true;
    g_autoptr(GArray) expired = date_rules_allowed(tests, coverage->expired);
    guint n_early = dates_through(allowed, coverage->horizons.years - 1);
    if (date_rules_are_open(tests) && n_early < allowed->len) {
        bool is_by_date = date_fields_any(query);
        query->is_coarse |= use.all ? expired->len + n_early > 0 : is_by_date && expired->len;
        if (use.all && n_early && expired->len)
            g_array_remove_range(allowed, 0, n_early);
        return true;
    }
    if (use.all && expired->len)
        return refuse_expired(query, coverage, expired, error);
    g_array_append_vals(allowed, expired->data, expired->len);
    g_array_sort(allowed, date_compare);
    return true;
}

static int period_of(Date date, int months)
{
    Civil civil = date_to_civil(date);
    return (civil.year * 12 + civil.month - 1) / months;
}

static bool ends_period(const Coverage *coverage, Date date, int months)
{
    const GArray *dates = date < coverage->horizons.years ? coverage->expired : coverage->known;
    guint next = dates_through(dates, date);
    return next == dates->len || period_of(date_at(dates, next), months) != period_of(date, months);
}

/* A month, a quarter or a year shows the last date that is kept of it. "Up to the 15th" has no such date. */
static bool may_stand_in(const Coverage *coverage, Date kept, Date last)
{
    static const int lengths[] = {1, 3, 12};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++)
        if (period_of(kept, lengths[i]) == period_of(last, lengths[i]) &&
            ends_period(coverage, last, lengths[i]))
            return true;
    return false;
}

static bool starts_month(const Coverage *coverage, Date date)
{
    guint earlier = dates_through(coverage->known, date - 1);
    return earlier == 0 || period_of(date_at(coverage->known, earlier - 1), 1) != period_of(date, 1);
}

/* A few restored days in the middle of a month must not change what the month shows. */
static Date last_period_day(const Coverage *coverage, const GArray *dates)
{
    for (guint i = dates->len; i-- > 0;) {
        Date date = date_at(dates, i);
        if (date >= coverage->horizons.years && !coverage_is_gone(coverage, date) &&
            (starts_month(coverage, date) || ends_period(coverage, date, 1)))
            return date;
    }
    return NO_DATE;
}

/* Whether the tests pick the date out, by itself or by a period of which no date has rows. */
static bool is_named(const Coverage *coverage, const Condition *tests, Date date)
{
    bool is = false;
    for (guint i = 0; tests->kind == CONDITION_ALL && i < tests->children->len; i++)
        is |= is_named(coverage, tests->children->pdata[i], date);
    if (tests->kind != CONDITION_IN)
        return is;
    Int128 period = field_value(tests->field, &VALUE_NUMBER(date)).number;
    for (guint i = 0; i < coverage->detailed->len; i++)
        if (field_value(tests->field, &VALUE_NUMBER(date_at(coverage->detailed, i))).number == period)
            return false;
    return true;
}

static bool settle_grouping(Query *query, Grouping *grouping, const Coverage *coverage,
                            const Condition *tests, DateUse use, GError **error)
{
    bool is_snapshots = query->cube->kind == CUBE_SNAPSHOTS;
    for (guint i = grouping->cells->len; i-- > 0;) {
        DateCell *cell = &g_array_index(grouping->cells, DateCell, i);
        if (!coverage_is_gone(coverage, cell->last))
            continue;
        query->is_coarse = true;
        Date kept = last_period_day(coverage, cell->dates);
        if (is_snapshots && kept != NO_DATE && may_stand_in(coverage, kept, cell->last))
            cell->last = kept;
        else if (is_snapshots && kept == NO_DATE && !use.all && grouping->cells->len > 1 &&
                 !is_named(coverage, tests, cell->last))
            g_array_remove_index(grouping->cells, i);
        else
            return coverage_check_rows(coverage, query->cube, cell->last, error);
    }
    return true;
}

bool grain_settle_cells(Query *query, const Coverage *coverage, const Condition *tests, DateUse use,
                        GError **error)
{
    for (guint i = 0; use.last && i < query->groupings->len; i++)
        if (!settle_grouping(query, query->groupings->pdata[i], coverage, tests, use, error))
            return false;
    return true;
}

/* Sets the first and the last of the query's dates that are gone, if any are. */
static void find_gone(const Query *query, const Coverage *coverage, Date *first, Date *last)
{
    bool is_found = false;
    for (guint i = 0; i < query->dates->len; i++) {
        if (!coverage_is_gone(coverage, date_at(query->dates, i)))
            continue;
        *last = date_at(query->dates, i);
        *first = is_found ? *first : *last;
        is_found = true;
    }
}

/* One measure, or with NULL the members alone, over the dates of cells. */
typedef struct {
    Query *query;
    const Coverage *coverage;
    const Measure *measure;
    GHashTable *passed; /* the summaries that are known to hold all that it needs */
} Pooling;

G_GNUC_PRINTF(5, 6)
static bool refuse_period(const Pooling *pooling, const Summary *summary, const char *other_way,
                          GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool is_year = summary->last - summary->first > 31;
    g_autofree char *cause = g_strdup_printf("%.*s is summarised, and %s", is_year ? 4 : 7,
                                             date_text(summary->first).text, reason);
    g_autofree char *later =
        g_strdup_printf("%s%sstart at %s", other_way ? other_way : "", other_way ? ", or " : "",
                        date_text(pooling->coverage->horizons.days).text);
    Date first = summary->first, last = summary->last;
    find_gone(pooling->query, pooling->coverage, &first, &last);
    return coverage_refuse(pooling->coverage, pooling->query->cube, first, last, cause, later, error);
}

static const Field *find_dropped(const Pooling *pooling, const Summary *summary, const Condition *condition)
{
    const Field *dropped = NULL;
    for (guint i = 0; !dropped && condition->children && i < condition->children->len; i++)
        if (condition->children->pdata[i] != pooling->query->visible)
            dropped = find_dropped(pooling, summary, condition->children->pdata[i]);
    return condition->field && !summary_has_field(summary, pooling->query->cube, condition->field)
               ? condition->field
               : dropped;
}

/* What a role tests may be hidden from its users, so it is not named. */
static bool check_holds(const Pooling *pooling, const Summary *summary, GError **error)
{
    const Query *query = pooling->query;
    const Field *dropped = find_dropped(pooling, summary, query->where);
    const GPtrArray *fields = ((const Grouping *)query->groupings->pdata[0])->fields;
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        if ((field->column != query->cube->date || field->at) &&
            !summary_has_field(summary, query->cube, field))
            dropped = field;
    }
    if (dropped)
        return refuse_period(pooling, summary, NULL, error, "not by %s", quoted(dropped->name).text);
    if (query->visible && find_dropped(pooling, summary, query->visible))
        return refuse_period(pooling, summary, NULL, error, "not by all that your roles test");
    const Measure *measure = pooling->measure;
    const char *obstacle =
        measure ? summary_obstacle(summary, query->cube, measure->at ? measure->of : measure) : NULL;
    return !obstacle || refuse_period(pooling, summary, NULL, error, "%s needs its days: it is %s",
                                      quoted(measure->name).text, obstacle);
}

static const Summary *summary_of(const Coverage *coverage, Date date)
{
    for (guint i = 0; coverage->summaries && i < coverage->summaries->len; i++) {
        const Summary *summary = coverage->summaries->pdata[i];
        if (date >= summary->first && date <= summary->last)
            return summary;
    }
    return NULL;
}

static guint count_within(const GArray *dates, const Summary *summary)
{
    return dates_through(dates, summary->last) - dates_through(dates, summary->first - 1);
}

/* Without a summary, nothing tells how many dates a purged period had. */
static bool check_unsummarised(const Pooling *pooling, Date date, GError **error)
{
    const Coverage *coverage = pooling->coverage;
    const CubeModel *cube = pooling->query->cube;
    return coverage_check_rows(coverage, cube, date, error) &&
           coverage_refuse(coverage, cube, date, date, "a figure over time needs every date", NULL, error);
}

static bool check_pooled(const Pooling *pooling, const GArray *dates, GError **error)
{
    const Coverage *coverage = pooling->coverage;
    for (guint i = 0; i < dates->len; i++) {
        Date date = date_at(dates, i);
        bool is_gone = coverage_is_gone(coverage, date);
        if (!is_gone && (date >= coverage->horizons.purged || !pooling->measure))
            continue;
        const Summary *summary = summary_of(coverage, date);
        if (!summary)
            return check_unsummarised(pooling, date, error);
        if (!is_gone)
            continue;
        if (count_within(dates, summary) != count_within(coverage->known, summary))
            return refuse_period(pooling, summary,
                                 summary->last - summary->first > 31 ? "ask for whole years"
                                                                     : "ask for whole months",
                                 error, "this asks for a part of it");
        if (g_hash_table_add(pooling->passed, (void *)summary) && !check_holds(pooling, summary, error))
            return false;
        pooling->query->is_coarse = true;
        i = dates_through(dates, summary->last) - 1;
    }
    return true;
}

static bool check_cell(const Pooling *pooling, const DateCell *cell, GError **error)
{
    const Measure *measure = pooling->measure;
    DatesThen read = date_cell_at(cell, measure ? measure->at : NULL);
    if (measure && measure_reads_last_date(measure) && read.has_last &&
        !coverage_check_rows(pooling->coverage, pooling->query->cube, read.last, error))
        return false;
    return (measure && !measure_reads_all_dates(measure)) || check_pooled(pooling, read.dates, error);
}

static bool check_measure(Query *query, const Coverage *coverage, const Measure *measure, GError **error)
{
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    Pooling pooling = {query, coverage, measure, passed};
    for (guint g = 0; g < query->groupings->len; g++) {
        const GArray *cells = ((const Grouping *)query->groupings->pdata[g])->cells;
        for (guint i = 0; i < cells->len; i++)
            if (!check_cell(&pooling, &g_array_index(cells, DateCell, i), error))
                return false;
    }
    return true;
}

static gboolean is_at_other_date(G_GNUC_UNUSED void *name, void *field, G_GNUC_UNUSED void *data)
{
    return ((const Field *)field)->at != NULL;
}

static bool check_all_have_rows(const Query *query, const Coverage *coverage, GError **error)
{
    Date first = NO_DATE, last = NO_DATE;
    find_gone(query, coverage, &first, &last);
    if (first == last)
        return first == NO_DATE || coverage_check_rows(coverage, query->cube, first, error);
    g_autofree char *cause = g_strdup_printf("this needs the rows of dates from %s to %s, which are archived",
                                             date_text(first).text, date_text(last).text);
    g_autofree char *other_way = g_strdup_printf("start at %s", date_text(last + 1).text);
    return coverage_refuse(coverage, query->cube, first, last, cause, other_way, error);
}

bool grain_check(Query *query, const Coverage *coverage, GError **error)
{
    if (query->is_list)
        return check_all_have_rows(query, coverage, error);
    if ((query->deciders || g_hash_table_find(query->scope->fields, is_at_other_date, NULL)) &&
        !check_all_have_rows(query, coverage, error))
        return false;
    if (!query->measures->len && query->members == OVER_TIME_POOL &&
        !check_measure(query, coverage, NULL, error))
        return false;
    g_autoptr(GPtrArray) measures = query_measures_read(query);
    for (guint i = 0; i < measures->len; i++)
        if (!check_measure(query, coverage, measures->pdata[i], error))
            return false;
    return true;
}
