/* The log of reconciliations. It holds counts, and never a row's values. */
#pragma once

#include "mart/catalog.h"

#include <jansson.h>

typedef struct {
    int64_t rows; /* in the source */
    int64_t missing, extra, changed;
    int64_t columns;  /* that only one side has */
    int64_t repaired; /* of the missing, extra and changed rows */
    int64_t moving;   /* rows that kept changing, and so could not be judged */
} Verdict;

/* Whether the two tables agree, now that any repair is done. */
bool verdict_is_equal(const Verdict *verdict);
/* Such as "3000 rows: 2 missing, 1 changed", for the caller to free. */
char *verdict_describe(const Verdict *verdict);

/* One table's part of a run. Times are microseconds since 1970. */
typedef struct {
    const char *replica; /* NULL for two tables that a user named */
    const char *table, *target;
    int64_t started, finished;
    bool is_partial; /* --where left rows out */
    Verdict verdict;
    const char *error; /* or NULL */
} Reconciliation;

/* It also goes into the batch log, under the replica's name. */
bool reconciliation_log(Catalog *catalog, const Reconciliation *run, GError **error);

/* The last run of each of a replica's tables, by Shape.name. "time" is when it ended.
 *
 *     {"bank.loans": {"time": MICROSECONDS, "seconds": 2.5, "partial": false,
 *                     "outcome": "equal" | "different" | "repaired" | "failed",
 *                     "summary": "3000 rows: equal", "rows": N, "missing": N, "extra": N, "changed": N,
 *                     "repaired": N, "error": TEXT | null}}
 *
 * A partial run that found nothing does not hide an earlier one that did. */
json_t *reconciliations_last(Catalog *catalog, const char *replica, GError **error);
