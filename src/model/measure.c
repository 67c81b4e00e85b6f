#include "model/measure.h"

void formula_free(Formula *formula)
{
    if (!formula)
        return;
    formula_free(formula->left);
    formula_free(formula->right);
    g_free(formula);
}

void measure_free(Measure *measure)
{
    g_free(measure->name);
    g_free(measure->label);
    g_free(measure->format);
    condition_free(measure->where);
    condition_free(measure->formula_where);
    formula_free(measure->formula);
    g_free(measure);
}

static bool some_operand(const Formula *formula, bool (*test)(const Measure *measure))
{
    if (formula->kind == FORMULA_NUMBER)
        return false;
    if (formula->kind == FORMULA_MEASURE)
        return test(formula->measure);
    return some_operand(formula->left, test) || some_operand(formula->right, test);
}

bool measure_reads_last_date(const Measure *measure)
{
    if (measure->over_time == OVER_TIME_OPERANDS)
        return some_operand(measure->formula, measure_reads_last_date);
    return measure->over_time == OVER_TIME_LAST;
}

bool measure_reads_all_dates(const Measure *measure)
{
    if (measure->over_time == OVER_TIME_OPERANDS)
        return some_operand(measure->formula, measure_reads_all_dates);
    return measure->over_time != OVER_TIME_LAST;
}
