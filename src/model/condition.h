/* A test of a row's fields or, in `having`, of a cell's measures.
 * Logic has two values: what is not VALUE_SET fails every test but CONDITION_STATE, and CONDITION_NOT is
 * plain negation. Only a field at another date is tested for VALUE_ABSENT or VALUE_MOVED, and only that or
 * such a measure for VALUE_UNLOADED. */
#pragma once

#include "model/field.h"

#include <jansson.h>

typedef struct Measure Measure;

typedef enum {
    CONDITION_ALL,   /* with no children, true */
    CONDITION_ANY,   /* with no children, false */
    CONDITION_NOT,   /* one child */
    CONDITION_IN,    /* equals one of the values, which are ascending, distinct and at least one */
    CONDITION_STATE, /* has the state of values[0], which is not VALUE_SET */
    CONDITION_LT,    /* these four compare with values[0], in value_compare's order */
    CONDITION_LTE,
    CONDITION_GT,
    CONDITION_GTE,
    CONDITION_CONTAINS, /* these two only test TYPE_TEXT, and ignore case */
    CONDITION_STARTS,
} ConditionKind;

typedef struct Condition {
    ConditionKind kind;
    GPtrArray *children; /* of Condition, for ALL, ANY and NOT; else NULL */
    const Field *field;  /* a leaf has a field or a measure */
    const Measure *measure;
    /* Exactly of the field's or measure's type, and for a field within +-INT64_MAX: a bound that lies between
     * two such values, or beyond them all, has been rewritten. */
    Value *values;
    size_t n_values;
    GStringChunk *texts; /* what text values point into, or NULL */
} Condition;

/* An ALL, ANY or NOT with no children yet. It owns those that it is given. */
Condition *condition_new_group(ConditionKind kind);
Condition *condition_copy(const Condition *condition);
void condition_free(Condition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)

/* The type of a leaf's values. */
Type condition_leaf_type(const Condition *leaf);

/* Whether a value passes a leaf. */
bool condition_leaf_holds(const Condition *leaf, const Value *value);

/* Evaluates a condition, asking `value_of` for the value of each leaf's field or measure. */
bool condition_holds(const Condition *condition, Value (*value_of)(const Condition *leaf, void *data),
                     void *data);

/* Appends a spelling that two conditions share only if they mean the same, also across models: it spells out
 * a band's bounds. */
void condition_describe(GString *out, const Condition *condition);

/* The condition as a query's `where` would spell it. The caller owns the result. */
json_t *condition_to_json(const Condition *condition);
