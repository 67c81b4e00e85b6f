#include "model/per.h"

static const Field *formula_per(const Formula *formula)
{
    if (!formula->left)
        return formula->measure ? measure_per(formula->measure) : NULL;
    const Field *left = formula_per(formula->left);
    return left ? left : formula_per(formula->right);
}

const Field *measure_per(const Measure *measure)
{
    return measure->formula ? formula_per(measure->formula) : measure->per;
}

GPtrArray *cube_model_pers(const CubeModel *cube)
{
    GPtrArray *fields = g_ptr_array_new();
    for (guint i = 0; i < cube->measures->len; i++) {
        const Field *per = ((const Measure *)cube->measures->pdata[i])->per;
        if (per && !g_ptr_array_find(fields, per, NULL))
            g_ptr_array_add(fields, (void *)per);
    }
    return fields;
}

const Field *loans_per(const CubeModel *cube, LoanPart part)
{
    const LoanPart parts[] = {part, LOAN_BALANCE, LOAN_PRINCIPAL, LOAN_OVERDUE, LOAN_PAID};
    for (size_t p = 0; cube->loans && p < G_N_ELEMENTS(parts); p++) {
        for (guint i = 0; i < cube->measures->len; i++) {
            const Measure *measure = cube->measures->pdata[i];
            if (measure->per && measure->field == cube->loans->fields[parts[p]])
                return measure->per;
        }
    }
    return NULL;
}
