/* Each operand is written once, so that nested formulas give SQL in proportion to their size. */
#include "query/sql/expression.h"

static bool is_exact(Type type)
{
    return type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL;
}

static void wrap(GString *sql, size_t start, const char *before, const char *after)
{
    sql_wrap(sql, start, (SqlWrap){before, after});
}

/* From a field's type to a measure's. */
static void wrap_scaled(GString *sql, const SqlDialect *dialect, size_t start, Type type)
{
    if (type.kind == TYPE_DECIMAL)
        wrap(sql, start, "replace(CAST(", " AS VARCHAR), '.', '')");
    if (is_exact(type))
        sql_wrap(sql, start, dialect->exact);
    else if (type.kind == TYPE_FLOAT)
        sql_wrap(sql, start, dialect->finite);
}

/* Through text, because DuckDB's direct cast rounds twice past 2^53. */
static void wrap_real(GString *sql, size_t start, Type type)
{
    if (!is_exact(type))
        return;
    wrap(sql, start, "(CAST(CAST(", " AS VARCHAR) AS DOUBLE)");
    g_string_append_printf(sql, " / CAST('1e%d' AS DOUBLE))", type.scale);
}

void sql_measure_value(GString *sql, const SqlDialect *dialect, Type type, const Value *value)
{
    if (!is_exact(type)) {
        dialect->value(sql, type, value);
        return;
    }
    size_t start = sql->len;
    value_append(sql, (Type){.kind = TYPE_INTEGER}, value);
    wrap(sql, start, "'", "'");
    sql_wrap(sql, start, dialect->exact);
}

static void append_side(GString *sql, const SqlDialect *dialect, const Formula *side, Type wanted,
                        MeasureWriter write_measure, void *data)
{
    size_t start = sql->len;
    sql_formula(sql, dialect, side, write_measure, data);
    if (wanted.kind == TYPE_FLOAT) {
        wrap_real(sql, start, side->type);
    } else if (wanted.scale > side->type.scale) {
        g_string_append(sql, " * ");
        sql_measure_value(sql, dialect, wanted, &VALUE_NUMBER(power_of_ten(wanted.scale - side->type.scale)));
    }
}

void sql_formula(GString *sql, const SqlDialect *dialect, const Formula *formula, MeasureWriter write_measure,
                 void *data)
{
    static const char *const symbols[] = {[FORMULA_ADD] = " + ",
                                          [FORMULA_SUBTRACT] = " - ",
                                          [FORMULA_MULTIPLY] = " * ",
                                          [FORMULA_DIVIDE] = " / "};
    if (formula->kind == FORMULA_NUMBER) {
        sql_measure_value(sql, dialect, formula->type, &formula->number);
        return;
    }
    if (formula->kind == FORMULA_MEASURE) {
        write_measure(sql, formula->measure, data);
        return;
    }
    size_t start = sql->len;
    append_side(sql, dialect, formula->left, formula->type, write_measure, data);
    g_string_append(sql, symbols[formula->kind]);
    append_side(sql, dialect, formula->right, formula->type, write_measure, data);
    /* A division by zero is not finite either. */
    if (formula->type.kind == TYPE_FLOAT)
        sql_wrap(sql, start, dialect->finite);
    else
        wrap(sql, start, "(", ")");
}

static void append_call(GString *sql, const char *function, const char *argument, const char *filter)
{
    g_string_append_printf(sql, "%s(%s)", function, argument);
    if (*filter)
        g_string_append_printf(sql, " FILTER (WHERE %s)", filter);
}

static void append_extreme(GString *sql, const SqlDialect *dialect, const Measure *measure, const char *field,
                           const char *filter)
{
    const char *function = measure->kind == MEASURE_MIN ? "min" : "max";
    size_t start = sql->len;
    if (measure->field->type.kind == TYPE_TEXT) {
        g_autofree char *ranked =
            g_strdup_printf("CASE WHEN %s IS NOT NULL THEN %slower(%s), %s%s END", field,
                            dialect->array.before, field, field, dialect->array.after);
        append_call(sql, function, ranked, filter);
        wrap(sql, start, "(", ")[2]");
    } else {
        append_call(sql, function, field, filter);
        wrap_scaled(sql, dialect, start, measure->field->type);
    }
}

static void append_plain_aggregate(GString *sql, const SqlDialect *dialect, const Measure *measure,
                                   const char *filter)
{
    g_autoptr(GString) field = g_string_new(measure->kind == MEASURE_DISTINCT ? "DISTINCT " : "");
    if (measure->field)
        sql_field(field, dialect, measure->field);
    else
        g_string_append_c(field, '*');

    size_t start = sql->len;
    if (!measure->field || measure->kind == MEASURE_COUNT || measure->kind == MEASURE_DISTINCT) {
        append_call(sql, "count", field->str, filter);
        wrap_scaled(sql, dialect, start, measure->date_type);
    } else if (measure->kind == MEASURE_MIN || measure->kind == MEASURE_MAX) {
        append_extreme(sql, dialect, measure, field->str, filter);
    } else {
        if (measure->field->type.kind == TYPE_INTEGER)
            sql_wrap(field, 0, dialect->summand);
        append_call(sql, "sum", field->str, filter);
        wrap_scaled(sql, dialect, start, measure->field->type);
        if (measure->kind == MEASURE_AVERAGE) {
            wrap_real(sql, start, measure->field->type);
            g_string_append(sql, " / ");
            append_call(sql, "count", field->str, filter);
            wrap(sql, start, "(", ")");
        }
    }
}

typedef struct {
    const SqlDialect *dialect;
    const char *scope;
} Aggregating;

static void write_aggregate(GString *sql, const Measure *measure, void *data)
{
    const Aggregating *how = data;
    sql_aggregate(sql, how->dialect, measure, how->scope);
}

void sql_aggregate(GString *sql, const SqlDialect *dialect, const Measure *measure, const char *scope)
{
    if (measure->kind == MEASURE_FORMULA) {
        sql_formula(sql, dialect, measure->formula, write_aggregate, &(Aggregating){dialect, scope});
        return;
    }
    g_autoptr(GString) filter = g_string_new(scope);
    if (measure->where) {
        g_string_append(filter, scope ? " AND " : "");
        sql_condition(filter, dialect, measure->where, NULL, NULL);
    }
    bool is_zero_when_unmatched = measure->where && type_is_numeric(measure->date_type);
    if (is_zero_when_unmatched)
        g_string_append_printf(sql, "(CASE WHEN count(*) FILTER (WHERE %s) = 0 THEN 0 ELSE ", filter->str);
    append_plain_aggregate(sql, dialect, measure, filter->str);
    if (is_zero_when_unmatched)
        g_string_append(sql, " END)");
}

void sql_fold(GString *sql, const SqlDialect *dialect, const Measure *measure, const char *daily)
{
    /* What the dates with no rows contribute. */
    static const char *const empty_dates = "CASE WHEN count(*) < max(n_days) THEN 0 END";
    if (measure->over_time == OVER_TIME_MIN || measure->over_time == OVER_TIME_MAX) {
        bool is_least = measure->over_time == OVER_TIME_MIN;
        g_autofree char *extreme = g_strdup_printf("%s(%s)", is_least ? "min" : "max", daily);
        dialect->extreme(sql, is_least ? "least" : "greatest", extreme, empty_dates);
        return;
    }
    size_t start = sql->len;
    g_string_append(sql, "coalesce(");
    if (measure->date_type.kind == TYPE_FLOAT)
        dialect->sum_by_day(sql, daily);
    else
        g_string_append_printf(sql, "sum(%s)", daily);
    g_string_append_printf(sql, ", %s)", empty_dates);
    if (measure->over_time == OVER_TIME_AVERAGE) {
        wrap_real(sql, start, measure->date_type);
        g_string_append_printf(sql, " / (count(%s) + max(n_days) - count(*))", daily);
    }
    if (measure->type.kind == TYPE_FLOAT)
        sql_wrap(sql, start, dialect->finite);
}
