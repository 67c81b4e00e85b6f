/* A reading is built in steps, each a named subquery:
 *
 *   calendar  the dates that each cell reads. At another date, two cells may read the same one
 *   facts     the rows that pass `where`, once for each cell that reads them, with the grouping's fields
 *   pooled    one row per group, with the parts that read its last date or all its dates
 *   folded    one row per group, with the parts that are computed on each date and then folded
 *
 * A part, named p0, p1, ..., is a measure with a rule of its own for dates. Other measures are formulas of
 * parts. A measure with a `per` also has the bounds of its units in `pooled`, and m0, m1, ... say if it is
 * mixed. */
#include "query/sql/reading.h"

#include "model/per.h"
#include "query/date_rules.h"
#include "query/sql/expression.h"
#include "query/sql/rows.h"

typedef struct {
    bool last, all;
} Reads;

typedef struct {
    const Query *query;
    const Grouping *grouping;
    const OtherDate *at;
    const SqlDialect *dialect;
    const char *groups; /* the group columns, with commas between */
    GPtrArray *parts;
    GPtrArray *bounded; /* the measures whose units are needed */
    GArray *calendar;   /* its cells, for SqlDialect.constants */
    Reads reads;
    Reads appears_on; /* a group appears if it has rows on these dates */
    GString *sql;
} Reading;

static bool is_fold(const Measure *measure)
{
    return measure->over_time >= OVER_TIME_SUM;
}

/* It also adds what it names to the parts. */
static void write_from_parts(GString *sql, const Measure *measure, void *data)
{
    const Reading *reading = data;
    if (measure->over_time == OVER_TIME_OPERANDS)
        sql_formula(sql, reading->dialect, measure->formula, write_from_parts, data);
    else
        g_string_append_printf(sql, "p%u", sql_number_in(reading->parts, measure));
}

static void add_reads(Reads *reads, const Measure *measure)
{
    reads->all |= measure_reads_all_dates(measure);
    reads->last |= measure_reads_last_date(measure);
}

static void append_measure(Reading *reading, const Measure *measure, guint index, GString *columns)
{
    const Measure *plain = measure->of ? measure->of : measure;
    if (!measure_per(plain)) {
        if (measure_is_unit(measure))
            g_string_append(columns, "CAST(NULL AS VARCHAR)");
        else
            write_from_parts(columns, plain, reading);
        g_string_append_printf(columns, " AS v%u, ", index);
        return;
    }
    guint bounds = sql_number_in(reading->bounded, plain);
    g_autofree char *least = g_strdup_printf("least%u", bounds);
    g_string_append_printf(columns, "CASE WHEN %s <> greatest%u THEN NULL ELSE ", least, bounds);
    if (measure_is_unit(measure))
        sql_unit_spelled(columns, least);
    else
        write_from_parts(columns, plain, reading);
    g_string_append_printf(columns, " END AS v%u, %s <> greatest%u AS m%u, ", index, least, bounds, index);
}

/* Writes the measures' columns, and so finds what they need. */
static void plan(Reading *reading, const GPtrArray *measures, GString *columns)
{
    const Query *query = reading->query;
    if (!query->measures->len && !reading->at)
        reading->reads = reading->appears_on =
            (Reads){query->members == OVER_TIME_LAST, query->members == OVER_TIME_POOL};
    for (guint i = 0; i < measures->len; i++) {
        const Measure *measure = measures->pdata[i];
        if (measure->at != reading->at) {
            if (!reading->dialect->unites_by_name)
                g_string_append_printf(columns, "NULL AS v%u, ", i);
            if (!reading->dialect->unites_by_name && measure_per(measure))
                g_string_append_printf(columns, "CAST(NULL AS BOOLEAN) AS m%u, ", i);
            continue;
        }
        add_reads(&reading->reads, measure);
        if (i < query->measures->len)
            add_reads(&reading->appears_on, measure);
        append_measure(reading, measure, i, columns);
    }
}

static const TypeKind calendar_kinds[] = {TYPE_DATE,    TYPE_INTEGER, TYPE_BOOLEAN,
                                          TYPE_BOOLEAN, TYPE_INTEGER, TYPE_DATE};

static void append_day(const Reading *reading, guint cell, Date day, bool is_last, guint n_days)
{
    const GArray *own = g_array_index(reading->grouping->cells, DateCell, cell).dates;
    int32_t row[] = {day, (int32_t)cell, is_last, n_days > 0, (int32_t)n_days, g_array_index(own, Date, 0)};
    g_array_append_vals(reading->calendar, row, G_N_ELEMENTS(row));
}

static void append_cell(const Reading *reading, guint index, GArray *dates)
{
    const DateCell *cell = &g_array_index(reading->grouping->cells, DateCell, index);
    DatesThen read = date_cell_at(cell, reading->at);
    bool lacks_last = reading->reads.last && read.has_last;
    for (guint i = 0; reading->reads.all && i < read.dates->len; i++) {
        Date day = g_array_index(read.dates, Date, i);
        bool is_last = lacks_last && day == read.last;
        append_day(reading, index, day, is_last, read.dates->len);
        g_array_append_val(dates, day);
        lacks_last &= !is_last;
    }
    if (lacks_last) {
        append_day(reading, index, read.last, true, 0);
        g_array_append_val(dates, read.last);
    }
}

static void append_facts(const Reading *reading, const SqlTarget *target)
{
    GString *sql = reading->sql;
    const Column *date = reading->query->cube->date;
    g_autoptr(GArray) dates = g_array_new(FALSE, FALSE, sizeof(Date));
    for (guint i = 0; i < reading->grouping->cells->len; i++)
        append_cell(reading, i, dates);
    g_string_append(sql, "calendar(day, cell, is_last, is_pooled, n_days, own_day) AS (");
    reading->dialect->constants(sql, calendar_kinds, G_N_ELEMENTS(calendar_kinds), reading->calendar);

    g_string_append_printf(sql, "),\nfacts AS %s(SELECT *", reading->dialect->inlined);
    for (guint i = 0; i < reading->grouping->fields->len; i++) {
        const Field *field = reading->grouping->fields->pdata[i];
        g_string_append(sql, ", ");
        if (field->column == date && !field->at)
            sql_field_of(sql, reading->dialect, field, "own_day");
        else
            sql_field(sql, reading->dialect, field);
        g_string_append_printf(sql, " AS g%u", i);
    }
    sql_rows(g_string_append(sql, " FROM ("), reading->query, dates, target);
    g_string_append_printf(sql, ") JOIN calendar ON day = %s),\n", sql_column(date, NULL).text);
}

static void append_pooled(const Reading *reading)
{
    GString *sql = reading->sql;
    g_string_append_printf(sql, "pooled AS (SELECT %s, ", reading->groups);
    for (guint i = 0; i < reading->parts->len; i++) {
        const Measure *part = reading->parts->pdata[i];
        if (is_fold(part))
            continue;
        const char *scope = part->over_time == OVER_TIME_LAST ? "is_last" : "is_pooled";
        g_string_append_printf(sql, "CASE WHEN bool_or(%s) THEN ", scope);
        sql_aggregate(sql, reading->dialect, part, reading->reads.last && reading->reads.all ? scope : NULL);
        g_string_append_printf(sql, " END AS p%u, ", i);
    }
    for (guint i = 0; i < reading->bounded->len; i++) {
        sql_unit_bound(sql, reading->dialect, reading->bounded->pdata[i], true);
        g_string_append_printf(sql, " AS least%u, ", i);
        sql_unit_bound(sql, reading->dialect, reading->bounded->pdata[i], false);
        g_string_append_printf(sql, " AS greatest%u, ", i);
    }
    g_string_append_printf(sql, "bool_or(%s OR %s) AS appears FROM facts GROUP BY %s)",
                           reading->appears_on.last ? "is_last" : "false",
                           reading->appears_on.all ? "is_pooled" : "false", reading->groups);
}

/* Returns false, and appends nothing, if no part is a fold. */
static bool append_folded(const Reading *reading)
{
    g_autoptr(GString) daily = g_string_new(NULL);
    g_autoptr(GString) folds = g_string_new(NULL);
    for (guint i = 0; i < reading->parts->len; i++) {
        const Measure *part = reading->parts->pdata[i];
        if (!is_fold(part))
            continue;
        g_autofree char *name = g_strdup_printf("d%u", i);
        sql_aggregate(daily, reading->dialect, part, NULL);
        g_string_append_printf(daily, " AS %s, ", name);
        sql_fold(folds, reading->dialect, part, name);
        g_string_append_printf(folds, " AS p%u, ", i);
    }
    const char *groups = reading->groups;
    if (folds->len)
        g_string_append_printf(reading->sql,
                               ",\nfolded AS (SELECT %s%s FROM (SELECT %s%s, day, n_days FROM facts "
                               "WHERE is_pooled GROUP BY %s, day, n_days) GROUP BY %s)",
                               folds->str, groups, daily->str, groups, groups, groups);
    return folds->len > 0;
}

/* Of the group columns, only the fields can be blank. */
static void append_same_group(const Reading *reading, char **names)
{
    guint n_fields = 0;
    for (char **name = names; *name; name++) {
        g_autofree char *pooled = g_strconcat("pooled.", *name, NULL);
        g_autofree char *folded = g_strconcat("folded.", *name, NULL);
        g_string_append(reading->sql, " AND ");
        if (**name == 'g') {
            const Field *field = reading->grouping->fields->pdata[n_fields++];
            reading->dialect->same(reading->sql, field->type, pooled, folded);
        } else {
            g_string_append_printf(reading->sql, "%s = %s", pooled, folded);
        }
    }
}

GStrv sql_group_columns(const Grouping *grouping)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (guint i = 0; i < grouping->fields->len; i++) {
        const OtherDate *at = ((const Field *)grouping->fields->pdata[i])->at;
        g_ptr_array_add(names, g_strdup_printf("g%u", i));
        if (at && !g_ptr_array_find_with_equal_func(names, sql_state(at).text, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(sql_state(at).text));
    }
    g_ptr_array_add(names, g_strdup("cell"));
    return (GStrv)g_ptr_array_free(names, FALSE);
}

void sql_reading(GString *sql, const Query *query, const Grouping *grouping, const GPtrArray *measures,
                 const OtherDate *at, const SqlTarget *target)
{
    g_auto(GStrv) names = sql_group_columns(grouping);
    g_autofree char *groups = g_strjoinv(", ", names);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_autoptr(GPtrArray) bounded = g_ptr_array_new();
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GArray) calendar = g_array_new(FALSE, FALSE, sizeof(int32_t));
    Reading reading = {.query = query,
                       .grouping = grouping,
                       .at = at,
                       .dialect = target->dialect,
                       .groups = groups,
                       .parts = parts,
                       .bounded = bounded,
                       .calendar = calendar,
                       .sql = sql};
    plan(&reading, measures, columns);

    g_string_append(sql, "WITH ");
    append_facts(&reading, target);
    append_pooled(&reading);
    bool has_folds = append_folded(&reading);
    g_string_append(sql, "\nSELECT ");
    for (char **name = names; *name; name++)
        g_string_append_printf(sql, "pooled.%s, ", *name);
    g_string_append_printf(sql, "%sappears FROM pooled%s", columns->str,
                           has_folds ? " LEFT JOIN folded ON true" : "");
    if (has_folds)
        append_same_group(&reading, names);
}
