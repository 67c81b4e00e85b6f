/* The types of fields and measures, and one value of any of them. */
#pragma once

#include "base/date.h"

#include <glib.h>

typedef __int128 Int128;

/* One stored decimal has at most this many digits, whatever its column's precision. Sums have 38. */
#define DECIMAL_DIGITS 18

/* Each comment says what Value.number holds. */
typedef enum {
    TYPE_TEXT,      /* (Value.text) */
    TYPE_FLOAT,     /* (Value.real) finite, and never -0 */
    TYPE_INTEGER,   /* itself; a stored one is within +-INT64_MAX */
    TYPE_DECIMAL,   /* the amount times 10^scale */
    TYPE_DATE,      /* a Date */
    TYPE_TIMESTAMP, /* microseconds since 1970, with no zone */
    TYPE_BOOLEAN,   /* 0 or 1 */
    TYPE_YEAR,      /* the year */
    TYPE_QUARTER,   /* year * 4 + quarter - 1 */
    TYPE_MONTH,     /* year * 12 + month - 1 */
    TYPE_BAND,      /* an index into Type.labels */
} TypeKind;

typedef struct {
    TypeKind kind;
    int precision, scale; /* of a decimal; otherwise 0 */
    char *const *labels;  /* of a band, ending in NULL; borrowed */
} Type;

/* In sorting order. */
typedef enum {
    VALUE_SET,
    VALUE_BLANK,
    VALUE_ABSENT,   /* the key is not there on the other date */
    VALUE_MOVED,    /* it is, but the user may not see it there */
    VALUE_UNLOADED, /* the other date is not loaded */
    VALUE_MIXED,    /* the measure would add up amounts that differ in its `per` */
} ValueState;

typedef struct {
    union {
        Int128 number;
        double real;
        const char *text; /* borrowed */
    };
    ValueState state;
} Value;

#define VALUE_NUMBER(n) ((Value){.number = (n)})
#define VALUE_REAL(r) ((Value){.real = (r)})
#define VALUE_TEXT(t) ((Value){.text = (t)})
#define VALUE_NONE ((Value){.state = VALUE_BLANK})

/* A blank, unless it is finite. */
static inline Value value_of_real(double real)
{
    return __builtin_isfinite(real) ? VALUE_REAL(real + 0.0) : VALUE_NONE;
}

/* "text", "decimal", "month" and so on. */
const char *type_kind_name(TypeKind kind);
/* "blank", "absent", "moved", "unloaded" or "mixed", as `is` spells them. */
const char *value_state_name(ValueState state);
/* Integer, decimal or float. */
bool type_is_numeric(Type type);

/* For exponents from 0 to 38. */
Int128 power_of_ten(int exponent);

/* Ascending order, with blanks last. */
int value_compare(Type type, const Value *a, const Value *b);
/* A numeric value that is set, as a double. */
double value_to_real(Type type, const Value *value);
/* Appends the value's one spelling, unquoted: 8150.25, 2026-12-30 08:15:00, 2026-Q4. A blank has none. */
void value_append(GString *out, Type type, const Value *value);
