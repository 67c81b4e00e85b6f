/* Only the loaded dates and the query decide a cell's dates, never the rows. That is why a branch that has
 * closed shows nothing, rather than its last balance. */
#include "query/date_rules.h"

#include "query/dates_then.h"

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

static bool check_named_days(const CubeModel *cube, const Condition *tests, const GArray *loaded,
                             GError **error)
{
    for (guint i = 0; i < tests->children->len; i++) {
        const Condition *test = tests->children->pdata[i];
        if (test->kind == CONDITION_IN && test->n_values == 1 && test->field->kind == FIELD_COLUMN &&
            !check_loaded(cube, (Date)test->values[0].number, loaded, error))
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

static GArray *allowed_dates(const Condition *tests, const GArray *loaded)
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

static void split_into_cells(Grouping *grouping, const CubeModel *cube, const GArray *allowed)
{
    DateFields fields = date_fields_of(grouping, cube);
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

static bool having_reads_all_dates(const Condition *having)
{
    for (guint i = 0; having->children && i < having->children->len; i++)
        if (having_reads_all_dates(having->children->pdata[i]))
            return true;
    return having->measure && !having->measure->at && measure_reads_all_dates(having->measure);
}

static bool reads_all_dates(const Query *query)
{
    for (guint i = 0; i < query->measures->len; i++) {
        const Measure *measure = query->measures->pdata[i];
        if (!measure->at && measure_reads_all_dates(measure))
            return true;
    }
    return (!query->measures->len && query->members == OVER_TIME_POOL) ||
           (query->having && having_reads_all_dates(query->having));
}

static void date_list(Query *query, const GArray *allowed)
{
    guint first = query->members == OVER_TIME_POOL ? 0 : allowed->len - 1;
    g_array_append_vals(query->dates, &g_array_index(allowed, Date, first), allowed->len - first);
    g_array_append_vals(add_cell(query->groupings->pdata[0]), query->dates->data, query->dates->len);
    g_array_index(((Grouping *)query->groupings->pdata[0])->cells, DateCell, 0).last = last_date(allowed);
}

static void date_pivot(Query *query, const GArray *allowed)
{
    for (guint i = 0; i < query->groupings->len; i++)
        split_into_cells(query->groupings->pdata[i], query->cube, allowed);
    if (reads_all_dates(query)) {
        g_array_append_vals(query->dates, allowed->data, allowed->len);
        return;
    }
    /* A total's cell is a union of the rows' cells, so it ends on a date that one of them ends on. */
    const GArray *cells = ((const Grouping *)query->groupings->pdata[0])->cells;
    for (guint i = 0; i < cells->len; i++) {
        Date last = last_date(g_array_index(cells, DateCell, i).dates);
        g_array_append_val(query->dates, last);
    }
    g_array_sort(query->dates, date_compare);
}

bool date_rules_apply(Query *query, const Condition *tests, bool all_dates, const GArray *loaded,
                      GError **error)
{
    bool is_snapshots = query->cube->kind == CUBE_SNAPSHOTS;
    if (is_snapshots && !check_named_days(query->cube, tests, loaded, error))
        return false;
    query->members = is_snapshots && !all_dates ? OVER_TIME_LAST : OVER_TIME_POOL;
    g_autoptr(GArray) allowed = allowed_dates(tests, loaded);
    if (allowed->len && query->is_list)
        date_list(query, allowed);
    else if (allowed->len)
        date_pivot(query, allowed);
    dates_then_apply(query, tests);
    return true;
}
