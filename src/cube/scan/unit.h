/* The currency of some rows, as model/per.h defines it. All zero, it is that of no rows. */
#pragma once

#include "model/field.h"

typedef struct {
    const Field *field; /* NULL if there are no rows, or no `per` */
    Value value;        /* of that field, or VALUE_MIXED */
} Unit;

static inline bool unit_is_mixed(Unit unit)
{
    return unit.value.state == VALUE_MIXED;
}

/* That of the rows of both. */
Unit unit_join(Unit a, Unit b);
/* Appends nothing for a mixed one, or for none. */
void unit_append(GString *out, Unit unit);
