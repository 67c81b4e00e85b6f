/* A value as a model or a query spells it. */
#pragma once

#include "base/error.h"
#include "base/value.h"

#include <jansson.h>

/* Where the literal lies against the value that it was read as. No value of the type lies between the two. */
typedef enum {
    LITERAL_EXACT,
    LITERAL_ABOVE,
    LITERAL_BELOW,
} LiteralSide;

typedef struct {
    Value value; /* a text borrows from the spelling */
    LiteralSide side;
} Literal;

/* How large a whole number or a scaled decimal can be, before its type's precision narrows it. */
typedef enum {
    LITERAL_STORED, /* INT64_MAX */
    LITERAL_SUMMED, /* 38 digits */
} LiteralRange;

/* Reads what value_append writes, and also exponents, a T before a time, and times cut short.
 * Fails with DAYBOOK_ERROR_QUERY. */
bool literal_parse(Type type, LiteralRange range, const char *text, Literal *literal, GError **error);
/* Appends the spelling of a JSON number or boolean. Returns false for anything else. */
bool literal_spell(GString *out, const json_t *json);
