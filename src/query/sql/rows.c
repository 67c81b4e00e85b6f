#include "query/sql/rows.h"

#include "query/sql/expression.h"

/* Contracts with no borrower have nothing to do with each other, so each decides alone. */
static void append_worst(GString *sql, const Query *query, const SqlTarget *target)
{
    const Loans *loans = query->cube->loans;
    g_autoptr(GString) own = g_string_new("CASE WHEN ");
    sql_condition(own, target->dialect, query->deciders, NULL, NULL);
    sql_field(g_string_append(own, " THEN "), target->dialect, loans->fields[LOAN_BUCKET]);
    g_string_append(own, " END");
    SqlName borrower = sql_column(loans->fields[LOAN_BORROWER]->column, NULL);
    g_string_append_printf(sql,
                           "CASE WHEN %s IS NULL THEN %s ELSE max(%s) OVER (PARTITION BY %s, %s) END AS %s",
                           borrower.text, own->str, own->str, sql_column(query->cube->date, NULL).text,
                           borrower.text, sql_column(&loans->worst_column, NULL).text);
}

static void append_table(GString *sql, const Query *query, const GArray *dates, const SqlTarget *target)
{
    g_autoptr(GArray) distinct = g_array_copy((GArray *)dates);
    dates_sort_distinct(distinct);
    if (query->deciders) {
        append_worst(g_string_append(sql, "(SELECT *, "), query, target);
        g_string_append(sql, " FROM ");
    }
    g_string_append_c(sql, '(');
    target->rows->select(query->cube, (const Date *)distinct->data, distinct->len, sql, target->rows->data);
    sql_column_aliases(g_string_append_c(sql, ')'), query->cube);
    if (query->deciders)
        g_string_append(sql, ") AS with_borrowers");
}

/* The rows of the other date with their keys, whether the user may see them and, only if so, their columns.
 */
static void append_rows_then(GString *sql, const Query *query, const GArray *dates, const OtherDate *at,
                             const SqlTarget *target)
{
    const CubeModel *cube = query->cube;
    size_t n = at->index;
    g_string_append_printf(sql, "(SELECT seen AS seen%zu, %s AS day%zu", n, sql_column(cube->date, NULL).text,
                           n);
    for (guint i = 0; i < cube->key->len; i++)
        g_string_append_printf(sql, ", %s AS key%u_at%zu", sql_column(cube->key->pdata[i], NULL).text, i, n);
    for (guint i = 0; i < cube->columns->len + (query->deciders != NULL); i++) {
        const Column *column = ((const Field *)cube->fields->pdata[i])->column;
        g_string_append_printf(sql, ", CASE WHEN seen THEN %s END AS %s", sql_column(column, NULL).text,
                               sql_column(column, at).text);
    }
    g_string_append(sql, " FROM (SELECT *, ");
    if (query->visible)
        sql_condition(sql, target->dialect, query->visible, NULL, NULL);
    else
        g_string_append(sql, "true");
    g_string_append(sql, " AS seen FROM ");
    append_table(sql, query, dates, target);
    g_string_append_printf(sql, ")) AS then%zu", n);
}

/* Joins each row to its other date, and then to its key's row on that date. */
static void append_join(GString *sql, const Query *query, const GArray *dates, const OtherDate *at,
                        const SqlTarget *target)
{
    const CubeModel *cube = query->cube;
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(Date));
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Date));
    for (guint i = 0; i < dates->len; i++) {
        Date from = g_array_index(dates, Date, i), to;
        if (!other_date_from(at, from, &to))
            continue;
        g_array_append_val(targets, to);
        g_array_append_val(steps, from);
        g_array_append_val(steps, to);
    }
    g_string_append(sql, " LEFT JOIN (SELECT DISTINCT * FROM (");
    target->dialect->constants(sql, (const TypeKind[]){TYPE_DATE, TYPE_DATE}, 2, steps);
    size_t n = at->index;
    g_string_append_printf(sql, ")) AS step%zu(from%zu, to%zu) ON from%zu = %s LEFT JOIN ", n, n, n, n,
                           sql_column(cube->date, NULL).text);
    append_rows_then(sql, query, targets, at, target);
    g_string_append_printf(sql, " ON to%zu = day%zu", n, n);
    for (guint i = 0; i < cube->key->len; i++) {
        const Column *key = cube->key->pdata[i];
        g_autofree char *then = g_strdup_printf("key%u_at%zu", i, n);
        target->dialect->same(g_string_append(sql, " AND "), key->type, sql_column(key, NULL).text, then);
    }
}

static gboolean is_at(G_GNUC_UNUSED void *name, void *field, void *at)
{
    return ((const Field *)field)->at == at;
}

void sql_rows(GString *sql, const Query *query, const GArray *dates, const SqlTarget *target)
{
    g_autoptr(GString) joins = g_string_new(NULL);
    g_string_append(sql, "SELECT * FROM (SELECT *");
    for (guint i = 0; i < query->other_dates->len; i++) {
        OtherDate *at = query->other_dates->pdata[i];
        if (!g_hash_table_find(query->scope->fields, is_at, at))
            continue;
        append_join(joins, query, dates, at, target);
        g_string_append_printf(
            sql,
            ", CASE WHEN to%u IS NULL THEN %d WHEN seen%u THEN %d WHEN NOT seen%u THEN %d ELSE %d END AS %s",
            i, VALUE_UNLOADED, i, VALUE_SET, i, VALUE_MOVED, VALUE_ABSENT, sql_state(at).text);
    }
    g_string_append(sql, " FROM ");
    append_table(sql, query, dates, target);
    g_string_append_printf(sql, "%s) WHERE ", joins->str);
    sql_condition(sql, target->dialect, query->where, NULL, NULL);
}
