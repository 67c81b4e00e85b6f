/* The first and last days of the month, and of the year, that holds a date. */
#pragma once

#include "base/date.h"

static inline Date date_start_of_month(Date date)
{
    return date - date_to_civil(date).day + 1;
}

static inline Date date_end_of_month(Date date)
{
    Civil civil = date_to_civil(date);
    return date - civil.day + days_in_month(civil.year, civil.month);
}

static inline Date date_start_of_year(Date date)
{
    return date_from_civil((Civil){date_to_civil(date).year, 1, 1});
}

static inline Date date_end_of_year(Date date)
{
    return date_from_civil((Civil){date_to_civil(date).year, 12, 31});
}
