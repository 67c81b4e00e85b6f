/* What a date must pass to be published. */
#pragma once

#include "model/measure.h"

/* A share is held in millionths, so a percentage has four decimals. */
#define SHARE_DECIMALS 6

typedef enum {
    LEEWAY_ANY,
    LEEWAY_AMOUNT, /* of the figure's type */
    LEEWAY_SHARE,  /* of the earlier figure */
} LeewayKind;

/* How far a figure may move in one direction. */
typedef struct {
    LeewayKind kind;
    Value most;
    char *text; /* as written */
} Leeway;

typedef struct {
    char *name;
    Condition *every_row;   /* NULL in a check of movement, which has the rest */
    const Measure *measure; /* NULL for the count of rows */
    Leeway down, up;
} Check;

void check_free(Check *check);

/* The type of the figure that it watches. */
Type check_figure_type(const Check *check);

/* The leeway that the move from `was` to `is` exceeds, or NULL. Both are set. */
const Leeway *check_exceeded(const Check *check, const Value *was, const Value *is);
