#include "query/sql/rows.h"

#include "base/sql.h"
#include "query/sql/expression.h"

static void append_table(GString *sql, const CubeModel *cube, const GArray *dates, const OtherDate *at,
                         const RowSource *source)
{
    g_autoptr(GArray) distinct = g_array_copy((GArray *)dates);
    dates_sort_distinct(distinct);
    g_string_append_c(sql, '(');
    source->select(cube, (const Date *)distinct->data, distinct->len, sql, source->data);
    sql_column_aliases(g_string_append_c(sql, ')'), cube, at);
}

/* Joins each row to its other date, and then to its key's row on that date. */
static void append_join(GString *sql, const CubeModel *cube, const GArray *dates, const OtherDate *at,
                        const RowSource *source)
{
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(Date));
    g_string_append(sql, " LEFT JOIN (SELECT DISTINCT * FROM (VALUES (NULL::DATE, NULL::DATE)");
    for (guint i = 0; i < dates->len; i++) {
        Date from = g_array_index(dates, Date, i), to;
        if (!other_date_from(at, from, &to))
            continue;
        g_array_append_val(targets, to);
        sql_date(g_string_append(sql, ", ("), from);
        sql_date(g_string_append(sql, ", "), to);
        g_string_append_c(sql, ')');
    }
    size_t n = at->index;
    g_string_append_printf(sql, ")) AS step%zu(from%zu, to%zu) ON from%zu = %s LEFT JOIN ", n, n, n, n,
                           sql_column(cube->date, NULL).text);
    append_table(sql, cube, targets, at, source);
    g_string_append_printf(sql, " ON to%zu = %s", n, sql_column(cube->date, at).text);
    for (guint i = 0; i < cube->key->len; i++)
        g_string_append_printf(sql, " AND %s IS NOT DISTINCT FROM %s",
                               sql_column(cube->key->pdata[i], NULL).text,
                               sql_column(cube->key->pdata[i], at).text);
}

static gboolean is_at(G_GNUC_UNUSED void *name, void *field, void *at)
{
    return ((const Field *)field)->at == at;
}

void sql_rows(GString *sql, const Query *query, const GArray *dates, const RowSource *source)
{
    g_autoptr(GString) joins = g_string_new(NULL);
    g_string_append(sql, "SELECT * FROM (SELECT *");
    for (guint i = 0; i < query->other_dates->len; i++) {
        OtherDate *at = query->other_dates->pdata[i];
        if (!g_hash_table_find(query->scope->fields, is_at, at))
            continue;
        append_join(joins, query->cube, dates, at, source);
        g_string_append_printf(sql,
                               ", CASE WHEN to%u IS NULL THEN %d WHEN %s IS NULL THEN %d ELSE %d END AS %s",
                               i, VALUE_UNLOADED, sql_column(query->cube->date, at).text, VALUE_ABSENT,
                               VALUE_SET, sql_state(at).text);
    }
    g_string_append(sql, " FROM ");
    append_table(sql, query->cube, dates, NULL, source);
    g_string_append_printf(sql, "%s) WHERE ", joins->str);
    sql_condition(sql, query->where, NULL, NULL);
}
