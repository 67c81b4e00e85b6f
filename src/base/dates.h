/* Ascending arrays of Date. */
#pragma once

#include "base/date.h"

#include <glib.h>
#include <stdlib.h>

/* A NULL array has none. */
static inline bool dates_has(const GArray *dates, Date date)
{
    return dates && dates->len && bsearch(&date, dates->data, dates->len, sizeof date, date_compare);
}
