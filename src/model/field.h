/* What a row stores, and the fields through which a query sees it. */
#pragma once

#include "base/value.h"
#include "model/other_date.h"

typedef struct {
    char *name;
    Type type;
    char *sql;    /* of a derived column, else NULL. It may use the columns before it */
    size_t index; /* in CubeModel.columns */
    int line;
    GPtrArray *former; /* of char *: its earlier names, the oldest last; or NULL */
} Column;

typedef enum {
    FIELD_COLUMN,
    FIELD_BAND,
    FIELD_YEAR,
    FIELD_QUARTER,
    FIELD_MONTH,
    FIELD_DAY, /* of the month, an integer */
} FieldKind;

/* A function of one column. A blank stays blank. */
typedef struct Field {
    char *name;
    char *label;
    FieldKind kind;
    Type type;
    const Column *column;
    /* A band's lower bounds, ascending, in the column's type. A value's band is the number of bounds that are
     * not above it, so band 0 lies below the first bound and there are n_bounds + 1 labels. */
    Value *bounds;
    size_t n_bounds;
    /* NULL in a model. A query makes one copy of a field for each other date at which it reads the field.
     * Such a copy is no function of the row's own date, even if its column is the cube's date. */
    const OtherDate *at;
    const struct Field *of; /* the model's field behind such a copy, or behind a query's own band */
} Field;

/* The field's value, given its column's. */
Value field_value(const Field *field, const Value *stored);

void column_free(Column *column);
void field_free(Field *field);
