#include "base/sort.h"

#include "base/memory.h"

#include <glib.h>
#include <string.h>

enum {
    RADIX_BITS = 8,
    SHORT_RUN = 24,
};

typedef struct {
    SortEntry *entries, *spare;
    size_t from, to, levels;
    SortKeys *keys;
    void *data;
    Budget *budget;
} Sorter;

static void sort_level(const Sorter *sorter, size_t start, size_t end, size_t level);

static void sort_short_run(const Sorter *sorter, size_t start, size_t end, size_t level)
{
    SortEntry *entries = sorter->entries;
    for (size_t i = start + 1; i < end; i++) {
        SortEntry entry = entries[i];
        size_t at = i;
        for (; at > start && entries[at - 1].key > entry.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
    for (size_t next; start < end; start = next) {
        for (next = start + 1; next < end && entries[next].key == entries[start].key;)
            next++;
        sort_level(sorter, start, next, level + 1);
    }
}

static gboolean needs_order(const Sorter *sorter, size_t start, size_t end)
{
    return end - start > 1 && start < sorter->to && end > sorter->from;
}

/* Deals the entries into buckets by the highest bits in which their keys differ. */
static void sort_by_key(const Sorter *sorter, size_t start, size_t end, size_t level)
{
    if (end - start <= SHORT_RUN) {
        sort_short_run(sorter, start, end, level);
        return;
    }
    if (!budget_goes_on(sorter->budget))
        return;
    SortEntry *entries = sorter->entries;
    uint64_t low = UINT64_MAX, high = 0;
    gboolean in_order = TRUE;
    for (size_t i = start; i < end; i++) {
        in_order &= entries[i].key >= high;
        low = MIN(low, entries[i].key);
        high = MAX(high, entries[i].key);
    }
    if (in_order) {
        sort_short_run(sorter, start, end, level);
        return;
    }
    int shift = MAX(0, 64 - __builtin_clzll(high - low) - RADIX_BITS);
    size_t buckets = (size_t)((high - low) >> shift) + 1;
    uint32_t places[(1 << RADIX_BITS) + 1] = {(uint32_t)start};
    for (size_t i = start; i < end; i++)
        places[((entries[i].key - low) >> shift) + 1]++;
    for (size_t b = 1; b < buckets; b++)
        places[b] += places[b - 1];
    for (size_t i = start; i < end; i++) {
        if (!budget_allows_step(sorter->budget, i))
            return;
        sorter->spare[places[(entries[i].key - low) >> shift]++] = entries[i];
    }
    memcpy(entries + start, sorter->spare + start, (end - start) * sizeof *entries);
    for (size_t b = 0; b < buckets; start = places[b++])
        if (needs_order(sorter, start, places[b]))
            sort_by_key(sorter, start, places[b], level);
}

static void sort_level(const Sorter *sorter, size_t start, size_t end, size_t level)
{
    if (level == sorter->levels || !needs_order(sorter, start, end) || !budget_goes_on(sorter->budget))
        return;
    sorter->keys(sorter->data, level, sorter->entries + start, end - start);
    sort_by_key(sorter, start, end, level);
}

SortEntry *sort_window(size_t n, size_t from, size_t to, size_t levels, SortKeys *keys, void *data,
                       Charge *charge)
{
    Budget *budget = charge->budget;
    g_auto(Charge) spare_charge = {.budget = budget};
    if (!charge_add(charge, n * sizeof(SortEntry)) || !charge_set(&spare_charge, n * sizeof(SortEntry)))
        return NULL;
    g_autofree SortEntry *entries = LARGE_NEW(SortEntry, n);
    for (size_t i = 0; i < n && budget_allows_step(budget, i); i++)
        entries[i].item = (uint32_t)i;
    g_autofree SortEntry *spare = LARGE_NEW(SortEntry, n);
    sort_level(&(Sorter){entries, spare, from, to, levels, keys, data, budget}, 0, n, 0);
    return budget_goes_on(budget) ? g_steal_pointer(&entries) : NULL;
}

void sort_entries(SortEntry *entries, size_t n, size_t levels, SortKeys *keys, void *data)
{
    g_autofree SortEntry *spare = LARGE_NEW(SortEntry, n);
    sort_level(&(Sorter){entries, spare, 0, n, levels, keys, data, NULL}, 0, n, 0);
}
