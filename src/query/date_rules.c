/* Only the loaded dates and the query decide a cell's dates, never the rows. That is why a branch that has
 * closed shows nothing, rather than its last balance. */
#include "query/date_rules.h"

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
    const Date *nearest = NULL;
    for (guint i = 0; i < loaded->len; i++) {
        const Date *date = &g_array_index(loaded, Date, i);
        if (!nearest || ABS(*date - day) < ABS(*nearest - day))
            nearest = date;
    }
    if (!nearest) {
        error_set(error, DAYBOOK_ERROR_QUERY, "%s is not loaded, nor is any other date of %s",
                  date_text(day).text, cube->name);
        return error_hint(error, "run `daybook refresh`");
    }
    if (*nearest == day)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "%s is not loaded; the nearest loaded date is %s",
              date_text(day).text, date_text(*nearest).text);
    return error_hint(error, "ask for %s, or for the latest date up to a day with {\"lte\": \"%s\"}",
                      date_text(*nearest).text, date_text(day).text);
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

static GArray *allowed_dates(const Condition *tests, const GArray *loaded)
{
    GArray *allowed = dates_new();
    for (guint i = 0; i < loaded->len; i++) {
        Date date = g_array_index(loaded, Date, i);
        if (condition_holds(tests, value_on_date, &date))
            g_array_append_val(allowed, date);
    }
    return allowed;
}

static GArray *add_cell(Grouping *grouping)
{
    DateCell cell = {dates_new(), NULL};
    g_array_append_val(grouping->cells, cell);
    return cell.dates;
}

static bool same_period(const GPtrArray *periods, Date a, Date b)
{
    for (guint i = 0; i < periods->len; i++)
        if (field_value(periods->pdata[i], &VALUE_NUMBER(a)).number !=
            field_value(periods->pdata[i], &VALUE_NUMBER(b)).number)
            return false;
    return true;
}

/* Every field of the date but its day of the month rises with it, so together they cut the dates into
 * periods. Within one period, only the day of the month can tell cells apart. */
static void split_into_cells(Grouping *grouping, const Column *date_column, const GArray *allowed)
{
    g_autoptr(GPtrArray) periods = g_ptr_array_new();
    bool by_day = false;
    for (guint i = 0; i < grouping->fields->len; i++) {
        Field *field = grouping->fields->pdata[i];
        if (field->column == date_column && field->kind == FIELD_DAY)
            by_day = true;
        else if (field->column == date_column)
            g_ptr_array_add(periods, field);
    }
    GArray *cell_of_day[32] = {0};
    for (guint i = 0; i < allowed->len; i++) {
        Date date = g_array_index(allowed, Date, i);
        if (i && !same_period(periods, g_array_index(allowed, Date, i - 1), date))
            memset(cell_of_day, 0, sizeof cell_of_day);
        GArray **cell = &cell_of_day[by_day ? date_to_civil(date).day : 0];
        if (!*cell)
            *cell = add_cell(grouping);
        g_array_append_val(*cell, date);
    }
}

static bool having_reads_all_dates(const Condition *having)
{
    for (guint i = 0; having->children && i < having->children->len; i++)
        if (having_reads_all_dates(having->children->pdata[i]))
            return true;
    return having->measure && measure_reads_all_dates(having->measure);
}

static bool reads_all_dates(const Query *query)
{
    for (guint i = 0; i < query->measures->len; i++)
        if (measure_reads_all_dates(query->measures->pdata[i]))
            return true;
    return (!query->measures->len && query->members == OVER_TIME_POOL) ||
           (query->having && having_reads_all_dates(query->having));
}

static void date_list(Query *query, const GArray *allowed)
{
    guint first = query->members == OVER_TIME_POOL ? 0 : allowed->len - 1;
    g_array_append_vals(query->dates, &g_array_index(allowed, Date, first), allowed->len - first);
    g_array_append_vals(add_cell(query->groupings->pdata[0]), query->dates->data, query->dates->len);
}

static void date_pivot(Query *query, const GArray *allowed)
{
    for (guint i = 0; i < query->groupings->len; i++)
        split_into_cells(query->groupings->pdata[i], query->cube->date, allowed);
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
    return true;
}
