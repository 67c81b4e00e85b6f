/* A pivot table: members on two sides, with subtotals, of which a caller takes one window at a time. All its
 * pages show one version of the data. docs/pivot.md describes the request. */
#pragma once

#include "base/lru.h"
#include "pivot/page.h"

/* Where pivots on one engine keep their outlines. */
Lru *pivot_cache_new(void);

/* For one thread at a time. */
typedef struct {
    Engine *engine;
    Pin pin;
    Layout *layout;
    Outline *outlines[N_SIDES];
    Remarks remarks; /* on the outlines */
} Pivot;

/* Whether a request is a pivot's, and not a query's. */
bool pivot_is_request(const json_t *request);

/* Finds the lines of both sides. It borrows the engine and the asker's user. The cache may be NULL. The
 * asker's budget should not limit cells: a side may have millions of members, of which a page holds few. */
Pivot *pivot_open(Engine *engine, Lru *cache, const json_t *request, const Asker *asker, GError **error);
/* The same, but only for a page of the request's `window`, which it gives. */
Pivot *pivot_open_window(Engine *engine, Lru *cache, const json_t *request, const Asker *asker,
                         Span window[N_SIDES], GError **error);
void pivot_close(Pivot *pivot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pivot, pivot_close)

/* The request's `window`. */
bool pivot_window(const Pivot *pivot, Span window[N_SIDES], GError **error);
/* The asker must be the same, though with any budget. */
Page *pivot_page(Pivot *pivot, const Span window[N_SIDES], const Asker *asker, GError **error);
