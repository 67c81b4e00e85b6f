#include "loans/sums.h"

#include "base/memory.h"

/* Cells between two workers' own, so that they share no cache line. */
#define GAP 4

bool sums_init(Sums *sums, const Cube *cube, size_t count, GError **error)
{
    *sums = (Sums){NULL, count, count + GAP, workers_count(cube->workers), {.budget = cube->budget}};
    if (charge_set(&sums->charge, sums->stride * sums->workers * sizeof(Sum)))
        sums->cells = LARGE_NEW(Sum, sums->stride * sums->workers);
    return budget_check(cube->budget, error);
}

void sums_clear(Sums *sums)
{
    g_clear_pointer(&sums->cells, g_free);
    charge_clear(&sums->charge);
}

const Sum *sums_gather(Sums *sums)
{
    for (; sums->workers > 1; sums->workers--) {
        const Sum *other = sums_of(sums, sums->workers - 1);
        for (size_t i = 0; i < sums->count; i++)
            if (other[i].count)
                sum_merge(&sums->cells[i], other[i]);
    }
    return sums->cells;
}

void sums_add(const Sums *sums, size_t worker, const uint32_t *cells, const Datum *amounts, size_t n)
{
    Sum *own = sums_of(sums, worker);
    for (size_t i = 0; i < n; i++)
        sum_add(&own[cells[i]], amounts[i]);
}
