/* Both tables as they are at one time, each through connections that see one state of it. */
#pragma once

#include "replica/reconcile/hashing.h"

typedef struct Sighting Sighting;

/* `where` holds the conditions of row_filter.h, or is NULL. The pairing must outlive it. */
Sighting *sighting_open(const Pairing *pairing, char *const *where, GError **error);
void sighting_close(Sighting *sighting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sighting, sighting_close)

const Hashing *sighting_hashing(const Sighting *sighting);
/* An estimate of the larger table's rows, or 0. */
int64_t sighting_rows(const Sighting *sighting);

/* The rows whose keys' hashes end in one of some patterns of bits. With no bits, that is all of them. */
typedef struct {
    unsigned bits;
    GArray *list; /* of uint32_t, ascending */
} Buckets;

Buckets buckets_all(void);
void buckets_clear(Buckets *buckets);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buckets, buckets_clear)
/* The place in the list of the bucket that a hash is in, or -1. */
int buckets_find(const Buckets *buckets, uint32_t hash);

/* A part of one table. */
typedef struct Slice Slice;

typedef struct {
    const Buckets *buckets;
    bool is_wanted[N_SIDES];
    /* On many threads at once. What it has done is never done again after a lost connection. */
    bool (*read)(void *data, Side side, Slice *slice, GError **error);
    void *data;
} Sweep;

/* Reads every slice of both sides at once. */
bool sighting_sweep(Sighting *sighting, const Sweep *sweep, GError **error);

/* For a side that hashes in its database: a row of db_ask for each bucket of that many bits that has rows in
 * the sweep's, with the bucket, their count and the sum of their hashes. */
GPtrArray *slice_ask_sums(Slice *slice, unsigned bits, GError **error);

/* It gets a row that has its key, and may take the rest. */
typedef bool FormReceiver(RowForm *row, const RowBatch *batch, size_t at, void *data, GError **error);
/* Fetches the rows in the sweep's buckets. */
bool slice_read_rows(Slice *slice, FormReceiver *receive, void *data, GError **error);
