/* Counts and exact amounts in numbered cells, which each worker fills on its own. */
#pragma once

#include "cube/store/store.h"

typedef struct {
    Int128 amount;
    int64_t count;
} Sum;

static inline void sum_add(Sum *sum, Datum amount)
{
    sum->count++;
    sum->amount += amount == DATUM_BLANK ? 0 : amount;
}

static inline void sum_merge(Sum *sum, Sum other)
{
    sum->count += other.count;
    sum->amount += other.amount;
}

typedef struct {
    Sum *cells;
    size_t count, stride, workers;
    Charge charge;
} Sums;

bool sums_init(Sums *sums, const Cube *cube, size_t count, GError **error);
/* It may also be given zeros. */
void sums_clear(Sums *sums);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sums, sums_clear)

static inline Sum *sums_of(const Sums *sums, size_t worker)
{
    return sums->cells + worker * sums->stride;
}

/* Adds up what the workers have, once. */
const Sum *sums_gather(Sums *sums);

/* Counts each amount in its cell. */
void sums_add(const Sums *sums, size_t worker, const uint32_t *cells, const Datum *amounts, size_t n);
