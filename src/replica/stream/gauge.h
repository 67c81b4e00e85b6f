/* A stream's figures, which its own thread feeds and any other may read. */
#pragma once

#include "replica/ledger.h"
#include "replica/stream/copier.h"

typedef struct Gauge Gauge;

Gauge *gauge_new(unsigned stream);
void gauge_free(Gauge *gauge);

/* Where the stream counts a table's changes. It lasts as long as the gauge. */
int64_t *gauge_counter(Gauge *gauge, const char *table);

/* `copier` may be NULL. The lag is in microseconds. */
void gauge_read(Gauge *gauge, const Ledger *ledger, const Copier *copier, const SourceState *source,
                int64_t lag);
/* All that had committed by that time is in the target. 0 changes nothing. */
void gauge_reach(Gauge *gauge, int64_t time);
/* `state` is "retrying" or "failed", or NULL if the stream goes on all the same. */
void gauge_fail(Gauge *gauge, const char *state, const GError *failure);

/* As replica_report has it. */
json_t *gauge_report(Gauge *gauge);
