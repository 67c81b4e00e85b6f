#include "cube/answer/term.h"

#include "model/per.h"

typedef enum {
    TERM_READING,
    TERM_FORMULA,
    TERM_FOLD,    /* of `left` */
    TERM_AS_REAL, /* `left` as a float: an average over time, on one date */
    TERM_PER,     /* `left`, unless it is mixed */
    TERM_UNIT,    /* the unit of `left` */
    TERM_THEN,    /* `left`, if its passes have dates */
} TermKind;

struct Term {
    TermKind kind;
    const Measure *measure;
    const Formula *formula;
    const Term *left, *right;
    Reading reading;
    size_t pass, fold; /* of a reading or a fold */
    bool has_per;      /* of a fold */
};

const Date *pass_dates(const Pass *pass, const DateCell *cell, size_t *count)
{
    const DatesThen *then = pass->at ? &g_array_index(cell->then, DatesThen, pass->at->index) : NULL;
    const GArray *all = then ? then->dates : cell->dates;
    if (pass->kind != PASS_LAST) {
        *count = all->len;
        return (const Date *)all->data;
    }
    *count = !then || then->has_last;
    return then ? &then->last : &cell->last;
}

void terms_init(Terms *terms, const Cube *cube)
{
    *terms = (Terms){cube,
                     g_array_new(FALSE, FALSE, sizeof(Pass)),
                     g_ptr_array_new(),
                     g_ptr_array_new_with_free_func(g_free),
                     g_string_chunk_new(64),
                     false};
}

void terms_clear(Terms *terms)
{
    for (guint i = 0; i < terms->passes->len; i++)
        tallies_free(terms_pass(terms, i)->tallies);
    g_array_unref(terms->passes);
    g_ptr_array_unref(terms->folds);
    g_ptr_array_unref(terms->terms);
    g_string_chunk_free(terms->units);
}

size_t terms_add_pass(Terms *terms, PassKind kind, const OtherDate *at)
{
    for (guint i = 0; i < terms->passes->len; i++)
        if (terms_pass(terms, i)->kind == kind && terms_pass(terms, i)->at == at)
            return i;
    g_array_append_vals(terms->passes, &(Pass){kind, at, tallies_new(terms->cube, false), false}, 1);
    return terms->passes->len - 1;
}

static Term *keep(Terms *terms, Term term)
{
    Term *kept = g_memdup2(&term, sizeof term);
    g_ptr_array_add(terms->terms, kept);
    return kept;
}

/* Where in a measure's definition a term stands. */
typedef struct {
    const OtherDate *at;
    bool in_fold;
} Setting;

static const Term *add_measure(Terms *terms, const Measure *measure, Setting setting);

static const Term *add_formula(Terms *terms, const Formula *formula, Setting setting)
{
    if (formula->kind == FORMULA_MEASURE)
        return add_measure(terms, formula->measure, setting);
    Term term = {.kind = TERM_FORMULA, .formula = formula};
    if (formula->kind != FORMULA_NUMBER) {
        term.left = add_formula(terms, formula->left, setting);
        term.right = add_formula(terms, formula->right, setting);
    }
    return keep(terms, term);
}

/* The measure without its fold. */
static const Term *add_figure(Terms *terms, const Measure *measure, Setting setting)
{
    if (measure->kind == MEASURE_FORMULA)
        return add_formula(terms, measure->formula, setting);
    PassKind kind = setting.in_fold                        ? PASS_EACH
                    : measure->over_time == OVER_TIME_POOL ? PASS_POOL
                                                           : PASS_LAST;
    size_t pass = terms_add_pass(terms, kind, setting.at);
    return keep(terms, (Term){.kind = TERM_READING,
                              .reading = tallies_add(terms_pass(terms, pass)->tallies, measure),
                              .pass = pass});
}

static const Term *add_measure(Terms *terms, const Measure *measure, Setting setting)
{
    if (!setting.in_fold && measure->over_time < OVER_TIME_SUM)
        return add_figure(terms, measure, setting);
    const Term *daily = add_figure(terms, measure, (Setting){setting.at, true});
    if (setting.in_fold && measure->over_time != OVER_TIME_AVERAGE)
        return daily;
    if (setting.in_fold)
        return keep(terms, (Term){.kind = TERM_AS_REAL, .measure = measure, .left = daily});
    Term *fold =
        keep(terms, (Term){.kind = TERM_FOLD, .measure = measure, .left = daily, .fold = terms->folds->len});
    fold->has_per = measure_per(measure) != NULL;
    fold->pass = terms_add_pass(terms, PASS_EACH, setting.at);
    g_ptr_array_add(terms->folds, fold);
    return fold;
}

const Term *terms_add(Terms *terms, const Measure *measure)
{
    const Term *term = add_measure(terms, measure->of ? measure->of : measure, (Setting){measure->at, false});
    if (measure_is_unit(measure) || measure_per(measure))
        term = keep(terms, (Term){.kind = measure_is_unit(measure) ? TERM_UNIT : TERM_PER, .left = term});
    return measure->at ? keep(terms, (Term){.kind = TERM_THEN, .left = term}) : term;
}

static size_t count_dates(const Terms *terms, const Term *term, const DateCell *cell)
{
    size_t count;
    pass_dates(terms_pass(terms, term->pass), cell, &count);
    return count;
}

static bool has_dates(const Terms *terms, const Term *term, const DateCell *cell)
{
    if (term->kind == TERM_PER || term->kind == TERM_UNIT)
        return has_dates(terms, term->left, cell);
    if (term->kind != TERM_FORMULA)
        return count_dates(terms, term, cell) > 0;
    return !term->left || (has_dates(terms, term->left, cell) && has_dates(terms, term->right, cell));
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

static Unit term_unit(const Terms *terms, const Term *term, const RowTallies *row)
{
    if (!term)
        return (Unit){0};
    if (term->kind == TERM_FOLD)
        return row->folds[term->fold].unit;
    if (term->kind != TERM_READING)
        return unit_join(term_unit(terms, term->left, row), term_unit(terms, term->right, row));
    const uint64_t *words = row->words[term->pass];
    return words ? reading_unit(&term->reading, terms->cube, words) : (Unit){0};
}

static Value per_value(Terms *terms, const Term *term, const RowTallies *row)
{
    Unit unit = term_unit(terms, term->left, row);
    if (unit_is_mixed(unit))
        return unit.value;
    if (term->kind == TERM_PER)
        return term_value(terms, term->left, row);
    if (!unit.field)
        return VALUE_NONE;
    g_autoptr(GString) text = g_string_new(NULL);
    unit_append(text, unit);
    return VALUE_TEXT(g_string_chunk_insert_const(terms->units, text->str));
}

void terms_fold(Terms *terms, size_t pass, const RowTallies *row)
{
    for (guint i = 0; i < terms->folds->len; i++) {
        const Term *term = terms->folds->pdata[i];
        if (term->pass != pass)
            continue;
        Value value = term_value(terms, term->left, row);
        row->folds[i].seen++;
        if (term->has_per)
            row->folds[i].unit = unit_join(row->folds[i].unit, term_unit(terms, term->left, row));
        if (value.state == VALUE_SET)
            fold_add(terms, term->measure, &row->folds[i], value);
    }
}

static Value fold_value(Terms *terms, const Term *term, const RowTallies *row)
{
    const Measure *measure = term->measure;
    Fold fold = row->folds[term->fold];
    size_t empty = count_dates(terms, term, row->cell) - fold.seen, dates = fold.set + empty;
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
        return row->words[term->pass] ? reading_value(&term->reading, terms->cube, row->words[term->pass])
                                      : VALUE_NONE;
    if (term->kind == TERM_FORMULA)
        return formula_value(terms, term, row);
    if (term->kind == TERM_FOLD)
        return fold_value(terms, term, row);
    if (term->kind == TERM_PER || term->kind == TERM_UNIT)
        return per_value(terms, term, row);
    if (term->kind == TERM_THEN)
        return has_dates(terms, term->left, row->cell) ? term_value(terms, term->left, row)
                                                       : (Value){.state = VALUE_UNLOADED};
    Value value = term_value(terms, term->left, row);
    return value.state == VALUE_SET ? VALUE_REAL(value_to_real(term->measure->date_type, &value)) : value;
}
