/* A radix sort over several keys, which does only the work that one window of the result needs. */
#pragma once

#include "base/budget.h"

typedef struct {
    uint64_t key;
    uint32_t item;
} SortEntry;

/* Sets the key of each entry for one level. It is only asked about entries that tie on all levels before, so
 * keys need only be right among these. It may reorder them. */
typedef void SortKeys(void *data, size_t level, SortEntry *entries, size_t n);

/* Returns the items 0 to n - 1, for the caller to free, with the right ones in the places from `from` up to
 * `to`. Ties on every level are broken the same way whatever the window. The items are added to `charge`. If
 * its budget stops, the result is NULL, and `keys` may break off. */
SortEntry *sort_window(size_t n, size_t from, size_t to, size_t levels, SortKeys *keys, void *data,
                       Charge *charge);

/* Sorts entries whose items are set. */
void sort_entries(SortEntry *entries, size_t n, size_t levels, SortKeys *keys, void *data);
