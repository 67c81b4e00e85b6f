/* The `@...` of a field or a measure in a query: one date, or a step from the date in hand. */
#pragma once

#include "base/date.h"

#include <glib.h>

typedef struct {
    size_t index; /* in Query.other_dates */
    bool is_step;
    Date date;        /* unless it is a step */
    int days, months; /* of a step */
    GArray *loaded;   /* of Date: the cube's, ascending */
} OtherDate;

/* The loaded date that it stands for, seen from `from`. Returns false if there is none. */
bool other_date_from(const OtherDate *other, Date from, Date *to);
