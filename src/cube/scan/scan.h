/* Groups and tallies the rows of sets of dates, on all cores. */
#pragma once

#include "cube/scan/group_table.h"

/* Dates whose rows are tallied together, and the groups that come of it, for the caller to clear. */
typedef struct {
    const Date *dates; /* ascending */
    size_t n_dates;
    bool spans_periods; /* whether a summary may stand in for dates that are gone */
    Groups groups;
} Slice;

typedef struct Scan Scan;

/* It borrows its arguments. `where` may be NULL. */
Scan *scan_new(const Cube *cube, const GPtrArray *fields, const Condition *where, const Tallies *tallies,
               bool use_aggregates, GError **error);
void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

bool scan_run(Scan *scan, Slice *slices, size_t n, GError **error);

/* The size of the strips that its runs had to look at. */
size_t scan_bytes(const Scan *scan);
