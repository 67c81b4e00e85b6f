/* How a random column's values are made. A value is a function of the row's key and date, so none is stored.
 */
#pragma once

#include "base/value.h"
#include "property/dice.h"

typedef enum {
    SHAPE_CONSTANT,
    SHAPE_MOSTLY_ZERO,
    SHAPE_SKEWED,
    SHAPE_FEW,
    SHAPE_RUNS, /* neighbouring keys share a value */
    SHAPE_SPREAD,
    SHAPE_UNIQUE,
    SHAPE_KEY_LOW, /* these two, of one `variety`, tell keys apart together */
    SHAPE_KEY_HIGH,
} Shape;

typedef struct {
    Type type;
    Shape shape;
    uint64_t salt;
    uint64_t variety; /* how many values there are, where the shape has a number of them */
    int blank_percent;
    int change_percent; /* of the keys, from one edition of a date to another */
    /* A number is origin + rank * step, folded into -largest to largest. */
    int64_t origin, step, largest;
    bool has_extremes;
} Recipe;

Recipe recipe_random(GRand *dice, TypeKind kind);
/* A text, integer or date column with no blanks, in which different ranks give different values. */
Recipe recipe_for_key(GRand *dice, Shape shape, uint64_t variety);

/* A text value is written into `text`. */
Value recipe_value(const Recipe *recipe, uint64_t key, uint64_t edition, GString *text);
