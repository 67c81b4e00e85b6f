#include "base/sql.h"
#include "query/sql/expression.h"

/* A bound may have more digits than its column. */
static void append_field_value(GString *sql, Type type, const Value *value)
{
    if (type.kind == TYPE_DECIMAL && ABS(value->number) >= power_of_ten(type.precision))
        type.precision = 38;
    sql_value(sql, type, value);
}

/* Text is not compared as a pair, since DuckDB turns two such tests into a BETWEEN that it cannot run. */
static void append_comparison(GString *sql, Type type, const char *left, const char *symbol,
                              const char *right)
{
    if (type.kind != TYPE_TEXT)
        g_string_append_printf(sql, "%s %s %s", left, symbol, right);
    else
        g_string_append_printf(sql, "(lower(%s) %c lower(%s) OR (lower(%s) = lower(%s) AND %s %s %s))", left,
                               symbol[0], right, left, right, left, symbol, right);
}

static void append_band(GString *sql, const Field *band)
{
    g_autofree char *column = g_strdup_printf("c%zu", band->column->index);
    g_string_append(sql, "(CASE");
    for (size_t i = 0; i < band->n_bounds; i++) {
        g_autoptr(GString) bound = g_string_new(NULL);
        append_field_value(bound, band->column->type, &band->bounds[i]);
        g_string_append(sql, " WHEN ");
        append_comparison(sql, band->column->type, column, "<", bound->str);
        g_string_append_printf(sql, " THEN %zu", i);
    }
    g_string_append_printf(sql, " WHEN %s IS NOT NULL THEN %zu END)::BIGINT", column, band->n_bounds);
}

void sql_column_aliases(GString *sql, const CubeModel *cube)
{
    g_string_append(sql, " AS source(");
    for (guint i = 0; i < cube->columns->len; i++)
        g_string_append_printf(sql, "%sc%u", i ? ", " : "", i);
    g_string_append_c(sql, ')');
}

void sql_field(GString *sql, const Field *field)
{
    size_t column = field->column->index;
    switch (field->kind) {
    case FIELD_COLUMN:
        g_string_append_printf(sql, "c%zu", column);
        break;
    case FIELD_BAND:
        append_band(sql, field);
        break;
    case FIELD_YEAR:
        g_string_append_printf(sql, "year(c%zu)", column);
        break;
    case FIELD_QUARTER:
        g_string_append_printf(sql, "(year(c%zu) * 4 + quarter(c%zu) - 1)", column, column);
        break;
    case FIELD_MONTH:
        g_string_append_printf(sql, "(year(c%zu) * 12 + month(c%zu) - 1)", column, column);
        break;
    case FIELD_DAY:
        g_string_append_printf(sql, "day(c%zu)", column);
        break;
    }
}

static void append_operand(GString *sql, const Condition *leaf, size_t index)
{
    if (leaf->field)
        append_field_value(sql, leaf->field->type, &leaf->values[index]);
    else
        sql_measure_value(sql, leaf->measure->type, &leaf->values[index]);
}

static void append_test(GString *sql, const Condition *leaf, const char *subject)
{
    static const char *const operators[] = {[CONDITION_LT] = "<",
                                            [CONDITION_LTE] = "<=",
                                            [CONDITION_GT] = ">",
                                            [CONDITION_GTE] = ">=",
                                            [CONDITION_CONTAINS] = "contains",
                                            [CONDITION_STARTS] = "starts_with"};
    const char *symbol = operators[leaf->kind];
    g_autoptr(GString) operands = g_string_new(NULL);
    for (size_t i = 0; i < leaf->n_values; i++) {
        g_string_append(operands, i ? ", " : "");
        append_operand(operands, leaf, i);
    }

    if (leaf->kind == CONDITION_IN)
        g_string_append_printf(sql, "%s IN (%s)", subject, operands->str);
    else if (leaf->kind == CONDITION_CONTAINS || leaf->kind == CONDITION_STARTS)
        g_string_append_printf(sql, "%s(lower(%s), lower(%s))", symbol, subject, operands->str);
    else
        append_comparison(sql, condition_leaf_type(leaf), subject, symbol, operands->str);
}

static void append_leaf(GString *sql, const Condition *leaf, MeasureWriter write_measure, void *data)
{
    g_autoptr(GString) subject = g_string_new(NULL);
    if (leaf->field)
        sql_field(subject, leaf->field);
    else
        write_measure(subject, leaf->measure, data);

    if (leaf->kind == CONDITION_STATE) {
        g_string_append_printf(sql, "%s IS NULL", subject->str);
        return;
    }
    g_string_append_printf(sql, "%s IS NOT NULL AND ", subject->str);
    append_test(sql, leaf, subject->str);
}

void sql_condition(GString *sql, const Condition *condition, MeasureWriter write_measure, void *data)
{
    g_string_append(sql, condition->kind == CONDITION_NOT ? "(NOT " : "(");
    if (!condition->children)
        append_leaf(sql, condition, write_measure, data);
    else if (condition->children->len == 0)
        g_string_append(sql, condition->kind == CONDITION_ALL ? "true" : "false");
    for (guint i = 0; condition->children && i < condition->children->len; i++) {
        if (i)
            g_string_append(sql, condition->kind == CONDITION_ALL ? " AND " : " OR ");
        sql_condition(sql, condition->children->pdata[i], write_measure, data);
    }
    g_string_append_c(sql, ')');
}

void sql_order(GString *sql, const char *expression, Type type, bool descending)
{
    const char *direction = descending ? "DESC NULLS LAST" : "ASC NULLS LAST";
    if (type.kind == TYPE_TEXT)
        g_string_append_printf(sql, "lower(%s) %s, ", expression, direction);
    g_string_append_printf(sql, "%s %s", expression, direction);
}
