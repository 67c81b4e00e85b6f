/* Reads conditions from JSON, for a query and, turned into JSON, for the model. */
#pragma once

#include "model/scope.h"

#define CONDITION_MAX_DEPTH 32
#define CONDITION_MAX_TESTS 20000
#define CONDITION_MAX_LIST 100000

typedef enum {
    CONDITION_FOR_WHERE,
    CONDITION_FOR_HAVING,
    CONDITION_FOR_MEASURE,
    CONDITION_FOR_ROLE,
    CONDITION_FOR_CHECK,
} ConditionUse;

typedef struct {
    const CubeModel *cube;
    ConditionUse use;
    Scope *scope; /* a query's; without one, no name may have another date */
    /* For CONDITION_FOR_WHERE: an ALL that receives the tests of the cube's date that stand outside `any`. */
    Condition *date_tests;
    const json_t *at; /* after a failure, the innermost text, list or object that was being read */
    /* For CONDITION_FOR_ROLE, and each may be NULL. A field's test holds nowhere if it reads an attribute
     * that is missing, or that has a value which the field cannot hold. */
    const json_t *attributes;   /* as User.attributes */
    GPtrArray *attributes_read; /* receives their names, each once */
    GError **misfit;            /* receives the reason for the first such value */

    size_t n_tests;
    bool lacks_attribute;
} ConditionParser;

/* Gives an ALL. Fails with DAYBOOK_ERROR_QUERY or _LIMIT. */
Condition *condition_parse(ConditionParser *parser, const json_t *json, GError **error);
