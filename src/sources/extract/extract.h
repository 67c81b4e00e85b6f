/* Reads relations over a pool's connections, each into its sink, in flat memory. */
#pragma once

#include "sources/extract/ranges.h"
#include "sources/extract/sink.h"
#include "sources/pool.h"

typedef struct {
    const Relation *relation;
    const Ranges *ranges;
    Sink *sink;
    int64_t rows; /* how many were written */
} Extract;

typedef struct {
    const char *scratch; /* a folder for the rows of a range that outgrows its share of memory */
    /* May be NULL. Called on the caller's thread a few times a second. `expected` is 0 if it is not known.
     * False calls the read off. */
    bool (*on_progress)(int64_t rows, int64_t expected, void *data);
    void *data;
} ExtractOptions;

/* Opens, fills and closes each sink. */
bool extract_run(Pool *pool, Extract *extracts, size_t count, const ExtractOptions *options, GError **error);
