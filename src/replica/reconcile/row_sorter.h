/* Sorts any number of rows by their hashes in flat memory, through a nameless temporary file. */
#pragma once

#include "replica/reconcile/pairing.h"

#include <xxhash.h>

/* In order of the key, then the row, then the side. */
typedef struct {
    XXH128_hash_t key, row;
    uint32_t side;
    uint32_t length; /* of `packed` */
    char packed[];
} SortedRow;

typedef struct RowSorter RowSorter;

RowSorter *row_sorter_new(void);
void row_sorter_free(RowSorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowSorter, row_sorter_free)

/* From any thread. */
bool row_sorter_add(RowSorter *sorter, const SortedRow *head, const char *packed, GError **error);

/* The row lasts until it returns. */
typedef bool SortedReceiver(const SortedRow *row, void *data, GError **error);
/* After the last row was added, as often as is wanted. */
bool row_sorter_walk(RowSorter *sorter, SortedReceiver *receive, void *data, GError **error);
