#include "cube/answer/term.h"

typedef enum {
    TERM_READING,
    TERM_FORMULA,
    TERM_FOLD,    /* of `left` */
    TERM_AS_REAL, /* `left` as a float: an average over time, on one date */
} TermKind;

struct Term {
    TermKind kind;
    const Measure *measure;
    const Formula *formula;
    const Term *left, *right;
    Reading reading;
    size_t index; /* of its pass or its fold */
};

void terms_init(Terms *terms, const Cube *cube)
{
    *terms =
        (Terms){.cube = cube, .folds = g_ptr_array_new(), .terms = g_ptr_array_new_with_free_func(g_free)};
}

void terms_clear(Terms *terms)
{
    for (size_t i = 0; i < PASS_KINDS; i++)
        g_clear_pointer(&terms->passes[i], tallies_free);
    g_ptr_array_unref(terms->folds);
    g_ptr_array_unref(terms->terms);
}

Tallies *terms_pass(Terms *terms, PassKind kind)
{
    if (!terms->passes[kind])
        terms->passes[kind] = tallies_new(terms->cube, false);
    return terms->passes[kind];
}

static Term *keep(Terms *terms, Term term)
{
    Term *kept = g_memdup2(&term, sizeof term);
    g_ptr_array_add(terms->terms, kept);
    return kept;
}

static const Term *add_measure(Terms *terms, const Measure *measure, bool in_fold);

static const Term *add_formula(Terms *terms, const Formula *formula, bool in_fold)
{
    if (formula->kind == FORMULA_MEASURE)
        return add_measure(terms, formula->measure, in_fold);
    Term term = {.kind = TERM_FORMULA, .formula = formula};
    if (formula->kind != FORMULA_NUMBER) {
        term.left = add_formula(terms, formula->left, in_fold);
        term.right = add_formula(terms, formula->right, in_fold);
    }
    return keep(terms, term);
}

/* The measure without its fold. */
static const Term *add_figure(Terms *terms, const Measure *measure, PassKind pass)
{
    if (measure->kind == MEASURE_FORMULA)
        return add_formula(terms, measure->formula, pass == PASS_EACH);
    return keep(terms, (Term){.kind = TERM_READING,
                              .reading = tallies_add(terms_pass(terms, pass), measure),
                              .index = pass});
}

static const Term *add_measure(Terms *terms, const Measure *measure, bool in_fold)
{
    if (!in_fold && measure->over_time < OVER_TIME_SUM)
        return add_figure(terms, measure, measure->over_time == OVER_TIME_POOL ? PASS_POOL : PASS_LAST);
    const Term *daily = add_figure(terms, measure, PASS_EACH);
    if (in_fold && measure->over_time != OVER_TIME_AVERAGE)
        return daily;
    if (in_fold)
        return keep(terms, (Term){.kind = TERM_AS_REAL, .measure = measure, .left = daily});
    terms_pass(terms, PASS_EACH);
    Term *fold =
        keep(terms, (Term){.kind = TERM_FOLD, .measure = measure, .left = daily, .index = terms->folds->len});
    g_ptr_array_add(terms->folds, fold);
    return fold;
}

const Term *terms_add(Terms *terms, const Measure *measure)
{
    return add_measure(terms, measure, false);
}

static Int128 checked_sum(Terms *terms, Int128 a, Int128 b)
{
    const Int128 limit = (Int128)10000000000000000000U * 10000000000000000000U;
    Int128 sum;
    terms->overflowed |= __builtin_add_overflow(a, b, &sum) || sum >= limit || sum <= -limit;
    return terms->overflowed ? 0 : sum;
}

static Int128 rescaled(Terms *terms, Int128 number, int places)
{
    terms->overflowed |= __builtin_mul_overflow(number, power_of_ten(places), &number);
    return terms->overflowed ? 0 : number;
}

static Value formula_value(Terms *terms, const Term *term, const RowTallies *row)
{
    const Formula *formula = term->formula;
    if (formula->kind == FORMULA_NUMBER)
        return formula->number;
    Value left = term_value(terms, term->left, row), right = term_value(terms, term->right, row);
    if (left.state != VALUE_SET || right.state != VALUE_SET)
        return VALUE_NONE;
    if (formula->type.kind != TYPE_FLOAT) {
        Int128 a = rescaled(terms, left.number, formula->type.scale - formula->left->type.scale);
        Int128 b = rescaled(terms, right.number, formula->type.scale - formula->right->type.scale);
        return VALUE_NUMBER(checked_sum(terms, a, formula->kind == FORMULA_ADD ? b : -b));
    }
    double a = value_to_real(formula->left->type, &left), b = value_to_real(formula->right->type, &right);
    switch (formula->kind) {
    case FORMULA_ADD:
        return value_of_real(a + b);
    case FORMULA_SUBTRACT:
        return value_of_real(a - b);
    case FORMULA_MULTIPLY:
        return value_of_real(a * b);
    default:
        return b == 0 ? VALUE_NONE : value_of_real(a / b);
    }
}

static void fold_add(Terms *terms, const Measure *measure, Fold *fold, Value value)
{
    Type type = measure->date_type;
    if (!fold->set++)
        fold->value = value;
    else if (measure->over_time == OVER_TIME_MIN || measure->over_time == OVER_TIME_MAX)
        fold->value = (value_compare(type, &value, &fold->value) < 0) == (measure->over_time == OVER_TIME_MIN)
                          ? value
                          : fold->value;
    else if (type.kind == TYPE_FLOAT)
        fold->value.real += value.real;
    else
        fold->value.number = checked_sum(terms, fold->value.number, value.number);
}

void terms_fold(Terms *terms, const RowTallies *row)
{
    for (guint i = 0; i < terms->folds->len; i++) {
        const Term *term = terms->folds->pdata[i];
        Value value = term_value(terms, term->left, row);
        row->folds[i].seen++;
        if (value.state == VALUE_SET)
            fold_add(terms, term->measure, &row->folds[i], value);
    }
}

static Value fold_value(Terms *terms, const Term *term, const RowTallies *row)
{
    const Measure *measure = term->measure;
    Fold fold = row->folds[term->index];
    size_t empty = row->n_dates - fold.seen, dates = fold.set + empty;
    if (!fold.seen || !dates)
        return VALUE_NONE;
    if (empty)
        fold_add(terms, measure, &fold, VALUE_NUMBER(0));
    if (measure->over_time == OVER_TIME_AVERAGE)
        return value_of_real(value_to_real(measure->date_type, &fold.value) / (double)dates);
    return measure->type.kind == TYPE_FLOAT ? value_of_real(fold.value.real) : fold.value;
}

Value term_value(Terms *terms, const Term *term, const RowTallies *row)
{
    if (term->kind == TERM_READING)
        return row->words[term->index] ? reading_value(&term->reading, terms->cube, row->words[term->index])
                                       : VALUE_NONE;
    if (term->kind == TERM_FORMULA)
        return formula_value(terms, term, row);
    if (term->kind == TERM_FOLD)
        return fold_value(terms, term, row);
    Value value = term_value(terms, term->left, row);
    return value.state == VALUE_SET ? VALUE_REAL(value_to_real(term->measure->date_type, &value)) : value;
}
