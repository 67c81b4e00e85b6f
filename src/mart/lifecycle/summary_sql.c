#include "mart/lifecycle/summary_sql.h"

#include "base/sql.h"
#include "mart/part_sql.h"
#include "query/sql/expression.h"
#include "query/summary_plan.h"

static bool has_column(const SummaryShape *shape, size_t index)
{
    for (guint i = 0; i < shape->fields->len; i++)
        if (((const Field *)shape->fields->pdata[i])->column->index == index)
            return true;
    return false;
}

static LastingId column_id(const SummaryShape *shape, size_t index)
{
    return lasting_id_of_field(shape->cube, shape->cube->fields->pdata[index]);
}

static bool is_extreme(const Measure *figure)
{
    return figure->kind == MEASURE_MIN || figure->kind == MEASURE_MAX;
}

/* A column that is left out is never read. */
static void append_columns(GString *sql, const SummaryShape *shape, bool is_from_file)
{
    g_string_append(sql, "SELECT ");
    for (guint i = 0; i < shape->cube->columns->len; i++) {
        const Column *column = shape->cube->columns->pdata[i];
        SqlName name = sql_column(column, NULL);
        LastingId id = column_id(shape, i);
        g_string_append(sql, !has_column(shape, i) ? "NULL" : is_from_file ? id.text : name.text);
        sql_type(g_string_append(sql, "::"), column->type);
        g_string_append_printf(sql, " AS k%u, ", i);
    }
}

static void append_figure_of_row(GString *sql, const Measure *figure, guint index)
{
    g_autoptr(GString) passes = g_string_new(figure->where ? "" : "true");
    if (figure->where)
        sql_condition(passes, &DIALECT_DUCKDB, figure->where, NULL, NULL);
    g_autoptr(GString) value = g_string_new(figure->field ? "" : "1");
    if (figure->field)
        sql_field(value, &DIALECT_DUCKDB, figure->field);
    g_string_append_printf(
        sql, ", %s::TINYINT AS m%u, (%s AND %s IS NOT NULL)::TINYINT AS v%u, CASE WHEN %s THEN %s END AS f%u",
        passes->str, index, passes->str, value->str, index, passes->str,
        figure->kind == MEASURE_COUNT ? "NULL::BIGINT" : value->str, index);
}

void summary_sql_of_parts(GString *sql, const SummaryShape *shape, const GPtrArray *parts)
{
    append_columns(sql, shape, false);
    g_string_append(sql, "1::TINYINT AS n");
    for (guint i = 0; i < shape->figures->len; i++)
        append_figure_of_row(sql, shape->figures->pdata[i], i);
    parts_select_columns(parts, shape->cube, shape->cube->columns->len, g_string_append(sql, " FROM ("));
    sql_column_aliases(g_string_append_c(sql, ')'), shape->cube);
}

void summary_sql_of_file(GString *sql, const SummaryShape *shape, const char *path)
{
    append_columns(sql, shape, true);
    g_string_append(sql, "rows AS n");
    for (guint i = 0; i < shape->figures->len; i++) {
        LastingId id = lasting_id_of_figure(shape->cube, shape->figures->pdata[i]);
        g_string_append_printf(sql, ", %s_rows AS m%u, %s_values AS v%u, %s AS f%u", id.text, i, id.text, i,
                               id.text, i);
    }
    sql_parquet(g_string_append(sql, " FROM "), path);
}

static void append_merged(GString *sql, const Measure *figure, guint index)
{
    const char *extreme = figure->kind == MEASURE_MIN ? "min" : "max";
    Type type = figure->kind == MEASURE_COUNT ? (Type){.kind = TYPE_INTEGER} : figure->field->type;
    if (is_extreme(figure) && type.kind == TYPE_TEXT)
        g_string_append_printf(sql, "%s(CASE WHEN f%u IS NOT NULL THEN [lower(f%u), f%u] END)[2]", extreme,
                               index, index, index);
    else if (is_extreme(figure))
        g_string_append_printf(sql, "%s(f%u)", extreme, index);
    else if (type.kind == TYPE_FLOAT)
        g_string_append_printf(sql, "fsum(f%u)", index);
    else
        g_string_append_printf(sql, "sum(f%u)::DECIMAL(38, %d)", index, type.scale);
}

/* A group's least value of a column has the same band, month and so on as all its others. */
void summary_sql_write(GString *sql, const SummaryShape *shape, const char *select, const char *path)
{
    g_string_append(sql, "COPY (SELECT ");
    for (guint i = 0; i < shape->cube->columns->len; i++)
        if (has_column(shape, i))
            g_string_append_printf(sql, "min(k%u) AS %s, ", i, column_id(shape, i).text);
    g_string_append(sql, "sum(n)::BIGINT AS rows");
    for (guint i = 0; i < shape->figures->len; i++) {
        LastingId id = lasting_id_of_figure(shape->cube, shape->figures->pdata[i]);
        g_string_append_printf(sql, ", sum(m%u)::BIGINT AS %s_rows, sum(v%u)::BIGINT AS %s_values, ", i,
                               id.text, i, id.text);
        append_merged(sql, shape->figures->pdata[i], i);
        g_string_append_printf(sql, " AS %s", id.text);
    }
    g_string_append_printf(sql, " FROM (%s) GROUP BY ", select);
    for (guint i = 0; i < shape->fields->len; i++) {
        const Field *field = shape->fields->pdata[i];
        g_autofree char *column = g_strdup_printf("k%zu", field->column->index);
        sql_field_of(g_string_append(sql, i ? ", " : ""), &DIALECT_DUCKDB, field, column);
    }
    sql_text(g_string_append(sql, ") TO "), path);
    g_string_append(sql, " (FORMAT parquet, COMPRESSION zstd, WRITE_BLOOM_FILTER false, USE_TMP_FILE false)");
}

void summary_sql_describe(GString *sql, const SummaryShape *shape, const char *path)
{
    g_string_append(sql, "SELECT count(*) || ' '");
    for (guint i = 0; i < shape->figures->len; i++) {
        LastingId id = lasting_id_of_figure(shape->cube, shape->figures->pdata[i]);
        g_string_append_printf(sql, " || (count(*) FILTER (%s_rows <> %s_values) = 0)::INTEGER", id.text,
                               id.text);
    }
    sql_parquet(g_string_append(sql, " FROM "), path);
}
