/* Which dates a store answers for, and from what. Arrays of dates are ascending. */
#pragma once

#include "model/model.h"

typedef enum {
    STORE_CURRENT,
    STORE_HISTORY,
    STORE_BOTH,
    N_STORES,
} StoreKind;

/* Where each grain begins: DATE_MIN if it has no beginning. None is after the one before. */
typedef struct {
    Date days;   /* the first of a month. Earlier dates are in the history store */
    Date months; /* 1 January, as is the next. Earlier dates are kept by the year */
    Date years;  /* nothing earlier is kept in the mart */
    Date purged; /* the history store has nothing earlier */
} Horizons;

#define NO_HORIZONS ((Horizons){DATE_MIN, DATE_MIN, DATE_MIN, DATE_MIN})

/* The figures of all the dates of one month or year, also of those whose rows stay. */
typedef struct {
    Date first, last; /* of the calendar's period */
    GArray *dates;
    GHashTable *holds; /* a set of the ids of query/summary_plan.h */
} Summary;

typedef struct {
    StoreKind store;
    const GArray *known;        /* of Date */
    const GArray *detailed;     /* those of them whose rows can be read. The others are "gone" */
    const GArray *expired;      /* gone dates before Horizons.years, which are not among the known; or NULL */
    const GPtrArray *summaries; /* of Summary, by date, that can stand in for gone dates; or NULL */
    Horizons horizons;
} Coverage;

/* Where every date has its rows. */
static inline Coverage coverage_of_dates(const GArray *dates)
{
    return (Coverage){STORE_CURRENT, dates, dates, NULL, NULL, NO_HORIZONS};
}

/* Reads a request's "store". */
bool store_of_request(const json_t *request, StoreKind *store, GError **error);

/* A new array of the known and the expired. */
GArray *coverage_all_dates(const Coverage *coverage);

bool coverage_is_gone(const Coverage *coverage, Date date);
/* Fails with DAYBOOK_ERROR_ARCHIVED, or with DAYBOOK_ERROR_QUERY if it was purged, if the date is gone. */
bool coverage_check_rows(const Coverage *coverage, const CubeModel *cube, Date date, GError **error);

/* Fails as that does, for the dates from `first` to `last`. The hint ends with `other_way`, unless it is
 * NULL. */
bool coverage_refuse(const Coverage *coverage, const CubeModel *cube, Date first, Date last,
                     const char *cause, const char *other_way, GError **error);

/* {"days", "months", "years"}, without those that have no beginning; or NULL if nothing is archived. */
json_t *horizons_to_json(Horizons horizons);
/* The same in a sentence, for the caller to free. */
char *horizons_sentence(Horizons horizons);
