#include "query/sql/expression.h"

#include "model/per.h"

/* A bound may have more digits than its column. */
static void append_field_value(GString *sql, const SqlDialect *dialect, Type type, const Value *value)
{
    if (type.kind == TYPE_DECIMAL && ABS(value->number) >= power_of_ten(type.precision))
        type.precision = 38;
    dialect->value(sql, type, value);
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

static void append_band(GString *sql, const SqlDialect *dialect, const Field *band, const char *column)
{
    g_string_append(sql, "CAST(CASE");
    for (size_t i = 0; i < band->n_bounds; i++) {
        g_autoptr(GString) bound = g_string_new(NULL);
        append_field_value(bound, dialect, band->column->type, &band->bounds[i]);
        g_string_append(sql, " WHEN ");
        append_comparison(sql, band->column->type, column, "<", bound->str);
        g_string_append_printf(sql, " THEN %zu", i);
    }
    g_string_append_printf(sql, " WHEN %s IS NOT NULL THEN %zu END AS BIGINT)", column, band->n_bounds);
}

SqlName sql_column(const Column *column, const OtherDate *at)
{
    SqlName name;
    if (at)
        g_snprintf(name.text, sizeof name.text, "c%zu_at%zu", column->index, at->index);
    else
        g_snprintf(name.text, sizeof name.text, "c%zu", column->index);
    return name;
}

SqlName sql_state(const OtherDate *at)
{
    SqlName name;
    g_snprintf(name.text, sizeof name.text, "state_at%zu", at->index);
    return name;
}

void sql_column_aliases(GString *sql, const CubeModel *cube)
{
    g_string_append(sql, " AS source(");
    for (guint i = 0; i < cube->columns->len; i++)
        g_string_append_printf(sql, "%s%s", i ? ", " : "", sql_column(cube->columns->pdata[i], NULL).text);
    g_string_append_c(sql, ')');
}

guint sql_number_in(GPtrArray *set, const void *item)
{
    guint index;
    if (g_ptr_array_find(set, item, &index))
        return index;
    g_ptr_array_add(set, (void *)item);
    return set->len - 1;
}

void sql_date(GString *sql, const SqlDialect *dialect, Date date)
{
    dialect->value(sql, (Type){.kind = TYPE_DATE}, &VALUE_NUMBER(date));
}

void sql_field_of(GString *sql, const SqlDialect *dialect, const Field *field, const char *column)
{
    switch (field->kind) {
    case FIELD_COLUMN:
        g_string_append(sql, column);
        break;
    case FIELD_BAND:
        append_band(sql, dialect, field, column);
        break;
    case FIELD_YEAR:
        g_string_append_printf(sql, "year(%s)", column);
        break;
    case FIELD_QUARTER:
        g_string_append_printf(sql, "(year(%s) * 4 + quarter(%s) - 1)", column, column);
        break;
    case FIELD_MONTH:
        g_string_append_printf(sql, "(year(%s) * 12 + month(%s) - 1)", column, column);
        break;
    case FIELD_DAY:
        g_string_append_printf(sql, "day(%s)", column);
        break;
    }
}

void sql_field(GString *sql, const SqlDialect *dialect, const Field *field)
{
    sql_field_of(sql, dialect, field, sql_column(field->column, field->at).text);
}

bool sql_measure_has_state(const Measure *measure)
{
    return measure->at || measure_per(measure);
}

void sql_state_of(GString *sql, const Field *field, const Measure *measure, MeasureWriter write_measure,
                  void *data)
{
    if (field && field->at) {
        g_string_append(sql, sql_state(field->at).text);
    } else if (!field && sql_measure_has_state(measure)) {
        write_measure(sql, measure, data);
        g_string_append(sql, SQL_STATE_SUFFIX);
    } else {
        g_string_append_printf(sql, "%d", VALUE_SET);
    }
}

static void append_operand(GString *sql, const SqlDialect *dialect, const Condition *leaf, size_t index)
{
    if (leaf->field)
        append_field_value(sql, dialect, leaf->field->type, &leaf->values[index]);
    else
        sql_measure_value(sql, dialect, leaf->measure->type, &leaf->values[index]);
}

static void append_test(GString *sql, const SqlDialect *dialect, const Condition *leaf, const char *subject)
{
    static const char *const operators[] = {
        [CONDITION_LT] = "<", [CONDITION_LTE] = "<=", [CONDITION_GT] = ">", [CONDITION_GTE] = ">="};
    g_autoptr(GString) operands = g_string_new(NULL);
    for (size_t i = 0; i < leaf->n_values; i++) {
        g_string_append(operands, i ? ", " : "");
        append_operand(operands, dialect, leaf, i);
    }

    if (leaf->kind == CONDITION_IN)
        g_string_append_printf(sql, "%s IN (%s)", subject, operands->str);
    else if (leaf->kind == CONDITION_STARTS)
        g_string_append_printf(sql, "starts_with(lower(%s), lower(%s))", subject, operands->str);
    else if (leaf->kind == CONDITION_CONTAINS)
        g_string_append_printf(sql, "%slower(%s), lower(%s)%s", dialect->contains.before, subject,
                               operands->str, dialect->contains.after);
    else
        append_comparison(sql, condition_leaf_type(leaf), subject, operators[leaf->kind], operands->str);
}

static void append_leaf(GString *sql, const SqlDialect *dialect, const Condition *leaf,
                        MeasureWriter write_measure, void *data)
{
    g_autoptr(GString) subject = g_string_new(NULL);
    if (leaf->field)
        sql_field(subject, dialect, leaf->field);
    else
        write_measure(subject, leaf->measure, data);

    if (leaf->kind == CONDITION_STATE) {
        g_string_append_printf(sql, "%s IS NULL AND ", subject->str);
        sql_state_of(sql, leaf->field, leaf->measure, write_measure, data);
        g_string_append_printf(sql, " = %d",
                               leaf->values->state == VALUE_BLANK ? VALUE_SET : leaf->values->state);
        return;
    }
    g_string_append_printf(sql, "%s IS NOT NULL AND ", subject->str);
    append_test(sql, dialect, leaf, subject->str);
}

void sql_condition(GString *sql, const SqlDialect *dialect, const Condition *condition,
                   MeasureWriter write_measure, void *data)
{
    g_string_append(sql, condition->kind == CONDITION_NOT ? "(NOT " : "(");
    if (!condition->children)
        append_leaf(sql, dialect, condition, write_measure, data);
    else if (condition->children->len == 0)
        g_string_append(sql, condition->kind == CONDITION_ALL ? "true" : "false");
    for (guint i = 0; condition->children && i < condition->children->len; i++) {
        if (i)
            g_string_append(sql, condition->kind == CONDITION_ALL ? " AND " : " OR ");
        sql_condition(sql, dialect, condition->children->pdata[i], write_measure, data);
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
