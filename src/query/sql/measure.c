/* Each operand is written once, so that nested formulas give SQL in proportion to their size. */
#include "base/sql.h"
#include "query/sql/expression.h"

static bool is_exact(Type type)
{
    return type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL;
}

/* Puts text around what has been written since `start`. */
static void wrap(GString *sql, size_t start, const char *before, const char *after)
{
    g_string_insert(sql, (gssize)start, before);
    g_string_append(sql, after);
}

static void wrap_finite(GString *sql, size_t start)
{
    wrap(sql, start, "list_filter([", "], lambda x: isfinite(x))[1]");
}

/* From a field's type to a measure's. */
static void wrap_scaled(GString *sql, size_t start, Type type)
{
    if (type.kind == TYPE_DECIMAL)
        wrap(sql, start, "replace((", ")::VARCHAR, '.', '')::HUGEINT");
    else if (type.kind == TYPE_INTEGER)
        wrap(sql, start, "(", ")::HUGEINT");
    else if (type.kind == TYPE_FLOAT)
        wrap_finite(sql, start);
}

/* Through text, because DuckDB's direct cast rounds twice past 2^53. */
static void wrap_real(GString *sql, size_t start, Type type)
{
    if (!is_exact(type))
        return;
    wrap(sql, start, "((", ")::VARCHAR::DOUBLE");
    g_string_append_printf(sql, " / '1e%d'::DOUBLE)", type.scale);
}

void sql_measure_value(GString *sql, Type type, const Value *value)
{
    if (!is_exact(type)) {
        sql_value(sql, type, value);
        return;
    }
    size_t start = sql->len;
    value_append(sql, (Type){.kind = TYPE_INTEGER}, value);
    wrap(sql, start, "'", "'::HUGEINT");
}

static void append_side(GString *sql, const Formula *side, Type wanted, MeasureWriter write_measure,
                        void *data)
{
    size_t start = sql->len;
    sql_formula(sql, side, write_measure, data);
    if (wanted.kind == TYPE_FLOAT) {
        wrap_real(sql, start, side->type);
    } else if (wanted.scale > side->type.scale) {
        g_string_append(sql, " * ");
        sql_measure_value(sql, wanted, &VALUE_NUMBER(power_of_ten(wanted.scale - side->type.scale)));
    }
}

void sql_formula(GString *sql, const Formula *formula, MeasureWriter write_measure, void *data)
{
    static const char *const symbols[] = {[FORMULA_ADD] = " + ",
                                          [FORMULA_SUBTRACT] = " - ",
                                          [FORMULA_MULTIPLY] = " * ",
                                          [FORMULA_DIVIDE] = " / "};
    if (formula->kind == FORMULA_NUMBER) {
        sql_measure_value(sql, formula->type, &formula->number);
        return;
    }
    if (formula->kind == FORMULA_MEASURE) {
        write_measure(sql, formula->measure, data);
        return;
    }
    size_t start = sql->len;
    append_side(sql, formula->left, formula->type, write_measure, data);
    g_string_append(sql, symbols[formula->kind]);
    append_side(sql, formula->right, formula->type, write_measure, data);
    /* A division by zero is not finite either. */
    if (formula->type.kind == TYPE_FLOAT)
        wrap_finite(sql, start);
    else
        wrap(sql, start, "(", ")");
}

static void append_call(GString *sql, const char *function, const char *argument, const char *filter)
{
    g_string_append_printf(sql, "%s(%s)", function, argument);
    if (*filter)
        g_string_append_printf(sql, " FILTER (%s)", filter);
}

static void append_extreme(GString *sql, const Measure *measure, const char *field, const char *filter)
{
    const char *function = measure->kind == MEASURE_MIN ? "min" : "max";
    size_t start = sql->len;
    if (measure->field->type.kind == TYPE_TEXT) {
        g_autofree char *ranked =
            g_strdup_printf("CASE WHEN %s IS NOT NULL THEN [lower(%s), %s] END", field, field, field);
        append_call(sql, function, ranked, filter);
        wrap(sql, start, "(", ")[2]");
    } else {
        append_call(sql, function, field, filter);
        wrap_scaled(sql, start, measure->field->type);
    }
}

static void append_plain_aggregate(GString *sql, const Measure *measure, const char *filter)
{
    g_autoptr(GString) field = g_string_new(measure->kind == MEASURE_DISTINCT ? "DISTINCT " : "");
    if (measure->field)
        sql_field(field, measure->field);
    else
        g_string_append_c(field, '*');

    size_t start = sql->len;
    if (!measure->field || measure->kind == MEASURE_COUNT || measure->kind == MEASURE_DISTINCT) {
        append_call(sql, "count", field->str, filter);
        wrap_scaled(sql, start, measure->date_type);
    } else if (measure->kind == MEASURE_MIN || measure->kind == MEASURE_MAX) {
        append_extreme(sql, measure, field->str, filter);
    } else {
        append_call(sql, "sum", field->str, filter);
        wrap_scaled(sql, start, measure->field->type);
        if (measure->kind == MEASURE_AVERAGE) {
            wrap_real(sql, start, measure->field->type);
            g_string_append(sql, " / ");
            append_call(sql, "count", field->str, filter);
            wrap(sql, start, "(", ")");
        }
    }
}

static void write_aggregate(GString *sql, const Measure *measure, void *scope)
{
    sql_aggregate(sql, measure, scope);
}

void sql_aggregate(GString *sql, const Measure *measure, const char *scope)
{
    if (measure->kind == MEASURE_FORMULA) {
        sql_formula(sql, measure->formula, write_aggregate, (void *)scope);
        return;
    }
    g_autoptr(GString) filter = g_string_new(scope);
    if (measure->where) {
        g_string_append(filter, scope ? " AND " : "");
        sql_condition(filter, measure->where, NULL, NULL);
    }
    bool is_zero_when_unmatched = measure->where && type_is_numeric(measure->date_type);
    if (is_zero_when_unmatched)
        g_string_append_printf(sql, "(CASE WHEN count(*) FILTER (%s) = 0 THEN 0 ELSE ", filter->str);
    append_plain_aggregate(sql, measure, filter->str);
    if (is_zero_when_unmatched)
        g_string_append(sql, " END)");
}

void sql_fold(GString *sql, const Measure *measure, const char *daily)
{
    /* What the dates with no rows contribute; least and greatest pass over NULL. */
    static const char *const empty_dates = "CASE WHEN count(*) < max(n_days) THEN 0 END";
    if (measure->over_time == OVER_TIME_MIN) {
        g_string_append_printf(sql, "least(min(%s), %s)", daily, empty_dates);
        return;
    }
    if (measure->over_time == OVER_TIME_MAX) {
        g_string_append_printf(sql, "greatest(max(%s), %s)", daily, empty_dates);
        return;
    }
    size_t start = sql->len;
    g_string_append_printf(sql, "coalesce(sum(%s ORDER BY day), %s)", daily, empty_dates);
    if (measure->over_time == OVER_TIME_AVERAGE) {
        wrap_real(sql, start, measure->date_type);
        g_string_append_printf(sql, " / (count(%s) + max(n_days) - count(*))", daily);
    }
    if (measure->type.kind == TYPE_FLOAT)
        wrap_finite(sql, start);
}
