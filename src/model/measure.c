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

static bool formula_reads_all_dates(const Formula *formula)
{
    if (formula->kind == FORMULA_NUMBER)
        return false;
    if (formula->kind == FORMULA_MEASURE)
        return measure_reads_all_dates(formula->measure);
    return formula_reads_all_dates(formula->left) || formula_reads_all_dates(formula->right);
}

bool measure_reads_all_dates(const Measure *measure)
{
    if (measure->over_time == OVER_TIME_OPERANDS)
        return formula_reads_all_dates(measure->formula);
    return measure->over_time != OVER_TIME_LAST;
}
