/* One of a pivot's values: a measure, and how it is shown. */
#pragma once

#include "model/scope.h"

typedef enum {
    SIDE_ROWS,
    SIDE_COLUMNS,
    N_SIDES,
} Side;

typedef enum {
    SHOW_VALUE,
    SHOW_SHARE_OF_ROW,
    SHOW_SHARE_OF_COLUMN,
    SHOW_SHARE_OF_PARENT,
    SHOW_SHARE_OF_TOTAL,
    SHOW_CHANGE,
    SHOW_CHANGE_PERCENT,
} Show;

typedef struct {
    const Measure *measure;
    const Measure *then; /* for a change, the measure at the other date; else NULL */
    Show show;
    Type type;
    const char *format; /* as Measure.format */
    bool has_units;     /* its measure has a `per`, so its queries ask for `units` */
} Figure;

/* Reads a measure's name, or {"measure", "show", "since"}. */
bool figure_read(Figure *figure, Scope *scope, const json_t *json, GError **error);
/* As a request spells it. */
const char *show_name(Show show);

static inline bool figure_is_share(const Figure *figure)
{
    return figure->show >= SHOW_SHARE_OF_ROW && figure->show <= SHOW_SHARE_OF_TOTAL;
}

/* Whether its measure on one date is the sum of the members' own, as an amount is and a ratio or a distinct
 * count is not. */
bool figure_is_linear(const Figure *figure);

/* Turns the depths of a cell's row and column into those of the cell that it is a share of. A parent is the
 * row's, unless the rows have no fields. */
void figure_base_depths(const Figure *figure, bool has_row_fields, size_t depths[N_SIDES]);

/* A measure in one cell. Both are blank where there are no rows. */
typedef struct {
    Value value;
    Value unit; /* a text; also blank without a `per` */
} Amount;

#define AMOUNT_NONE ((Amount){VALUE_NONE, VALUE_NONE})

/* `other` is the measure in the base cell of a share, or at the other date of a change. */
Value figure_value(const Figure *figure, Amount own, Amount other);
