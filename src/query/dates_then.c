/* A step moves the calendar days of a cell, not its loaded dates. That is why November at -1m is all of
 * October, though October is longer and 1 November may have no rows. */
#include "query/dates_then.h"

#include "query/date_rules.h"

/* The days that `where` allows, among those from which a step can matter. */
typedef struct {
    Date start;
    Date first, last; /* of the loaded dates */
    bool *allows;     /* from `start` to the day after `last` */
    bool is_open;     /* `where` sets no first day */
} Calendar;

typedef struct {
    Date start, end;
    bool is_one_day; /* before it was clipped to the loaded dates */
} Run;

/* Sets of other dates, with a bit for each OtherDate.index. */
typedef struct {
    uint32_t fields;
    uint32_t last, all; /* of measures, by what they read of a DatesThen */
} Uses;

static bool has(uint32_t set, size_t index)
{
    return set >> index & 1;
}

static void use(Uses *uses, const Field *field, const Measure *measure)
{
    if (field && field->at)
        uses->fields |= 1U << field->at->index;
    if (measure && measure->at && measure_reads_last_date(measure))
        uses->last |= 1U << measure->at->index;
    if (measure && measure->at && measure_reads_all_dates(measure))
        uses->all |= 1U << measure->at->index;
}

static void use_condition(Uses *uses, const Condition *condition)
{
    use(uses, condition->field, condition->measure);
    for (guint i = 0; condition->children && i < condition->children->len; i++)
        use_condition(uses, condition->children->pdata[i]);
}

static Uses uses_of_query(const Query *query)
{
    Uses uses = {0};
    use_condition(&uses, query->where);
    if (query->having)
        use_condition(&uses, query->having);
    for (guint i = 0; i < query->measures->len; i++)
        use(&uses, NULL, query->measures->pdata[i]);
    const Grouping *rows = query->groupings->pdata[0];
    for (guint i = 0; i < rows->fields->len; i++)
        use(&uses, rows->fields->pdata[i], NULL);
    for (guint i = 0; i < rows->order->len; i++)
        use(&uses, g_array_index(rows->order, OrderKey, i).field, NULL);
    return uses;
}

static Calendar calendar_of(const Query *query, const Condition *tests)
{
    const GArray *loaded = query->scope->loaded;
    Calendar calendar = {.first = g_array_index(loaded, Date, 0),
                         .last = g_array_index(loaded, Date, loaded->len - 1)};
    int reach = 0;
    for (guint i = 0; i < query->other_dates->len; i++) {
        const OtherDate *other = query->other_dates->pdata[i];
        reach = MAX(reach, other->days + 31 * other->months);
    }
    calendar.start = MAX(calendar.first - reach - 2, DATE_MIN);
    calendar.allows = g_new0(bool, calendar.last + 2 - calendar.start);
    for (Date day = calendar.start; day <= calendar.last + 1; day++)
        calendar.allows[day - calendar.start] = date_rules_allow(tests, day);
    calendar.is_open = date_rules_are_open(tests);
    return calendar;
}

static bool cell_allows(const Calendar *calendar, const DateFields *fields, Date member, Date day)
{
    return day >= calendar->start && calendar->allows[day - calendar->start] &&
           date_fields_same_cell(fields, member, day);
}

/* The longest runs of days that `where` allows in the cell that holds `member`. */
static GArray *runs_of_cell(const Calendar *calendar, const DateFields *fields, Date member)
{
    bool is_open = calendar->is_open && date_fields_same_period(fields, member, DATE_MIN);
    Date earliest = is_open ? calendar->first : calendar->start, day = member;
    while (day > earliest && date_fields_same_period(fields, member, day - 1))
        day--;
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
    for (; day <= calendar->last && date_fields_same_period(fields, member, day); day++) {
        if (!cell_allows(calendar, fields, member, day))
            continue;
        Run run = {.start = day};
        while (day < calendar->last && cell_allows(calendar, fields, member, day + 1))
            day++;
        run.end = day;
        run.is_one_day = !cell_allows(calendar, fields, member, day - 1) &&
                         !cell_allows(calendar, fields, member, day + 1);
        g_array_append_val(runs, run);
    }
    return runs;
}

static void append_if_later(GArray *dates, Date date)
{
    if (!dates->len || g_array_index(dates, Date, dates->len - 1) < date)
        g_array_append_val(dates, date);
}

static void append_stepped(GArray *dates, const OtherDate *step, const Run *run, CubeKind kind)
{
    Date date;
    if (run->is_one_day && kind == CUBE_SNAPSHOTS) {
        if (other_date_from(step, run->start, &date))
            append_if_later(dates, date);
        return;
    }
    guint end = dates_through(step->loaded, other_date_step(step, run->end));
    for (guint i = dates_through(step->loaded, other_date_step(step, run->start) - 1); i < end; i++)
        append_if_later(dates, g_array_index(step->loaded, Date, i));
}

static void dates_then_clear(DatesThen *then)
{
    g_array_unref(then->dates);
}

static void fill_cell(const Query *query, DateCell *cell, const Calendar *calendar, const DateFields *fields)
{
    Date last = cell->last;
    g_autoptr(GArray) runs = runs_of_cell(calendar, fields, last);
    cell->then = g_array_new(FALSE, FALSE, sizeof(DatesThen));
    g_array_set_clear_func(cell->then, (GDestroyNotify)dates_then_clear);
    for (guint i = 0; i < query->other_dates->len; i++) {
        const OtherDate *other = query->other_dates->pdata[i];
        DatesThen then = {.dates = g_array_new(FALSE, FALSE, sizeof(Date))};
        then.has_last = other_date_from(other, last, &then.last);
        if (!other->is_step)
            g_array_append_val(then.dates, other->date);
        for (guint r = 0; other->is_step && r < runs->len; r++)
            append_stepped(then.dates, other, &g_array_index(runs, Run, r), query->cube->kind);
        g_array_append_val(cell->then, then);
    }
}

static void add_read_dates(GArray *dates, const DateCell *cell, Uses uses)
{
    for (guint i = 0; i < cell->then->len; i++) {
        const DatesThen *then = &g_array_index(cell->then, DatesThen, i);
        if (has(uses.last, i) && then->has_last)
            g_array_append_val(dates, then->last);
        if (has(uses.all, i))
            g_array_append_vals(dates, then->dates->data, then->dates->len);
    }
}

static void date_measures(Query *query, const Condition *tests, Uses uses)
{
    Calendar calendar = calendar_of(query, tests);
    for (guint g = 0; g < query->groupings->len; g++) {
        const Grouping *grouping = query->groupings->pdata[g];
        DateFields fields = date_fields_of(grouping, query->cube);
        for (guint i = 0; i < grouping->cells->len; i++) {
            DateCell *cell = &g_array_index(grouping->cells, DateCell, i);
            fill_cell(query, cell, &calendar, &fields);
            add_read_dates(query->dates, cell, uses);
        }
        dates_sort_distinct(query->dates);
    }
    g_free(calendar.allows);
}

static void date_fields(Query *query, Uses uses)
{
    guint n_row_dates = query->dates->len;
    for (guint i = 0; i < query->other_dates->len; i++) {
        for (guint d = 0; has(uses.fields, i) && d < n_row_dates; d++) {
            Date then;
            if (other_date_from(query->other_dates->pdata[i], g_array_index(query->dates, Date, d), &then))
                g_array_append_val(query->dates, then);
        }
    }
    dates_sort_distinct(query->dates);
}

void dates_then_apply(Query *query, const Condition *tests)
{
    if (!query->other_dates->len || !query->dates->len)
        return;
    Uses uses = uses_of_query(query);
    if (uses.last || uses.all)
        date_measures(query, tests, uses);
    date_fields(query, uses);
}
