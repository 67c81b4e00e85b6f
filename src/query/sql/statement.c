/* A grouped statement is built in steps, each a named subquery:
 *
 *   facts    the rows that pass `where`, with the grouping's fields as g0, g1, ...
 *   pooled   one row per group, with the parts that read its last date or all its dates
 *   folded   one row per group, with the parts that are computed on each date and then folded
 *   valued   the groups that appear, with the measures as v0, v1, ...
 *
 * A part, named p0, p1, ..., is a measure with a rule of its own for dates. Other measures are formulas of
 * parts. */
#include "query/sql/statement.h"

#include "base/sql.h"
#include "query/sql/expression.h"

#include <inttypes.h>

/* DuckDB refuses a larger offset or limit, and no table has as many rows. */
#define LARGEST_CUT (INT64_C(1) << 60)

typedef struct {
    const Query *query;
    const Grouping *grouping;
    const RowSource *source;
    const Condition *having; /* NULL in totals */
    GPtrArray *measures;     /* the result's, then others that are tested or sorted on */
    GPtrArray *parts;
    bool has_folds;
    bool reads_all_dates; /* else only the last of each cell */
    bool needs_last_date; /* a group appears only if it has rows on its last date */
    GString *sql;
} Statement;

static guint index_of(GPtrArray *set, const void *item)
{
    guint index;
    if (g_ptr_array_find(set, item, &index))
        return index;
    g_ptr_array_add(set, (void *)item);
    return set->len - 1;
}

static bool is_fold(const Measure *measure)
{
    return measure->over_time >= OVER_TIME_SUM;
}

/* These two also add what they name to the statement's sets. */
static void write_from_parts(GString *sql, const Measure *measure, void *statement)
{
    if (measure->over_time == OVER_TIME_OPERANDS)
        sql_formula(sql, measure->formula, write_from_parts, statement);
    else
        g_string_append_printf(sql, "p%u", index_of(((Statement *)statement)->parts, measure));
}

static void write_measure_name(GString *sql, const Measure *measure, void *statement)
{
    g_string_append_printf(sql, "v%u", index_of(((Statement *)statement)->measures, measure));
}

static bool all_read_last_date(const GPtrArray *parts)
{
    for (guint i = 0; i < parts->len; i++)
        if (((const Measure *)parts->pdata[i])->over_time != OVER_TIME_LAST)
            return false;
    return true;
}

static void find_parts(Statement *statement)
{
    const Query *query = statement->query;
    g_autoptr(GString) unused = g_string_new(NULL);
    for (guint i = 0; i < query->measures->len; i++) {
        write_measure_name(unused, query->measures->pdata[i], statement);
        write_from_parts(unused, query->measures->pdata[i], statement);
    }
    statement->needs_last_date =
        query->measures->len ? all_read_last_date(statement->parts) : query->members == OVER_TIME_LAST;

    if (statement->having)
        sql_condition(unused, statement->having, write_measure_name, statement);
    for (guint i = 0; i < statement->grouping->order->len; i++) {
        const OrderKey *key = &g_array_index(statement->grouping->order, OrderKey, i);
        if (key->measure)
            write_measure_name(unused, key->measure, statement);
    }
    for (guint i = 0; i < statement->measures->len; i++)
        write_from_parts(unused, statement->measures->pdata[i], statement);

    statement->reads_all_dates =
        query->is_list || !statement->needs_last_date || !all_read_last_date(statement->parts);
    for (guint i = 0; i < statement->parts->len; i++)
        statement->has_folds |= is_fold(statement->parts->pdata[i]);
}

/* FROM and WHERE for the rows that the query allows. */
static void append_allowed_rows(const Statement *statement)
{
    g_autoptr(GArray) dates = g_array_new(FALSE, FALSE, sizeof(Date));
    for (guint i = 0; i < statement->grouping->cells->len; i++) {
        const GArray *cell = g_array_index(statement->grouping->cells, DateCell, i).dates;
        guint first = statement->reads_all_dates ? 0 : cell->len - 1;
        g_array_append_vals(dates, &g_array_index(cell, Date, first), cell->len - first);
    }
    g_array_sort(dates, date_compare);

    GString *sql = statement->sql;
    const CubeModel *cube = statement->query->cube;
    g_string_append(sql, " FROM (");
    statement->source->select(cube, (const Date *)dates->data, dates->len, sql, statement->source->data);
    g_string_append_c(sql, ')');
    sql_column_aliases(sql, cube);
    g_string_append(sql, " WHERE ");
    sql_condition(sql, statement->query->where, NULL, NULL);
}

/* For each allowed date: whether it closes its cell, and how many dates the cell has. */
static void append_calendar(const Statement *statement)
{
    GString *sql = statement->sql;
    g_string_append(sql, "calendar(day, is_last, n_days) AS (VALUES (NULL::DATE, false, 0)");
    for (guint i = 0; i < statement->grouping->cells->len; i++) {
        const GArray *cell = g_array_index(statement->grouping->cells, DateCell, i).dates;
        for (guint d = 0; d < cell->len; d++) {
            g_string_append(sql, ", (");
            sql_value(sql, (Type){.kind = TYPE_DATE}, &VALUE_NUMBER(g_array_index(cell, Date, d)));
            g_string_append_printf(sql, ", %s, %u)", d + 1 == cell->len ? "true" : "false", cell->len);
        }
    }
    g_string_append(sql, "),\n");
}

static void append_facts(const Statement *statement)
{
    GString *sql = statement->sql;
    if (statement->reads_all_dates)
        append_calendar(statement);
    g_string_append(sql, "facts AS NOT MATERIALIZED (SELECT * FROM (SELECT *");
    for (guint i = 0; i < statement->grouping->fields->len; i++) {
        g_string_append(sql, ", ");
        sql_field(sql, statement->grouping->fields->pdata[i]);
        g_string_append_printf(sql, " AS g%u", i);
    }
    append_allowed_rows(statement);
    g_string_append_c(sql, ')');
    if (statement->reads_all_dates)
        g_string_append_printf(sql, " JOIN calendar ON day = c%zu", statement->query->cube->date->index);
    g_string_append(sql, "),\n");
}

/* Each name is followed by a comma. */
static void append_groups(const Statement *statement, const char *table)
{
    for (guint i = 0; i < statement->grouping->fields->len; i++)
        g_string_append_printf(statement->sql, "%sg%u, ", table, i);
}

static void append_pooled(const Statement *statement)
{
    GString *sql = statement->sql;
    const char *has_last = statement->reads_all_dates ? "bool_or(is_last)" : "true";
    g_string_append(sql, "pooled AS (SELECT ");
    append_groups(statement, "");
    for (guint i = 0; i < statement->parts->len; i++) {
        const Measure *part = statement->parts->pdata[i];
        if (is_fold(part))
            continue;
        bool is_scoped = statement->reads_all_dates && part->over_time == OVER_TIME_LAST;
        g_string_append_printf(sql, "CASE WHEN %s THEN ", is_scoped ? has_last : "true");
        sql_aggregate(sql, part, is_scoped ? "is_last" : NULL);
        g_string_append_printf(sql, " END AS p%u, ", i);
    }
    g_string_append_printf(sql, "count(*) > 0 AND %s AS appears FROM facts GROUP BY ",
                           statement->needs_last_date ? has_last : "true");
    append_groups(statement, "");
    g_string_append(sql, "()),\n");
}

static void append_folded(const Statement *statement)
{
    GString *sql = statement->sql;
    g_autoptr(GString) daily = g_string_new(NULL);
    g_string_append(sql, "folded AS (SELECT ");
    append_groups(statement, "");
    for (guint i = 0; i < statement->parts->len; i++) {
        const Measure *part = statement->parts->pdata[i];
        if (!is_fold(part))
            continue;
        g_autofree char *name = g_strdup_printf("d%u", i);
        sql_aggregate(daily, part, NULL);
        g_string_append_printf(daily, " AS %s, ", name);
        sql_fold(sql, part, name);
        g_string_append_printf(sql, " AS p%u, ", i);
    }
    g_string_append_printf(sql, "FROM (SELECT %s", daily->str);
    append_groups(statement, "");
    g_string_append(sql, "day, n_days FROM facts GROUP BY ");
    append_groups(statement, "");
    g_string_append(sql, "day, n_days) GROUP BY ");
    append_groups(statement, "");
    g_string_append(sql, "()),\n");
}

static void append_valued(Statement *statement)
{
    GString *sql = statement->sql;
    g_string_append(sql, "valued AS (SELECT ");
    append_groups(statement, "pooled.");
    for (guint i = 0; i < statement->measures->len; i++) {
        write_from_parts(sql, statement->measures->pdata[i], statement);
        g_string_append_printf(sql, " AS v%u, ", i);
    }
    g_string_append(sql, "appears FROM pooled");
    if (statement->has_folds) {
        g_string_append(sql, " JOIN folded ON true");
        for (guint i = 0; i < statement->grouping->fields->len; i++)
            g_string_append_printf(sql, " AND pooled.g%u IS NOT DISTINCT FROM folded.g%u", i, i);
    }
    g_string_append(sql, " WHERE appears)\n");
}

static void append_field(const Statement *statement, GString *sql, const Field *field)
{
    guint index;
    if (!statement->query->is_list && g_ptr_array_find(statement->grouping->fields, field, &index))
        g_string_append_printf(sql, "g%u", index);
    else
        sql_field(sql, field);
}

static void append_columns(Statement *statement)
{
    for (guint i = 0; i < statement->grouping->fields->len; i++) {
        append_field(statement, statement->sql, statement->grouping->fields->pdata[i]);
        g_string_append(statement->sql, ", ");
    }
    for (guint i = 0; i < statement->query->measures->len; i++) {
        write_measure_name(statement->sql, statement->query->measures->pdata[i], statement);
        g_string_append(statement->sql, ", ");
    }
    g_string_append(statement->sql, statement->query->is_list ? "NULL::BIGINT" : "count(*) OVER ()");
}

static void append_order(Statement *statement)
{
    for (guint i = 0; i < statement->grouping->order->len; i++) {
        const OrderKey *key = &g_array_index(statement->grouping->order, OrderKey, i);
        g_autoptr(GString) expression = g_string_new(NULL);
        if (key->field)
            append_field(statement, expression, key->field);
        else
            write_measure_name(expression, key->measure, statement);
        g_string_append(statement->sql, i ? ", " : " ORDER BY ");
        sql_order(statement->sql, expression->str, key->field ? key->field->type : key->measure->type,
                  key->descending);
    }
}

static void append_select(Statement *statement, bool only_count)
{
    GString *sql = statement->sql;
    if (!statement->query->is_list) {
        g_string_append(sql, "WITH ");
        append_facts(statement);
        append_pooled(statement);
        if (statement->has_folds)
            append_folded(statement);
        append_valued(statement);
    }
    g_string_append(sql, "SELECT ");
    if (only_count)
        g_string_append(sql, "count(*)");
    else
        append_columns(statement);
    if (statement->query->is_list)
        append_allowed_rows(statement);
    else
        g_string_append(sql, " FROM valued");
    if (statement->having) {
        g_string_append(sql, " WHERE ");
        sql_condition(sql, statement->having, write_measure_name, statement);
    }
    if (!only_count)
        append_order(statement);
}

static GString *write_statement(const Query *query, size_t table, const RowSource *source, bool only_count)
{
    g_autoptr(GPtrArray) measures = g_ptr_array_new();
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    Statement statement = {.query = query,
                           .grouping = query->groupings->pdata[table],
                           .source = source,
                           .having = table == 0 && !query->is_list ? query->having : NULL,
                           .measures = measures,
                           .parts = parts,
                           .sql = g_string_new(NULL)};
    find_parts(&statement);
    append_select(&statement, only_count);
    return statement.sql;
}

char *sql_statement_rows(const Query *query, size_t table, const RowSource *source)
{
    GString *sql = write_statement(query, table, source, false);
    if (table == 0 && query->limit < LARGEST_CUT)
        g_string_append_printf(sql, " LIMIT %" PRId64, query->limit);
    if (table == 0 && query->offset)
        g_string_append_printf(sql, " OFFSET %" PRId64, MIN(query->offset, LARGEST_CUT));
    return g_string_free(sql, FALSE);
}

char *sql_statement_count(const Query *query, const RowSource *source)
{
    return g_string_free(write_statement(query, 0, source, true), FALSE);
}
