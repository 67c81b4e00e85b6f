/* The different values that one group has seen, as numbers below some bound. A set starts as a list, which
 * may hold a number twice, and becomes a bitmap once that is no larger. */
#pragma once

#include "base/budget.h"
#include "cube/kernels/kernels.h"

typedef struct IdSet {
    uint32_t count, room; /* of the list; `room` is 0 in a bitmap */
    struct IdSet *next;   /* other threads' sets for the same group */
    uint32_t words[];
} IdSet;

/* What one thread needs for its sets of one bound. */
typedef struct {
    const Kernels *kernels;
    size_t bound;
    uint32_t *scratch;  /* a bitmap, all clear between calls */
    size_t listed;      /* roughly the bytes in its lists */
    size_t held;        /* the bytes in all its sets, */
    Charge sets_charge; /* which this keeps a little ahead of */
    Charge scratch_charge;
} IdSpace;

IdSpace id_space_of(const Kernels *kernels, size_t bound, Budget *budget);
/* Call once all of its sets have been freed, by whichever thread. */
void id_space_reset(IdSpace *space);
void id_space_clear(IdSpace *space);

/* Returns the set with room for one more. NULL is the empty set. If the budget has stopped, it makes room by
 * losing members. */
IdSet *id_set_grow(IdSet *set, IdSpace *space);

static inline void id_set_add(IdSet **set, IdSpace *space, uint32_t id)
{
    if (G_UNLIKELY(!*set || (*set)->count == (*set)->room))
        *set = id_set_grow(*set, space);
    IdSet *to = *set;
    if (to->room)
        to->words[to->count++] = id;
    else
        to->words[id / 32] |= 1U << (id % 32);
}

/* Adds `code + delta` for each code that is at least `least`. */
void id_set_add_codes(IdSet **set, IdSpace *space, const uint32_t *codes, size_t n, uint32_t least,
                      uint32_t delta);

/* Takes both. */
IdSet *id_set_union(IdSet *a, IdSet *b);
/* Counts the set's members, and frees it. */
size_t id_set_finish(IdSet *set, IdSpace *space);
void id_set_free(IdSet *set);
