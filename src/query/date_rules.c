/* Only the loaded dates and the query decide a cell's dates, never the rows. That is why a branch that has
 * closed shows nothing, rather than its last balance. */
#include "query/date_rules.h"

#include "query/dates_then.h"
#include "query/grain.h"

#include <string.h>

static GArray *dates_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Date));
}

static Date last_date(const GArray *dates)
{
    return g_array_index(dates, Date, dates->len - 1);
}

static bool check_loaded(const CubeModel *cube, Date day, const GArray *loaded, GError **error)
{
    if (dates_check_loaded(loaded, day, cube->name, error))
        return true;
    if (error && loaded->len) {
        g_autofree char *nearest = g_strdup(error_get_hint(*error));
        error_hint(error, "%s, or for the latest date up to a day with {\"lte\": \"%s\"}", nearest,
                   date_text(day).text);
    }
    return false;
}

static bool check_named_days(const CubeModel *cube, const Condition *tests, const Coverage *coverage,
                             GError **error)
{
    for (guint i = 0; i < tests->children->len; i++) {
        const Condition *test = tests->children->pdata[i];
        if (test->kind == CONDITION_IN && test->n_values == 1 && test->field->kind == FIELD_COLUMN &&
            !(coverage_check_rows(coverage, cube, (Date)test->values[0].number, error) &&
              check_loaded(cube, (Date)test->values[0].number, coverage->known, error)))
            return false;
    }
    return true;
}

static Value value_on_date(const Condition *leaf, void *date)
{
    return field_value(leaf->field, &VALUE_NUMBER(*(Date *)date));
}

bool date_rules_allow(const Condition *tests, Date day)
{
    return condition_holds(tests, value_on_date, &day);
}

/* A whole month is tried, since the tests may pick days of the month. */
bool date_rules_are_open(const Condition *tests)
{
    for (Date day = DATE_MIN; day < DATE_MIN + 31; day++)
        if (date_rules_allow(tests, day))
            return true;
    return false;
}

GArray *date_rules_allowed(const Condition *tests, const GArray *loaded)
{
    GArray *allowed = dates_new();
    for (guint i = 0; i < loaded->len; i++) {
        Date date = g_array_index(loaded, Date, i);
        if (date_rules_allow(tests, date))
            g_array_append_val(allowed, date);
    }
    return allowed;
}

static GArray *add_cell(Grouping *grouping)
{
    DateCell cell = {.dates = dates_new()};
    g_array_append_val(grouping->cells, cell);
    return cell.dates;
}

DateFields date_fields_of(const Grouping *grouping, const CubeModel *cube)
{
    DateFields fields = {0};
    for (guint i = 0; i < grouping->fields->len; i++) {
        const Field *field = grouping->fields->pdata[i];
        if (field->column != cube->date || field->at)
            continue;
        if (field->kind == FIELD_DAY)
            fields.by_day = true;
        else
            fields.periods[fields.n_periods++] = field;
    }
    return fields;
}

bool date_fields_any(const Query *query)
{
    DateFields fields =
        query->is_list ? (DateFields){0} : date_fields_of(query->groupings->pdata[0], query->cube);
    return fields.by_day || fields.n_periods;
}

bool date_fields_same_period(const DateFields *fields, Date a, Date b)
{
    for (size_t i = 0; i < fields->n_periods; i++)
        if (field_value(fields->periods[i], &VALUE_NUMBER(a)).number !=
            field_value(fields->periods[i], &VALUE_NUMBER(b)).number)
            return false;
    return true;
}

bool date_fields_same_cell(const DateFields *fields, Date a, Date b)
{
    return date_fields_same_period(fields, a, b) &&
           (!fields->by_day || date_to_civil(a).day == date_to_civil(b).day);
}

static void split_into_cells(Grouping *grouping, DateFields fields, const GArray *allowed)
{
    GArray *cell_of_day[32] = {0};
    for (guint i = 0; i < allowed->len; i++) {
        Date date = g_array_index(allowed, Date, i);
        if (i && !date_fields_same_period(&fields, g_array_index(allowed, Date, i - 1), date))
            memset(cell_of_day, 0, sizeof cell_of_day);
        GArray **cell = &cell_of_day[fields.by_day ? date_to_civil(date).day : 0];
        if (!*cell)
            *cell = add_cell(grouping);
        g_array_append_val(*cell, date);
    }
    for (guint i = 0; i < grouping->cells->len; i++) {
        DateCell *cell = &g_array_index(grouping->cells, DateCell, i);
        cell->last = last_date(cell->dates);
    }
}

static void add_tested(GPtrArray *measures, const Condition *having)
{
    for (guint i = 0; having->children && i < having->children->len; i++)
        add_tested(measures, having->children->pdata[i]);
    if (having->measure && !g_ptr_array_find(measures, having->measure, NULL))
        g_ptr_array_add(measures, (void *)having->measure);
}

GPtrArray *query_measures_read(const Query *query)
{
    GPtrArray *measures = g_ptr_array_copy(query->measures, NULL, NULL);
    if (query->having)
        add_tested(measures, query->having);
    return measures;
}

static DateUse date_use(const Query *query, bool own_only)
{
    bool is_members = query->measures->len == 0;
    DateUse use = {is_members && query->members == OVER_TIME_LAST,
                   is_members && query->members == OVER_TIME_POOL};
    g_autoptr(GPtrArray) measures = query_measures_read(query);
    for (guint i = 0; i < measures->len; i++) {
        const Measure *measure = measures->pdata[i];
        if (own_only && measure->at)
            continue;
        use.last |= measure_reads_last_date(measure);
        use.all |= measure_reads_all_dates(measure);
    }
    return use;
}

static void make_cells(Query *query, const GArray *allowed)
{
    for (guint i = 0; i < query->groupings->len; i++)
        split_into_cells(query->groupings->pdata[i],
                         query->is_list ? (DateFields){0}
                                        : date_fields_of(query->groupings->pdata[i], query->cube),
                         allowed);
}

/* A list's one cell holds just what it reads. */
static void gather_dates(Query *query, const GArray *allowed)
{
    if (date_use(query, true).all) {
        g_array_append_vals(query->dates, allowed->data, allowed->len);
        return;
    }
    for (guint g = 0; g < query->groupings->len; g++) {
        const GArray *cells = ((const Grouping *)query->groupings->pdata[g])->cells;
        for (guint i = 0; i < cells->len; i++) {
            DateCell *cell = &g_array_index(cells, DateCell, i);
            g_array_append_val(query->dates, cell->last);
            if (query->is_list)
                g_array_append_val(g_array_set_size(cell->dates, 0), cell->last);
        }
        dates_sort_distinct(query->dates);
    }
}

bool date_rules_apply(Query *query, const Condition *tests, bool all_dates, const Coverage *coverage,
                      GError **error)
{
    bool is_snapshots = query->cube->kind == CUBE_SNAPSHOTS;
    if (is_snapshots && !check_named_days(query->cube, tests, coverage, error))
        return false;
    query->members = is_snapshots && !all_dates ? OVER_TIME_LAST : OVER_TIME_POOL;
    DateUse use = date_use(query, false);
    bool has_gone = coverage->horizons.days != DATE_MIN;
    g_autoptr(GArray) allowed = date_rules_allowed(tests, coverage->known);
    if (has_gone && !grain_choose_dates(query, coverage, tests, use, allowed, error))
        return false;
    make_cells(query, allowed);
    if (has_gone && !grain_settle_cells(query, coverage, tests, use, error))
        return false;
    gather_dates(query, allowed);
    dates_then_apply(query, tests);
    return !has_gone || grain_check(query, coverage, error);
}
