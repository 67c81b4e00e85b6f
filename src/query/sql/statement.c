/* A grouped statement has one reading of its groups on their own dates, and one for each other date at which
 * a measure is read. It merges them into `valued`: the groups that appear, with the measures as v0, v1, ...
 */
#include "query/sql/statement.h"

#include "model/per.h"
#include "query/sql/expression.h"
#include "query/sql/reading.h"
#include "query/sql/rows.h"

#include <inttypes.h>

/* DuckDB refuses a larger offset or limit, and no table has as many rows. */
#define LARGEST_CUT (INT64_C(1) << 60)

typedef struct {
    const Query *query;
    const Grouping *grouping;
    const SqlTarget *target;
    const Condition *having; /* NULL in totals */
    GPtrArray *measures;     /* the result's, then others that are tested */
    GString *sql;
} Statement;

/* It also adds the measure to the statement's. */
static void write_measure_name(GString *sql, const Measure *measure, void *measures)
{
    g_string_append_printf(sql, "v%u", sql_number_in(measures, measure));
}

static void append_readings(const Statement *statement)
{
    g_autoptr(GPtrArray) dates = g_ptr_array_new();
    if (!statement->query->measures->len)
        g_ptr_array_add(dates, NULL);
    for (guint i = 0; i < statement->measures->len; i++)
        sql_number_in(dates, ((const Measure *)statement->measures->pdata[i])->at);

    GString *sql = statement->sql;
    bool by_name = statement->target->dialect->unites_by_name;
    g_auto(GStrv) names = sql_group_columns(statement->grouping);
    g_autofree char *groups = g_strjoinv(", ", names);
    if (dates->len > 1) {
        g_string_append_printf(sql, "SELECT %s, ", groups);
        for (guint i = 0; i < statement->measures->len; i++) {
            g_string_append_printf(sql, "any_value(v%u) AS v%u, ", i, i);
            if (measure_per(statement->measures->pdata[i]))
                g_string_append_printf(sql, "bool_or(m%u) AS m%u, ", i, i);
        }
        g_string_append(sql, "bool_or(appears) AS appears FROM (");
    }
    for (guint i = 0; i < dates->len; i++) {
        if (i)
            g_string_append(sql, by_name ? "\nUNION ALL BY NAME " : "\nUNION ALL ");
        /* Trino does not take a WITH as an operand of UNION. */
        g_string_append(sql, by_name ? "(" : "SELECT * FROM (");
        sql_reading(sql, statement->query, statement->grouping, statement->measures, dates->pdata[i],
                    statement->target);
        g_string_append_c(sql, ')');
    }
    if (dates->len > 1)
        g_string_append_printf(sql, ") GROUP BY %s", groups);
}

static void append_unloaded(const Statement *statement, const Measure *measure)
{
    GString *sql = statement->sql;
    bool reads_last = measure_reads_last_date(measure), reads_all = measure_reads_all_dates(measure);
    g_string_append(sql, " WHEN cell IN (-1");
    for (guint i = 0; i < statement->grouping->cells->len; i++) {
        const DateCell *cell = &g_array_index(statement->grouping->cells, DateCell, i);
        const DatesThen *then = &g_array_index(cell->then, DatesThen, measure->at->index);
        if ((reads_last && !then->has_last) || (reads_all && !then->dates->len))
            g_string_append_printf(sql, ", %u", i);
    }
    g_string_append_printf(sql, ") THEN %d", VALUE_UNLOADED);
}

static void append_valued(const Statement *statement)
{
    GString *sql = statement->sql;
    const char *with = statement->target->with;
    g_string_append_printf(sql, "WITH %s%svalued AS (SELECT *", with ? with : "", with ? ",\n" : "");
    for (guint i = 0; i < statement->measures->len; i++) {
        const Measure *measure = statement->measures->pdata[i];
        if (!sql_measure_has_state(measure))
            continue;
        g_string_append(sql, ", CASE");
        if (measure->at)
            append_unloaded(statement, measure);
        if (measure_per(measure))
            g_string_append_printf(sql, " WHEN m%u THEN %d", i, VALUE_MIXED);
        g_string_append_printf(sql, " ELSE %d END AS v%u" SQL_STATE_SUFFIX, VALUE_SET, i);
    }
    g_string_append(sql, " FROM (");
    append_readings(statement);
    g_string_append(sql, ") WHERE appears)\n");
}

static void append_listed(const Statement *statement)
{
    const GArray *cells = statement->grouping->cells;
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(Date));
    g_string_append(statement->sql, " FROM (");
    sql_rows(statement->sql, statement->query, cells->len ? g_array_index(cells, DateCell, 0).dates : none,
             statement->target);
    g_string_append_c(statement->sql, ')');
}

/* Of a field or, if that is NULL, a measure. */
static void append_value(const Statement *statement, GString *sql, const Field *field, const Measure *measure)
{
    guint index;
    if (!field)
        write_measure_name(sql, measure, statement->measures);
    else if (!statement->query->is_list && g_ptr_array_find(statement->grouping->fields, field, &index))
        g_string_append_printf(sql, "g%u", index);
    else
        sql_field(sql, statement->target->dialect, field);
}

static void append_state(const Statement *statement, GString *sql, const Field *field, const Measure *measure)
{
    sql_state_of(sql, field, measure, write_measure_name, statement->measures);
}

static void append_columns(const Statement *statement,
                           void (*append)(const Statement *, GString *, const Field *, const Measure *))
{
    const GPtrArray *fields = statement->grouping->fields, *measures = statement->query->measures;
    for (guint i = 0; i < fields->len + measures->len; i++) {
        size_t start = g_string_append(statement->sql, ", ")->len;
        if (i < fields->len)
            append(statement, statement->sql, fields->pdata[i], NULL);
        else
            append(statement, statement->sql, NULL, measures->pdata[i - fields->len]);
        sql_wrap(statement->sql, start, statement->target->dialect->shown);
    }
}

static void append_order(const Statement *statement)
{
    GString *sql = statement->sql;
    for (guint i = 0; i < statement->grouping->order->len; i++) {
        const OrderKey *key = &g_array_index(statement->grouping->order, OrderKey, i);
        g_string_append(sql, i ? ", " : " ORDER BY ");
        if (key->field ? key->field->at != NULL : sql_measure_has_state(key->measure)) {
            append_state(statement, sql, key->field, key->measure);
            g_string_append(sql, ", ");
        }
        g_autoptr(GString) expression = g_string_new(NULL);
        append_value(statement, expression, key->field, key->measure);
        sql_order(sql, expression->str, key->field ? key->field->type : key->measure->type, key->descending);
    }
}

bool sql_statement_has_states(const Query *query)
{
    bool has = query->other_dates->len > 0;
    for (guint i = 0; i < query->measures->len; i++)
        has |= sql_measure_has_state(query->measures->pdata[i]);
    return has;
}

static void append_select(const Statement *statement, bool only_count)
{
    GString *sql = statement->sql;
    bool is_list = statement->query->is_list;
    /* First, as it may name more measures. */
    g_autoptr(GString) having = g_string_new(NULL);
    if (statement->having)
        sql_condition(g_string_append(having, " WHERE "), statement->target->dialect, statement->having,
                      write_measure_name, statement->measures);
    if (!is_list)
        append_valued(statement);
    else if (statement->target->with)
        g_string_append_printf(sql, "WITH %s\n", statement->target->with);
    if (only_count) {
        g_string_append(sql, "SELECT count(*)");
    } else {
        g_string_append(sql, is_list ? "SELECT CAST(NULL AS BIGINT)" : "SELECT count(*) OVER ()");
        append_columns(statement, append_value);
        if (sql_statement_has_states(statement->query))
            append_columns(statement, append_state);
    }
    if (is_list)
        append_listed(statement);
    else
        g_string_append_printf(sql, " FROM valued%s", having->str);
    if (!only_count)
        append_order(statement);
}

static GString *write_statement(const Query *query, size_t table, const SqlTarget *target, bool only_count)
{
    g_autoptr(GPtrArray) measures = g_ptr_array_copy(query->measures, NULL, NULL);
    Statement statement = {.query = query,
                           .grouping = query->groupings->pdata[table],
                           .target = target,
                           .having = table == 0 ? query->having : NULL,
                           .measures = measures,
                           .sql = g_string_new(NULL)};
    append_select(&statement, only_count);
    return statement.sql;
}

char *sql_statement_rows(const Query *query, size_t table, const SqlTarget *target)
{
    GString *sql = write_statement(query, table, target, false);
    int64_t offset = MIN(query->offset, LARGEST_CUT);
    if (table == 0 && offset)
        g_string_append_printf(sql, " OFFSET %" PRId64, offset);
    if (table == 0 && query->limit < LARGEST_CUT && offset + query->limit <= target->dialect->most_kept)
        g_string_append_printf(sql, " LIMIT %" PRId64, query->limit);
    return g_string_free(sql, FALSE);
}

char *sql_statement_count(const Query *query, const SqlTarget *target)
{
    return g_string_free(write_statement(query, 0, target, true), FALSE);
}
