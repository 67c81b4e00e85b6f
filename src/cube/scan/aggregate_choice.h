/* Picks the smallest of a segment's aggregates that can stand in for its rows.
 *
 * An aggregate holds a band or a month as one datum of its column that lies within it. So filters and axes
 * read it as they read rows, provided that they ask for nothing finer. */
#pragma once

#include "cube/scan/sieve.h"
#include "cube/scan/tallies.h"

typedef struct AggregateChoice AggregateChoice;

AggregateChoice *aggregate_choice_new(const GPtrArray *fields, const Condition *where,
                                      const Tallies *tallies);
void aggregate_choice_free(AggregateChoice *choice);

/* `alone` says that these dates are all that the groups will see. Returns NULL if only the rows will do. */
const Part *aggregate_choose(AggregateChoice *choice, const SegmentDates *at, bool alone);
/* The summary's groups, or an aggregate of them. Returns NULL if it lacks something. */
const Part *aggregate_choose_of_summary(AggregateChoice *choice, const SummaryFiles *summary,
                                        bool use_aggregates);
