#include "mart/job/checks.h"

#include "base/sql.h"
#include "mart/feed/typing.h"
#include "mart/job/movements.h"
#include "mart/job/segments.h"
#include "mart/part_sql.h"
#include "model/check.h"
#include "query/sql/expression.h"

enum {
    MOST_VALUES_SHOWN = 6
};

/* Rows that are carried from a loaded date passed there, or were accepted. */
static GPtrArray *parts_to_test(const Job *job, const GPtrArray *parts)
{
    GPtrArray *tested = parts_new();
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        g_autoptr(GPtrArray) originals = job_stored(job, part->carried_from);
        if (originals->len == 0)
            g_ptr_array_add(tested, part_ref(part));
    }
    return tested;
}

static void collect_tested(const Condition *condition, GPtrArray *columns)
{
    if (condition->field && columns->len < MOST_VALUES_SHOWN)
        sql_number_in(columns, condition->field->column);
    for (guint i = 0; condition->children && i < condition->children->len; i++)
        collect_tested(condition->children->pdata[i], columns);
}

/* An expression such as: balance -5.00, branch blank. */
static void append_values(GString *sql, const Check *check)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    collect_tested(check->every_row, columns);
    g_string_append(sql, "concat_ws(', ', NULL");
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        const char *quote = column->type.kind == TYPE_TEXT ? "\"" : "";
        sql_text(g_string_append(sql, ", "), column->name);
        g_string_append_printf(sql, " || ' ' || coalesce('%s' || left(%s::VARCHAR, 60) || '%s', 'blank')",
                               quote, sql_column(column, NULL).text, quote);
    }
    g_string_append_c(sql, ')');
}

/* Rows of: the line, the key, and the values that were tested. */
static GPtrArray *find_failing(Job *job, const Check *check, Part *part, guint most, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT " LINE_COLUMN "::VARCHAR, \"row key\", ");
    append_values(sql, check);
    g_string_append(sql, " FROM (SELECT " LINE_COLUMN ", ");
    typing_append_key(sql, job->key);
    g_string_append(sql, " AS \"row key\"");
    for (guint i = 0; i < job->cube->columns->len; i++) {
        const Column *column = job->cube->columns->pdata[i];
        sql_name(g_string_append(sql, ", "), column->name);
        g_string_append_printf(sql, " AS %s", sql_column(column, NULL).text);
    }
    part_select_lined(part, job->cube, g_string_append(sql, " FROM ("));
    sql_condition(g_string_append(sql, ")) WHERE NOT "), &DIALECT_DUCKDB, check->every_row, NULL, NULL);
    g_string_append_printf(sql, " ORDER BY " LINE_COLUMN ", 2, 3 LIMIT %u", most);
    return loader_ask_rows(job->loader, sql->str, error);
}

static bool add_cases(Job *job, const Check *check, const GPtrArray *parts, Faults *failed, GError **error)
{
    for (guint i = 0, shown = 0; i < parts->len && shown < CASES_SHOWN; i++) {
        Part *part = parts->pdata[i];
        g_autoptr(GPtrArray) rows = find_failing(job, check, part, CASES_SHOWN - shown, error);
        if (!rows)
            return false;
        for (guint k = 0; k < rows->len; k++, shown++) {
            char **row = rows->pdata[k];
            g_autoptr(GString) line = g_string_new(NULL);
            input_append_place(line, part->input, g_ascii_strtoll(row[0], NULL, 10));
            g_string_append_printf(line, "%s%s: %s", *row[1] ? ", key " : "", row[1], row[2]);
            faults_add_case(failed, line->str);
        }
    }
    return true;
}

/* One row: for each check, how many rows fail it. */
static GPtrArray *count_failing(Job *job, const GPtrArray *checks, const GPtrArray *parts, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT ");
    for (guint i = 0; i < checks->len; i++) {
        g_string_append(sql, "(count(*) FILTER (WHERE NOT ");
        sql_condition(sql, &DIALECT_DUCKDB, ((const Check *)checks->pdata[i])->every_row, NULL, NULL);
        g_string_append(sql, "))::VARCHAR, ");
    }
    parts_select_columns(parts, job->cube, job->cube->columns->len, g_string_append(sql, "FROM ("));
    sql_column_aliases(g_string_append_c(sql, ')'), job->cube);
    return loader_ask_rows(job->loader, sql->str, error);
}

static bool judge_rows(Job *job, Date date, const GPtrArray *after, Faults *failed, GError **error)
{
    g_autoptr(GPtrArray) checks = g_ptr_array_new();
    for (guint i = 0; i < job->cube->checks->len; i++)
        if (((const Check *)job->cube->checks->pdata[i])->every_row)
            g_ptr_array_add(checks, job->cube->checks->pdata[i]);
    g_autoptr(GPtrArray) parts = parts_to_test(job, after);
    if (checks->len == 0 || parts->len == 0)
        return true;
    g_autoptr(GPtrArray) counts = count_failing(job, checks, parts, error);
    for (guint i = 0; counts && i < checks->len; i++) {
        const Check *check = checks->pdata[i];
        const char *count = ((char **)counts->pdata[0])[i];
        if (g_str_equal(count, "0"))
            continue;
        g_autofree char *line =
            g_strdup_printf("%s is held: the check %s fails on %s of %" G_GINT64_FORMAT " rows",
                            date_text(date).text, check->name, count, parts_rows(parts));
        faults_add(failed, line, NULL);
        if (!add_cases(job, check, parts, failed, error))
            return false;
    }
    return counts != NULL;
}

bool checks_judge(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, Faults *failed,
                  GError **error)
{
    g_autoptr(GError) failure = NULL;
    return (judge_rows(job, date, after, failed, &failure) &&
            movements_judge(job, date, before, after, failed, &failure)) ||
           segments_explain(job->loader, job->cube, after, failure, error);
}
