/* The `@...` of a field or a measure in a query: one date, or a step from the date in hand. */
#pragma once

#include "base/date.h"

#include <glib.h>

#define OTHER_DATE_MAX_YEARS 50

typedef struct {
    size_t index; /* in Query.other_dates */
    bool is_step;
    Date date;        /* unless it is a step */
    int days, months; /* of a step */
    GArray *loaded;   /* of Date: the cube's, ascending */
} OtherDate;

/* The loaded date that it stands for, seen from `from`. Returns false if there is none. */
bool other_date_from(const OtherDate *other, Date from, Date *to);

/* Where a step lands in the calendar, loaded or not, which may be outside DATE_MIN to DATE_MAX. It never
 * falls as `from` rises. */
Date other_date_step(const OtherDate *step, Date from);

/* Reads what follows the `@`, leaving `index` and `loaded` alone. Fails with DAYBOOK_ERROR_QUERY or _LIMIT.
 */
bool other_date_parse(const char *text, OtherDate *other, GError **error);

void dates_sort_distinct(GArray *dates);
/* How many of some ascending dates are not after `day`. */
guint dates_through(const GArray *dates, Date day);
/* Fails with DAYBOOK_ERROR_QUERY, and names the nearest, unless `day` is one of a cube's loaded dates. */
bool dates_check_loaded(const GArray *loaded, Date day, const char *cube_name, GError **error);
