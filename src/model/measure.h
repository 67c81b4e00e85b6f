/* A figure computed over the rows of a cell.
 *
 * Blanks are left out of every measure but a count of rows. With nothing left, a count is 0 and the others
 * are blank. Where a cell has rows but none pass the measure's own `where`, a numeric measure is 0. */
#pragma once

#include "model/condition.h"

typedef enum {
    MEASURE_COUNT, /* of rows or, given a field, of its values */
    MEASURE_DISTINCT,
    MEASURE_SUM,
    MEASURE_MIN,
    MEASURE_MAX,
    MEASURE_AVERAGE,
    MEASURE_FORMULA,
} MeasureKind;

typedef enum {
    OVER_TIME_LAST, /* reads the cell's last date */
    /* Reads the rows of all the cell's dates as one set. It is the default for events, and what
     * `over_time: sum` means for a count, a sum or a distinct. */
    OVER_TIME_POOL,
    OVER_TIME_OPERANDS, /* a formula with no `over_time`: each operand follows its own */
    /* The folds compute a numeric measure on each of the cell's dates alone, a formula's operands included.
     * A date with no rows counts as 0; one with rows and a blank result is left out. */
    OVER_TIME_SUM,
    OVER_TIME_AVERAGE,
    OVER_TIME_MIN,
    OVER_TIME_MAX,
} OverTime;

typedef enum {
    FORMULA_NUMBER,
    FORMULA_MEASURE,
    FORMULA_ADD,
    FORMULA_SUBTRACT, /* also stands for negation, as 0 - x */
    FORMULA_MULTIPLY,
    FORMULA_DIVIDE,
} FormulaKind;

/* A blank operand, a division by zero or a result that is not finite gives a blank. */
typedef struct Formula {
    FormulaKind kind;
    /* Adding and subtracting integers gives an integer, and with decimals a decimal(38) of the larger scale.
     * All else is a float, computed from value_to_real of each side. */
    Type type;
    Value number;
    /* Where the formula states an `over_time`, a copy under OVER_TIME_LAST. Copies keep the original's name.
     */
    const Measure *measure;
    struct Formula *left, *right;
} Formula;

struct Measure {
    char *name;
    char *label;
    char *format; /* or NULL */
    MeasureKind kind;
    const Field *field; /* NULL for a count of rows and a formula. A sum or average has a numeric column */
    Condition *where;   /* or NULL, as always in a formula: its operands are copies that carry its `where` */
    OverTime over_time;
    Formula *formula;
    Type date_type; /* of the measure on one date: a decimal's sum has precision 38, an average is a float */
    Type type;      /* the same, but a float under OVER_TIME_AVERAGE */
    Condition *formula_where; /* or NULL: a formula's `where` as stated, only for showing it */
    /* Both NULL in a model. A query makes one copy of a measure for each other date at which it reads it.
     * That shows what `of` does on the cell's DatesThen. */
    const OtherDate *at;
    const Measure *of;
    const Field *per; /* or NULL. Where the rows that it reads differ in this field, it is VALUE_MIXED */
};

void formula_free(Formula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)
void measure_free(Measure *measure);

/* Whether some part of it is under OVER_TIME_LAST. */
bool measure_reads_last_date(const Measure *measure);
/* Whether it reads more of a cell's dates than the last. */
bool measure_reads_all_dates(const Measure *measure);
